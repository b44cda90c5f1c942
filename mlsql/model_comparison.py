"""Two models on the same instances: a paired bootstrap of every metric, and McNemar's test."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from scipy.special import bdtr

from mlsql.arrays import to_numpy
from mlsql.bootstrap import Cells, count_metrics, score_metrics
from mlsql.errors import InputError, one_of
from mlsql.quoting import identifier
from mlsql.result import Result

if TYPE_CHECKING:
    from mlsql.predictions import Predictions

_NOT_METRICS = {"instances", "labels", "accuracy_low", "accuracy_high", "missing_predictions"}
_SCORE_CELLS, _FEWEST_SCORE_SAMPLES = 4_000_000, 100


def _paired(a: "Predictions", b: "Predictions", key: str, with_scores: bool) -> Cells:
    sides = []
    for model in (a, b):
        column, weight = (
            identifier(one_of("column", key, ["instance_id", *model.columns()])),
            model._weight_column() or "1::BIGINT",
        )
        named = ", ".join(
            f"{f'list_sort({side})' if model.is_multilabel else side}::VARCHAR AS {side}"
            for side in ("actual", "predicted")
        )
        sides.append(
            model.instances()
            .select(
                f"instance_id AS id, {column}::VARCHAR AS key, {named}, correct, {weight} AS amount",
                f"WHERE {weight} > 0",
            )
            .arrow()
        )
    engine = a.database.engine
    with engine.scanning(sides[0]) as first, engine.scanning(sides[1]) as second:
        both = f"{first} AS a FULL JOIN {second} AS b USING (key)"
        for problem, query in {
            "occurs more than once in one of them": f"SELECT key FROM {both} GROUP BY key HAVING count(*) > 1",
            "is in only one of them": f"SELECT key FROM {both} WHERE a.id IS NULL OR b.id IS NULL",
            "differs in truth or weight": f"SELECT key FROM {both} WHERE a.actual <> b.actual OR a.amount <> b.amount",
        }.items():
            if (odd := engine.value(f"{query} ORDER BY key LIMIT 1")) is not None:
                raise InputError(f'The models must share their instances, but {key} "{odd}" {problem}. See key=.')
        is_counted = pa.types.is_integer(sides[0]["amount"].type)  # whole weights stand for repeated instances
        size, weight = ("sum(a.amount)::BIGINT", "1") if is_counted else ("count(*)", "a.amount")
        alike = "key" if with_scores else "a.actual, a.predicted, b.predicted"
        cells = engine.arrow(
            f"SELECT arg_min(a.id, key), arg_min(b.id, key), {size}, {weight}::DOUBLE AS each, a.correct, b.correct "
            f"FROM {both} "
            f"GROUP BY {alike}, each, a.correct, b.correct ORDER BY {alike}, each"
        )
    if not len(cells):
        raise InputError("There are no instances to compare the models on.")
    return Cells(
        cells.columns[:2], to_numpy(cells.column(2)), to_numpy(cells.column(3)), list(map(to_numpy, cells.columns[4:]))
    )


def _intervals(sides: list[pa.Table]) -> dict[str, list[float]]:
    differences = {
        name: to_numpy(sides[1][name].cast(pa.float64())) - to_numpy(sides[0][name].cast(pa.float64()))
        for name in sides[0].column_names
    }
    return {
        name: np.nanpercentile(values, [2.5, 97.5]).tolist()
        for name, values in differences.items()
        if not np.isnan(values).all()
    }


def compare_models(a: "Predictions", b: "Predictions", samples: int, seed: int, key: str) -> Result:
    if getattr(b, "KIND", None) != a.KIND or a.is_multilabel != b.is_multilabel or samples < 1:
        raise InputError(
            "Compare predictions with other predictions, both single-label or both multi-label, in 1 or more samples."
        )
    cells, models = _paired(a, b, key, with_scores=False), (a, b)
    intervals: dict[str, list[float]] = {}
    if a.has_scores and b.has_scores:
        scores = a.row_count() * (1 if a.settings.get("positive") else a.class_metrics().count())
        if (score_samples := min(samples, _SCORE_CELLS // scores)) >= min(samples, _FEWEST_SCORE_SAMPLES):
            intervals = _intervals(score_metrics(models, _paired(a, b, key, with_scores=True), score_samples, seed))
    intervals |= _intervals(count_metrics(models, cells, samples, seed))
    only_a, only_b = (int(cells.sizes[mine & ~theirs].sum()) for mine, theirs in (cells.right, cells.right[::-1]))
    p_value = min(1.0, 2 * float(bdtr(min(only_a, only_b), only_a + only_b, 0.5))) if only_a + only_b else 1.0
    first, second = (model.summary().rows()[0] for model in models)
    rows = [
        [
            name,
            first[name],
            second[name],
            second[name] - first[name],
            *intervals.get(name, [None, None]),
            p_value if name in ("accuracy", "subset_accuracy") else None,
        ]
        for name in first
        if name not in _NOT_METRICS and first[name] is not None and second.get(name) is not None
    ]
    caption = (
        f"a is {a.title} and b is {b.title}; difference = b − a, with a 95% paired-bootstrap interval. "
        f"Only a is right on {only_a:,} instances and only b on {only_b:,}: McNemar's exact p = {p_value:.3g}."
    )
    schema = pa.schema(
        {"metric": pa.string()} | dict.fromkeys(["a", "b", "difference", "low", "high", "mcnemar_p"], pa.float64())
    )
    return Result.of(
        a.database.engine,
        pa.table([list(column) for column in zip(*rows, strict=True)], schema=schema),
        caption=caption,
    )
