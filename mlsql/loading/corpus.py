"""Loads a corpus into `_documents`, `_terms` and `_counts`. The texts themselves are not kept."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql.arrays import CodedLists, encode, first_true, runs_costing, to_numpy, whole
from mlsql.catalog import Entry
from mlsql.engine import Engine
from mlsql.errors import InputError, listing
from mlsql.loading.metadata import Metadata
from mlsql.loading.options import SourceOptions, read_names
from mlsql.loading.term_counts import CountStore
from mlsql.loading.writer import TableWriter, id_values, other_columns, weight_values
from mlsql.messages import note
from mlsql.parallel import ordered_map
from mlsql.readers.documents import BATCH_BYTES, TEXT_NAMES, prose_columns, read_documents, text_files
from mlsql.readers.sources import database_table, open_tables
from mlsql.readers.table import Table
from mlsql.text import japanese, ngrams
from mlsql.text.settings import TokenSettings
from mlsql.text.stop_words import STOP_WORDS
from mlsql.text.tokenizer import Tokenizer

_RESERVED = ("document", "document_id", "tokens", "types")
_COUNT_COLUMNS = {
    "id": ("document", "doc", "doc_id", "id"),
    "term": ("term", "word", "token"),
    "count": ("count", "n", "tf", "frequency"),
}


@dataclass
class CorpusOptions(SourceOptions, TokenSettings):
    text: str | None = None
    term: str | None = None
    count: str | None = None
    metadata: Any = None
    min_df: float | None = None
    max_df: float | None = None
    max_terms: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check()
        if isinstance(self.stop_words, str) and self.stop_words in STOP_WORDS:
            self.stop_words = STOP_WORDS[self.stop_words]
        elif isinstance(self.stop_words, str) and not os.path.exists(self.stop_words):
            raise InputError(
                f'--stop-words takes a file, a list, or one of {listing(STOP_WORDS)}, not "{self.stop_words}".'
            )
        elif self.stop_words is not None:
            self.stop_words = sorted(read_names(self.stop_words))
        for name, bound in (("min_df", self.min_df), ("max_df", self.max_df)):
            if bound is not None and (not isinstance(bound, int | float) or bound < 0 or (bound > 1 and bound % 1)):
                raise InputError(f"{name} must be a number of documents, or a share such as 0.5, not {bound!r}.")
        if self.max_terms is not None and (not isinstance(self.max_terms, int) or self.max_terms < 1):
            raise InputError(f"max_terms must be a whole number, 1 or more, not {self.max_terms!r}.")

    def to_store(self) -> dict[str, Any]:
        return super().to_store() | ({"tokenizer": "python"} if callable(self.tokenizer) else {})


def _is_counted_term(row: object) -> bool:
    return isinstance(row, tuple | list) and len(row) == 3 and isinstance(row[2], Real)


def _slices(texts: pa.ChunkedArray) -> Iterator[pa.Array]:
    """Runs of texts small enough to spread over threads and to stay in the processor's cache."""
    sizes = to_numpy(pc.binary_length(texts)) + 16
    return (whole(texts[run]).cast(pa.large_string()) for run in runs_costing(sizes, BATCH_BYTES))


