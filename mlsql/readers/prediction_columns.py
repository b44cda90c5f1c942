"""Finds the truth, the predictions and the scores in a table, and reads scores in each of their forms."""

import ast
import os.path
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mlsql.arrays import CodedLists, is_list, is_number, is_text, offsets_of, to_numpy, whole
from mlsql.errors import InputError, listing
from mlsql.readers.cells import numbers
from mlsql.readers.label_columns import LabelColumns, chosen_labels
from mlsql.readers.table import Table, folded, select_columns

ACTUAL_NAMES = (
    "actual actual_class actual_label actual_labels y_true true true_class true_label true_labels truth ground_truth "
    "gold expected observed target label labels tags class y"
).split()
PREDICTED_NAMES = (
    "predicted predicted_class predicted_label predicted_labels y_pred pred preds prediction predictions guess y_hat"
).split()
_SCORE_NAMES = "score scores y_score prob probs proba probability probabilities".split()
_FAMILIES = {
    "actual": r"(actual|true|y_true)[_.]",
    "predicted": r"(predicted|pred|y_pred)[_.]",
    "scores": r"((p|prob|proba|probability)[_. ]|score[_.])",
}
_LOOSE_ENTRY = re.compile(r"\s*([^|;,]+?)\s*[:=]\s*([-+.\deE]+)\s*(?:[|;,]|\s|$)")


def _usual(table: Table, names: Sequence[str], role: str) -> list[str]:
    """The column with a usual name for a role, or else the columns with a usual prefix."""
    by_folded = {re.sub(r"[\s-]+", "_", folded(name)): name for name in table.columns}
    family = [name for name in table.columns if re.match(_FAMILIES[role], folded(name))]
    return [by_folded[name] for name in names if name in by_folded][:1] or (family if len(family) > 1 else [])


def class_columns(table: Table, spec: str | Sequence[str] | None, role: str) -> LabelColumns | None:
    """Where the `actual` or the `predicted` classes are, if anywhere."""
    spec = spec or _usual(table, ACTUAL_NAMES if role == "actual" else PREDICTED_NAMES, role)
    return chosen_labels(table, spec, role) if spec else None


def without_affixes(names: list[str]) -> list[str]:
    """Column names as labels: less the words that all of them start or end with, as in p_cat and p_dog."""
    if len(names) < 2:
        return [re.sub("|".join(f"^{family}" for family in _FAMILIES.values()), "", name) for name in names]
    start = re.sub(r"[^_.: ]*$", "", os.path.commonprefix(names))  # noqa: RUF071
    end = re.sub(r"[^_.: ]*$", "", os.path.commonprefix([name[len(start) :][::-1] for name in names]))  # noqa: RUF071
    return [name[len(start) : len(name) - len(end)] for name in names]


def _entries(text: str) -> list[tuple[str, float]]:
    """Ranked scores as text: [("a", 0.9)], {"a": 0.9}, [0.9, 0.1] or a:0.9|b:0.1."""
    if not text.lstrip().startswith(("[", "{")):
        if _LOOSE_ENTRY.sub("", text).strip():
            raise ValueError(text)
        return [(label, float(score)) for label, score in _LOOSE_ENTRY.findall(text)]
    parsed = ast.literal_eval(text.strip())
    items = parsed.items() if isinstance(parsed, dict) else parsed
    pairs = (
        item.values() if isinstance(item, dict) else item if isinstance(item, list | tuple) else (place, item)
        for place, item in enumerate(items)
    )
    return [(str(label), float(score)) for label, score in pairs]


@dataclass
class ScoreColumns:
    """One score for two classes, a column for each class, or a column of vectors or of (label, score) lists."""

    names: list[str]
    is_lone: bool

    @classmethod
    def find(cls, table: Table, spec: str | Sequence[str] | None) -> "ScoreColumns | None":
        names = (
            select_columns(table.name, table.columns, spec, "scores") if spec else _usual(table, _SCORE_NAMES, "scores")
        )
        if not names:
            return None
        first = table.head()[names[0]]
        is_listed = pa.types.is_nested(first.type) or any(
            re.search(r"[\[{:=]", str(cell)) for cell in first[:20].to_pylist()
        )
        return cls(names, len(names) == 1 and not is_listed)

    def lone(self, table: Table, batch: pa.Table, first_row: int) -> pa.ChunkedArray:
        return numbers(table, batch, self.names[0], first_row).cast(pa.float64())

    def listed(self, table: Table, batch: pa.Table, first_row: int) -> tuple[CodedLists, np.ndarray]:
        """The labels that each row scores, and their scores in the same order."""
        if len(self.names) > 1:
            grid = np.column_stack([to_numpy(numbers(table, batch, name, first_row)) for name in self.names])
            return CodedLists.from_mask(np.ones(grid.shape, bool), self.names), grid.ravel().astype(float)
        labels, values = self._ranked(table, whole(batch[self.names[0]]), first_row)
        scores = to_numpy(values.cast(pa.float64()))
        if (is_bad := ~np.isfinite(scores)).any():
            raise table.error(
                first_row + labels.rows()[is_bad.argmax()], f'"{self.names[0]}" holds a score that is not a number.'
            )
        if (is_repeated := np.diff(labels.as_sets().offsets) < np.diff(labels.offsets)).any():
            raise table.error(first_row + int(is_repeated.argmax()), f'"{self.names[0]}" scores one label twice.')
        return labels, scores

    def _ranked(self, table: Table, column: pa.Array, first_row: int) -> tuple[CodedLists, pa.Array]:
        if pa.types.is_map(column.type):
            column = column.cast(pa.list_(pa.struct([column.type.key_field, column.type.item_field])))
        if is_list(column.type):
            offsets, values = offsets_of(to_numpy(column.value_lengths().fill_null(0))), column.flatten()
            if is_number(values.type):
                places = np.arange(len(values)) - np.repeat(offsets[:-1], np.diff(offsets))
                return CodedLists.from_arrow(pa.LargeListArray.from_arrays(offsets, places)), values
            if pa.types.is_struct(values.type) and values.type.num_fields == 2:
                labels, scores = sorted(values.flatten(), key=lambda part: pa.types.is_floating(part.type))
                return CodedLists.from_arrow(pa.LargeListArray.from_arrays(offsets, labels)), scores
        rows = []
        for row, cell in enumerate(column.to_pylist()):
            listed = (
                {label: score for label, score in cell.items() if score is not None} if isinstance(cell, dict) else cell
            )
            try:
                rows.append(_entries(str(listed or "") if is_text(column.type) else repr(listed or [])))
            except (ValueError, SyntaxError, TypeError, RecursionError):
                raise table.error(
                    first_row + row, f'"{self.names[0]}" is {str(cell)[:60]!r}, not a list of (label, score).'
                ) from None
        labels = pa.array([[label for label, _ in row] for row in rows], pa.list_(pa.string()))
        return CodedLists.from_arrow(labels), pa.array([score for row in rows for _, score in row], pa.float64())


def not_found(table: Table, what: str, flags: str) -> InputError:
    return InputError(
        f"{table.name}: it is not plain where {what}. Name them with {flags}. "
        f"Its columns are {listing(table.columns, 20)}."
    )
