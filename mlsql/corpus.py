"""A corpus: documents as counts of terms."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

from mlsql.catalog import Entry
from mlsql.dataset import By, Dataset
from mlsql.engine import Engine
from mlsql.errors import one_of
from mlsql.quoting import Inlined, call, identifier, literal
from mlsql.result import Axes, Result

if TYPE_CHECKING:
    from mlsql.tree import Tree
    from mlsql.wide import SparseMatrix

_RELATIONS = ("_ml_documents", "_ml_terms", "_ml_counts")


def _count_or_share(bound: float | None) -> tuple[float | None, float | None]:
    return (None, bound) if isinstance(bound, float) and bound <= 1 else (bound, None)


class Corpus(Dataset):
    """Documents and their terms. `scheme` names a weighting: see `tfidf`."""

    KIND = "corpus"
    ROWS, KEY = "_documents", "document"
    VIEWS = (
        "summary",
        "documents",
        "term_frequencies",
        "document_frequencies",
        "tfidf",
        "top_terms",
        "lexical_diversity",
        "findings",
    )

    NEED_ROWS = (
        *(name for name in VIEWS if name not in ("summary", "document_frequencies")),
        "keyness",
        "search",
        "filter",
        "report",
    )

    @staticmethod
    def load(engine: Engine, entry: Entry, source: Any, given: Mapping[str, Any]) -> None:
        from mlsql.loading.corpus import load_corpus

        load_corpus(engine, entry, source, given)

    def append(self, source: Any, **options: Any) -> Self:
        """Add documents, tokenised as the first were."""
        return super().append(source, **{"tokenizer": self.database.tokenizers.get(self.name), **options})

    def columns(self) -> dict[str, str]:
        return {name: kind for name, kind in super().columns().items() if name != "document_id"}

    def _all_rows(self) -> str:
        if self.is_merged:  # documents that are known only by their number
            return f"range({int(self.settings['documents'])}) AS merged (document)"
        return super()._all_rows()

    def _relations(self) -> dict[str, str]:
        options, counts = self.settings["options"], f"FROM {self._table('_counts')}"
        if self._conditions:
            counts += " SEMI JOIN _ml_documents USING (document_id)"
        relations = {
            "_ml_documents": Inlined(self._rows()),
            "_ml_terms": f"FROM {self._table('_terms')}",
            "_ml_all_counts": Inlined(counts),
            "_ml_all_totals": call("_ml_term_totals", "_ml_all_counts"),
        }
        if self.is_merged:
            relations = {
                "_ml_documents": self._rows(),
                "_ml_partial": f"FROM {self._table('_totals')}",
                "_ml_all_totals": call("_ml_merged_totals", "_ml_partial"),
                "_ml_terms": "SELECT term_id, term_id AS term FROM _ml_all_totals",
            }
        bounds = [
            *_count_or_share(options.get("min_df")),
            *_count_or_share(options.get("max_df")),
            options.get("max_terms"),
        ]
        is_pruned = any(bound is not None for bound in bounds)
        relations["_ml_totals"] = (
            call("_ml_kept_terms", *_RELATIONS[:2], "_ml_all_totals", *bounds) if is_pruned else "FROM _ml_all_totals"
        )
        if not self.is_merged:
            relations["_ml_counts"] = Inlined(
                "FROM _ml_all_counts" + " SEMI JOIN _ml_totals USING (term_id)" * is_pruned
            )
        return relations

    def _statistic(self, macro: str, *options: object, **form: Any) -> Result:
        return self._result(self._relations(), macro, *_RELATIONS, *options, **form)

    def _axes(self, value: str) -> Axes:
        return Axes("document", "term", value, f"SELECT document FROM ({self._rows()}) ORDER BY document_id")

    def summary(self) -> Result:
        """One row: documents, terms and tokens."""
        return self._result(self._relations(), "_ml_corpus_summary", *_RELATIONS[:2], "_ml_totals")

    def documents(self) -> Result:
        """Each document's tokens and types, with the source's other columns."""
        return self._statistic("_ml_document_list")

    def term_frequencies(self) -> Result:
        """How often each term occurs in each document."""
        return self._statistic("_ml_term_frequencies", order="document, term", axes=self._axes("tf"))

    def document_frequencies(self) -> Result:
        """How many documents hold each term, its total, and its idf."""
        return self._result(self._relations(), "_ml_document_frequencies", *_RELATIONS[:2], "_ml_totals")

    def tfidf(
        self,
        scheme: str = "plain",
        sublinear: bool = False,
        norm: str | None = None,
        min_total: float | None = None,
        max_total: float | None = None,
    ) -> Result:
        """The weights of terms in documents: plain, plus_one, count, relative, sklearn, tidytext, quanteda or bm25."""
        options = scheme, sublinear, norm, min_total, max_total
        return self._statistic("_ml_tfidf", *options, order="document, term", axes=self._axes("weight"))

    def top_terms(
        self,
        k: int = 10,
        scheme: str = "plain",
        sublinear: bool = False,
        norm: str | None = None,
        min_total: float | None = None,
        max_total: float | None = None,
    ) -> Result:
        """Each document's k heaviest terms."""
        return self._statistic(
            "_ml_top_terms", k, scheme, sublinear, norm, min_total, max_total, order="document, rank"
        )

    def lexical_diversity(self) -> Result:
        """Each document's type-token ratio and Yule's K."""
        return self._statistic("_ml_lexical_diversity")

    def findings(self) -> Result:
        """Empty and repeated documents, in plain words: each finding's number, and what to do."""
        return self._statistic("_ml_corpus_findings")

    def keyness(self, by: By) -> Result:
        """The terms that set each value of a document column apart from the rest."""
        for name in [by] if isinstance(by, str) else by or [""]:
            one_of("column", name, [*self.columns(), "document"])
        return self._grouped(self._relations(), by, "_ml_keyness", *_RELATIONS, by)

    def tokenize(self, text: str, tokenizer: Callable[[str], Iterable[str]] | None = None) -> list[str]:
        """The terms that this corpus would make of a text."""
        from mlsql.loading.corpus import CorpusOptions
        from mlsql.text.tokenizer import Tokenizer

        options = CorpusOptions.merged(
            self.settings["options"], {"tokenizer": tokenizer or self.database.tokenizers.get(self.name)}
        )
        return Tokenizer(self._engine, options).terms(text)

    def search(
        self, words: str, k: int = 10, scheme: str = "bm25", tokenizer: Callable[[str], Iterable[str]] | None = None
    ) -> Result:
        """The k documents that best match some words."""
        wanted = {"_ml_wanted": f"SELECT unnest({literal(self.tokenize(words, tokenizer))}::VARCHAR[]) AS term"}
        return self._result(self._relations() | wanted, "_ml_search", *_RELATIONS, "_ml_wanted", k, scheme)

    def sparse(self, scheme: str = "plain", **weighting: Any) -> "SparseMatrix":
        """The weights as a CSR matrix with a row for each document, and the names of its rows and columns."""
        return self.tfidf(scheme, **weighting).sparse()

    def _vectors(self, scheme: str, items: str, weighting: dict[str, Any]) -> Result:
        weights, axes = self.tfidf(scheme, **weighting), self._axes("weight")
        if one_of("kind of item", items, ["documents", "terms"]) == "terms":
            return weights.described(axes=Axes("term", "document", "weight", None, axes.row_keys))
        return weights

    def distances(
        self, distance: str = "cosine", scheme: str = "plain", items: str = "documents", p: float = 2, **weighting: Any
    ) -> Result:
        """The distance between every two documents, or terms."""
        return (
            self._vectors(scheme, items, weighting)
            .distances(distance, p)
            .described(caption=f"{distance} distance on {scheme} weights.")
        )

    def neighbors(self, k: int = 10, scheme: str = "plain", items: str = "documents", **weighting: Any) -> Result:
        """The k nearest others of each document, or term, by cosine similarity."""
        return (
            self._vectors(scheme, items, weighting)
            .neighbors(k)
            .described(caption=f"Cosine similarity on {scheme} weights.")
        )

    def cluster(
        self,
        distance: str | None = None,
        linkage: str = "ward.D2",
        scheme: str = "plain",
        items: str = "documents",
        p: float = 2,
        **weighting: Any,
    ) -> "Tree":
        """A hierarchical clustering. With no distance named, it is Euclidean on L2-normalised weights."""
        vectors = self._vectors(scheme, items, weighting)
        tree = (vectors if distance else vectors.normalize("l2")).cluster(distance or "euclidean", linkage, p)
        tree.basis = f" on {'' if distance else 'L2-normalised '}{scheme} weights"
        if items == "documents":
            tree.properties = self._column_values
        return tree

    def _column_values(self, name: str) -> dict[Any, Any]:
        column = identifier(one_of("column", name, [*self.columns(), "document"]))
        return dict(self._engine.rows(f"SELECT document, {column} FROM ({self._rows()})"))