class _CorpusLoad:
    def __init__(self, engine: Engine, entry: Entry, given: Mapping[str, Any]) -> None:
        self.engine, self.entry, stored = engine, entry, entry.settings.get("options", {})
        self.options = options = CorpusOptions.merged(stored, given)
        self.told = {name for name, value in given.items() if value is not None}
        now = options.to_store()
        if changed := [
            field.name for field in fields(TokenSettings) if stored and stored.get(field.name) != now.get(field.name)
        ]:
            raise InputError(
                f"Appended documents are tokenised as the first were, so {listing(changed)} cannot change."
            )
        self.documents, self.counts = TableWriter(engine, entry, "_documents"), CountStore(engine, entry)
        self.next_id = self.documents.next_number("document_id")
        self.metadata = None if options.metadata is None else Metadata(engine, options.metadata, _RESERVED)
        self.tokenizer = Tokenizer(engine, options)

    def _column(self, table: Table, option: str) -> str | None:
        """A column named in this call must exist. One remembered from the first load need not."""
        name = getattr(self.options, option)
        return name and (table.column(name, option) if option in self.told else table.find(name))

    def add(self, source: Any) -> None:
        options = self.options
        if isinstance(source, Mapping) and all(isinstance(text, str) for text in source.values()):
            self._add_texts(
                Table.of("The texts", pa.table({"document": list(source), "text": list(source.values())})),
                "text",
                "document",
            )
            return
        if isinstance(source, list) and source and all(map(_is_counted_term, source)):
            source = dict(zip(("document", "term", "count"), map(list, zip(*source, strict=False)), strict=False))
        stored = database_table(self.engine, source) if isinstance(source, str) else None
        files = [] if stored or self.told & {"text", "term", "delimiter"} else text_files(source)
        if files:
            self._add_texts(read_documents(files, options.encoding), "text", "document")
            return
        reading = options.for_reading(
            self.engine.threads, [options.text, options.term, *TEXT_NAMES, *_COUNT_COLUMNS["term"]]
        )
        for table in open_tables(stored or source, reading, self.engine):
            text = self._column(table, "text")
            keys = [
                self._column(table, option) or next(filter(None, map(table.find, names)), None)
                for option, names in _COUNT_COLUMNS.items()
            ]
            if not text and keys[0] and keys[1] and (keys[2] or options.term):
                self._add_counts(table, keys[0], keys[1], keys[2])
            else:
                key = self._column(table, "id")
                self._add_texts(table, text or self._infer_text(table, key), key)

    def _infer_text(self, table: Table, key: str | None) -> str:
        others = [name for name in table.columns if name != key]
        candidates = others if len(others) == 1 else prose_columns(table, [key])
        if len(candidates) != 1:
            raise InputError(
                f"{table.name}: name the column of text with --text. Candidates: {listing(candidates or others, 20)}."
            )
        if len(table.columns) > 1:
            note(f'{table.name}: the text is in column "{candidates[0]}".')
        return candidates[0]

    def _add_documents(self, names: pa.Array, columns: dict[str, pa.ChunkedArray]) -> None:
        properties = self.metadata.columns_for(names) if self.metadata else {}
        if twice := [name for name in properties if name.lower() in map(str.lower, columns)]:
            raise InputError(f"Both the source and --metadata have {listing(twice)}. Rename one.")
        ids = np.arange(self.next_id, self.next_id + len(names), dtype=np.int32)
        self.documents.write(pa.table({"document_id": ids, "document": names, **columns, **properties}))
        self.next_id += len(names)

    def _texts(self, table: Table, text: str, key: str | None) -> Iterator[pa.Array]:
        """Stores each batch's documents, and passes on their texts."""
        for row, batch in table.numbered_batches([]):
            if pa.types.is_nested(batch[text].type):
                raise InputError(f'{table.name}: column "{text}" holds {batch[text].type}, not text.')
            self._add_documents(
                id_values(table, batch, key, row, self.next_id), other_columns(table, batch, [text, key], _RESERVED)
            )
            texts = batch[text] if batch[text].type == pa.string() else batch[text].cast(pa.large_string())
            texts = texts.fill_null("") if texts.null_count else texts
            if self.options.tokenizer == "auto" and len(texts):
                is_japanese = not self.tokenizer.is_custom and japanese.is_japanese(texts[:5000])
                self.options.tokenizer = "japanese" if is_japanese else "words"
                if is_japanese:
                    note("The text is Japanese, and is split into words by SudachiPy.")
                    self.tokenizer.prepare_stop_words()
            yield from _slices(texts)

    def _add_texts(self, table: Table, text: str, key: str | None) -> None:
        tokenizer, first = self.tokenizer, self.next_id
        threads = 1 if tokenizer.is_custom else self.engine.threads

        def count(spelt: tuple[CodedLists, CodedLists]) -> tuple[CodedLists, tuple[np.ndarray, ...]]:
            tokens = tokenizer.finish(spelt)
            return tokens, ngrams.counted(tokens)

        pieces = ordered_map(tokenizer.cut, self._texts(table, text, key), threads)
        for tokens, (documents, codes, counts) in ordered_map(count, map(tokenizer.spell, pieces), threads):
            self.counts.add(documents + np.int32(first), codes, counts, tokens.names)
            first += len(tokens.offsets) - 1

    def _add_counts(self, table: Table, key: str, term: str, count: str | None) -> None:
        """Ready (document, term, count) rows. Terms are taken as they are, and repeated pairs add up."""
        rows = pa.concat_tables(batch.select([key, term, *filter(None, [count])]) for batch in table.read([]))
        terms = rows[term].cast(pa.large_string()).fill_null("")
        if (row := first_true(pc.equal(terms, ""))) is not None:
            raise table.error(row, f'"{term}" is empty.')
        (documents, names), (codes, vocabulary) = encode(id_values(table, rows, key, 0, 0)), encode(terms)
        amounts = weight_values(table, rows, count, 0) if count else np.ones(len(rows), np.int64)
        summed = (
            pa.table({"document": documents, "code": codes, "tf": amounts})
            .group_by(["document", "code"])
            .aggregate([("tf", "sum")])
        )
        summed = summed.filter(pc.greater(summed["tf_sum"], 0))
        self.counts.add(
            to_numpy(summed["document"]) + np.int32(self.next_id),
            to_numpy(summed["code"]),
            to_numpy(summed["tf_sum"]),
            vocabulary,
        )
        self._add_documents(names, {})

    def finish(self) -> None:
        self.counts.flush()
        self.documents.finish()
        self.documents.require_unique("document", "The document", "Give each its own name or --id.")
        if self.metadata:
            self.metadata.report()
        if self.tokenizer.made_bigrams:
            note("Scripts with no spaces between words, such as Chinese and Thai, are split into pairs of characters.")
        self.entry.settings["options"] = self.options.to_store()


def load_corpus(engine: Engine, entry: Entry, source: Any, given: Mapping[str, Any]) -> None:
    load = _CorpusLoad(engine, entry, given)
    load.add(source)
    load.finish()
