"""Two label datasets side by side."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

from mlsql import library
from mlsql.errors import counted, one_of
from mlsql.quoting import call, literal, with_relations
from mlsql.result import Result

if TYPE_CHECKING:
    from mlsql.labels import LabelDataset
    from mlsql.report.page import Report

_FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True, repr=False)
class Comparison:
    """Made by `a.compare(b)`. Columns end in _a and _b, and a difference is b's value less a's."""

    VIEWS: ClassVar = ("summaries", "label_shifts", "only_in_one", "pair_changes", "leakage")

    a: "LabelDataset"
    b: "LabelDataset"
    names: tuple[str, str]
    _kept: dict[tuple[object, ...], Result] | None = None

    def counted_once(self) -> "Comparison":
        return replace(self, _kept={})

    def _together(self, inputs: Iterable[Result]) -> tuple[dict[str, str], tuple[object, ...]]:
        """Results as relations in a's database, and what keeps them there."""
        here = [rows.readable_in(self.a.database.engine) for rows in inputs]
        return {f"_ml_input_{place}": rows.sql for place, rows in enumerate(here)}, tuple(here)

    def _result(self, macro: str, inputs: list[Result], *options: object, caption: str = "") -> Result:
        engine, key = self.a.database.engine, (macro, *options, *(rows.sql for rows in inputs))
        if self._kept and key in self._kept:
            return self._kept[key]
        relations, keeps = self._together(inputs)
        form = {"help": library.macros()[macro].help}
        form["caption"] = f"a is {self.names[0]} and b is {self.names[1]}. {caption}".strip()
        result = Result(engine, with_relations(relations, call(macro, *relations, *options)), keeps=keeps).described(
            **form
        )
        if self._kept is not None:
            self._kept[key] = result = Result.of(engine, result.arrow(), **form)
        return result

    def _of_each(self, macro: str) -> list[Result]:
        return [side._result(side._relations(), macro, "_ml_sets", "_ml_names") for side in (self.a, self.b)]

    def summaries(self) -> Result:
        """The two summaries, a row each."""
        relations, keeps = self._together([self.a.summary(), self.b.summary()])
        rows = [
            f"SELECT {literal(name)} AS dataset, * FROM {rows}"
            for name, rows in zip(self.names, relations, strict=True)
        ]
        query = f"FROM ({' UNION ALL '.join(rows)}) ORDER BY dataset != {literal(self.names[0])}"
        return Result(self.a.database.engine, with_relations(relations, query), keeps=keeps)

    def label_shifts(self) -> Result:
        """Each label's share on both sides, with a test of the difference."""
        return self._result("_ml_label_shifts", self._of_each("_ml_side_frequencies"))

    def only_in_one(self, kind: str | None = None) -> Result:
        """The labels and labelsets that only one side has. `kind` keeps just "label" or "labelset"."""
        result = self._result("_ml_only_in_one", self._of_each("_ml_side_sets"), *self.names).described(caption="")
        if kind is None:
            return result
        return result.select(rest=f"WHERE kind = {literal(one_of('kind', kind, ['label', 'labelset']))}")

    def pair_changes(self, measure: str = "phi") -> Result:
        """A measure of each label pair on both sides, with a test of whether their association changed."""
        name = self.a._measure(measure).name
        pairs = [side._pair_statistic("_ml_side_pairs", None) for side in (self.a, self.b)]
        return self._result(
            "_ml_pair_changes",
            [*self._of_each("_ml_side_frequencies"), *pairs],
            name,
            caption=f"The value is {measure}.",
        )

    @property
    def has_texts(self) -> bool:
        """Whether both sides have a known column of text, so that `leakage` needs none named."""
        return all("text_column" in side.settings for side in (self.a, self.b))

    def leakage(self, text: str | None = None, loose: bool = False) -> Result:
        """The texts that occur on both sides. `loose` ignores case and spacing."""
        texts = [
            side._on_instances("_ml_keyed_texts", side._text_column(text), side._weight_column(), bool(loose))
            for side in (self.a, self.b)
        ]
        return self._result("_ml_leakage", texts)

    def findings(self, loose: bool = False) -> list[str]:
        """What differs, in a few sentences."""

        def figures(result: Result, columns: str) -> list[Any]:
            return list(result.select(columns).rows()[0].values())

        lines = []
        for result, noun, change in (
            (self.label_shifts(), "label", "Share"),
            (self.pair_changes(), "label pair", "Association"),
        ):
            found, tested = figures(result, f"count(*) FILTER (q_value < {_FALSE_DISCOVERY_RATE}), count(q_value)")
            lines.append(
                f"{change} differs for {found:,} of {counted(tested, noun)} tested (q < {_FALSE_DISCOVERY_RATE})."
            )
        counts = self.only_in_one().select("only_in, kind, count(*) AS items", "GROUP BY ALL").rows()
        items = {(row["only_in"], row["kind"]): row["items"] for row in counts}
        for name in self.names:
            labels, sets = (counted(items.get((name, kind), 0), kind) for kind in ("label", "labelset"))
            lines.append(f"Only in {name}: {labels} and {sets}.")
        if self.has_texts:
            texts, conflicts = figures(self.leakage(loose=loose), "count(*), count(*) FILTER (has_conflict)")
            lines.append(f"In both: {counted(texts, 'text')}, {conflicts:,} of them with conflicting labels.")
        return lines

    def chart(self, top: int = 30) -> Any:
        """An Altair chart of the labels whose shares differ most."""
        from mlsql import drawing

        return drawing.shift_chart(self.label_shifts(), self.names, top)

    def report(self, path: str | os.PathLike[str] | None = None) -> "Report":
        """One self-contained page on the differences, written to `path` if that is given."""
        from mlsql.report.page import Report, comparison_section

        return Report(self.title, [comparison_section(self)], path)

    @property
    def title(self) -> str:
        sides = zip(self.names, (self.a, self.b), strict=True)
        return " against ".join(f"{name} ({counted(side.row_count(), 'row')})" for name, side in sides)

    def __repr__(self) -> str:
        from mlsql.output.text import paragraph

        see = "See " + ", ".join(f".{view}()" for view in self.VIEWS) + "."
        return "\n".join(map(paragraph, [self.title, *self.findings(), see]))
