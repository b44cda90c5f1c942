"""Metrics of models on redrawn instances. NumPy adds up the redrawn tallies; the metrics still come from their SQL.

Instances on which both models do the same as on another are one cell, and a sample redraws the cells' counts.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix

from mlsql.arrays import to_numpy
from mlsql.parallel import ordered_map
from mlsql.quoting import call, with_relations

if TYPE_CHECKING:
    from mlsql.predictions import Predictions

_BLOCK_CELLS = 4_000_000
_TALLIES = ("tp", "fp", "fn")


class Cells(NamedTuple):
    """For each cell, one of its instances in each model, how many instances it stands for, and each one's weight."""

    ids: list[pa.ChunkedArray]
    sizes: np.ndarray
    weights: np.ndarray
    right: list[np.ndarray]


class _Draws:
    def __init__(self, cells: Cells, seed: int) -> None:
        self.cells, self.seed, self.total = cells, seed, int(cells.sizes.sum())
        are_small = self.total < 5 * len(cells.sizes)  # then drawing instances is quicker than drawing counts
        self.owners = np.repeat(np.arange(len(cells.sizes)), cells.sizes) if are_small else None

    def of(self, samples: range) -> np.ndarray:
        """A row of the cells' redrawn weights for each sample."""
        chance, sizes = np.random.default_rng([self.seed, samples.start]), self.cells.sizes
        if self.owners is None:
            return chance.multinomial(self.total, sizes / self.total, len(samples)) * self.cells.weights
        drawn = np.empty((len(samples), len(sizes)))
        for row in drawn:
            times = np.bincount(chance.integers(self.total, size=self.total), minlength=self.total)
            row[:] = np.bincount(self.owners, times, len(sizes)) * self.cells.weights
        return drawn


def _blocks(samples: range, width: int) -> list[range]:
    step = max(1, _BLOCK_CELLS // width)
    return [samples[start : start + step] for start in range(0, len(samples), step)]


def _of_cells(model: "Predictions", weights: pa.Table, query: str) -> pa.Table:
    """A query on the model's rows that `weights` names, in its groups `_group` and with its weights `_drawn`."""
    engine = model.database.engine
    with engine.scanning(weights) as name:
        rows = f"FROM ({model._rows()}) JOIN {name} USING (instance_id)"
        return engine.arrow(with_relations(model._relations_of(rows, "_drawn", "_group"), query))


class _Tallies:
    """What each cell adds to one model's counts."""

    def __init__(self, model: "Predictions", ids: pa.ChunkedArray) -> None:
        each = pa.table({"instance_id": ids, "_group": np.arange(len(ids)), "_drawn": np.ones(len(ids), np.int64)})
        tallies = _of_cells(model, each, call("_ml_label_tallies", "_ml_pairs"))
        totals = _of_cells(model, each, call("_ml_instance_totals", "_ml_pairs") + " ORDER BY grp").drop_columns("grp")
        labels, cells = to_numpy(tallies["label_id"]), to_numpy(tallies["grp"])
        self.model, self.width, self.total_names = model, int(labels.max(initial=0)) + 1, totals.column_names
        self.totals = np.column_stack([to_numpy(column).astype(float) for column in totals.columns])
        amounts = np.concatenate([to_numpy(tallies[name]) for name in _TALLIES]).astype(float)
        columns = np.concatenate([labels + place * self.width for place in range(len(_TALLIES))])
        self.by_label = csr_matrix((amounts, (np.tile(cells, len(_TALLIES)), columns)), (len(ids), 3 * self.width))
        self.by_label.eliminate_zeros()

    def summed(self, drawn: np.ndarray) -> np.ndarray:
        return np.hstack([drawn @ self.by_label, drawn @ self.totals])

    def metrics(self, sums: np.ndarray) -> pa.Table:
        *by_label, totals = np.split(sums, self.width * np.arange(1, 4), axis=1)
        samples, labels = np.nonzero(np.any(by_label, axis=0))
        tallies = {name: counts[samples, labels] for name, counts in zip(_TALLIES, by_label, strict=True)}
        engine = self.model.database.engine
        with (
            engine.scanning(pa.table({"grp": samples, "label_id": labels, **tallies})) as tallied,
            engine.scanning(pa.table([np.arange(len(sums)), *totals.T], ["grp", *self.total_names])) as sized,
        ):
            relations = {name: query for name, query in self.model._relations().items() if name.endswith("names")}
            relations["_ml_drawn_rates"] = call("_ml_label_rates", tallied, sized, "_ml_names")
            summary = call("_ml_summary_of_counts", "_ml_drawn_rates", sized, "_ml_names", 0, False)
            return engine.arrow(with_relations(relations, summary))


def count_metrics(models: Sequence["Predictions"], cells: Cells, samples: int, seed: int) -> list[pa.Table]:
    """For each model, a row of the metrics of predicted labels for each sample."""
    draws, sides = _Draws(cells, seed), list(map(_Tallies, models, cells.ids))

    def summed(block: range) -> list[np.ndarray]:
        drawn = draws.of(block)
        return [side.summed(drawn) for side in sides]

    found = []
    for run in _blocks(range(samples), 3 * max(side.width for side in sides)):
        blocks = ordered_map(summed, _blocks(run, len(cells.sizes)), models[0].database.engine.threads)
        found.append([side.metrics(np.vstack(sums)) for side, *sums in zip(sides, *blocks, strict=True)])
    return [pa.concat_tables(tables) for tables in zip(*found, strict=True)]


def score_metrics(models: Sequence["Predictions"], cells: Cells, samples: int, seed: int) -> list[pa.Table]:
    """The same with the metrics of scores, for cells that each hold one instance."""
    drawn = _Draws(cells, seed).of(range(samples))
    groups, chosen = np.nonzero(drawn)
    summary = call("_ml_scored_summary", "_ml_pairs", "_ml_names", 0, False, "_ml_rankings", "_ml_pooled")
    weights = {"_group": groups, "_drawn": drawn[groups, chosen]}
    return [
        _of_cells(model, pa.table({"instance_id": ids.take(chosen), **weights}), summary)
        for model, ids in zip(models, cells.ids, strict=True)
    ]
