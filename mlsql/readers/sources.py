"""Picks the reader for a source."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from mlsql.engine import Engine, translated_errors
from mlsql.errors import DatabaseError, InputError
from mlsql.messages import note
from mlsql.quoting import literal
from mlsql.readers.files import File, TextFile, matching_paths
from mlsql.readers.memory import read_memory
from mlsql.readers.spool import Spool
from mlsql.readers.table import BATCH_ROWS, ReadOptions, Table, Tables

TABLE_SUFFIXES = (".arff", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xls", ".ods")
_ARFF_START = re.compile(rb"(\s|%.*\n)*+@(relation|attribute)", re.IGNORECASE)
_LIBSVM_LINES = re.compile(rb"[-+\d,. \t\r\n]++(:[-+\d,.eE \t\r\n]++){3}")  # more than prose would have
_FASTTEXT_MARK = re.compile(rb"(^|\s)__label__")
_LIBSVM_START = re.compile(
    rb"(\s|#.*\n)*+(\d+ \d+ \d+[ \r]*\n|([-+\d,.]*\s*\n)*+[-+\d,. \t]*?(qid|\d+):[-+.\d]\S*(\s|$))"
)


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_path_list(source: Any) -> bool:
    """A list of strings is a list of files if one of them is a file, or they all look like tables' names."""
    if not isinstance(source, list | tuple) or not source or not all(map(is_path, source)):
        return False
    if not isinstance(source[0], str) or all(name.lower().endswith(TABLE_SUFFIXES) for name in map(str, source)):
        return True
    return any(os.path.isfile(name) and re.search(r"[./\\]", name) for name in map(str, source[:3]))


def default_name(source: Any) -> str:
    """What a dataset is called when no name is given: its file's stem, or `data`."""
    first = source[0] if is_path_list(source) else source
    if not is_path(first) or str(first) == "-":
        return "data"
    path = Path(os.path.abspath(first))
    stem = re.sub(r"(\.\w{1,7})?(\.(gz|bz2|xz))?$", "", path.name) if not path.is_dir() else path.name
    stem = stem if path.exists() else re.split(r"[*?]", stem)[0] or re.sub(r"\W", "", path.parent.name)
    return stem if re.search(r"[^\W_]", stem) else "data"


def files_in(source: Any) -> list[Path]:
    """The files that paths, folders and globs stand for."""
    found = []
    for pattern in source if is_path_list(source) else [source]:
        for path in matching_paths(pattern):
            inside = [file for file in sorted(path.rglob("*")) if is_table_file(file)] if path.is_dir() else [path]
            if not inside:
                raise InputError(f"The folder {path} holds no table file ({', '.join(TABLE_SUFFIXES[:7])}, …).")
            found += inside
    return found


def is_table_file(path: Path) -> bool:
    return path.is_file() and path.name[0] not in "._~" and File(path).suffix in TABLE_SUFFIXES


def is_label_file(file: File) -> bool:
    """Whether a file is in one of the label formats that have no suffix of their own."""
    head = next(file.blocks(), b"")[: 1 << 16]
    return bool(_ARFF_START.match(head) or _FASTTEXT_MARK.search(head) or _LIBSVM_LINES.match(head))


def read_file(file: File, options: ReadOptions) -> Table:
    start = file.start()
    if start.startswith(b"PAR1") or file.suffix == ".parquet":
        from mlsql.readers.parquet import read_parquet

        return read_parquet(file, options)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from mlsql.readers.excel import read_excel

        return read_excel(file, options)
    text = TextFile(file, options.encoding)
    if not options.encoding and not text.encoding.startswith("utf"):
        note(f"{file.name}: read as {text.encoding} (see --encoding).")
    head = text.head[: 1 << 16]
    is_open = file.suffix not in TABLE_SUFFIXES and not options.delimiter
    if file.suffix == ".arff" or (is_open and _ARFF_START.match(head)):
        from mlsql.readers.arff import read_arff

        return read_arff(text, options)
    if file.suffix in (".json", ".jsonl", ".ndjson") or (is_open and re.match(rb'\s*(\{\s*"|\[\s*[\[{])', head)):
        from mlsql.readers.json_files import read_json

        return read_json(text)
    is_libsvm = file.suffix in (".svm", ".libsvm", ".svmlight")
    if is_open and not is_libsvm and _FASTTEXT_MARK.search(head):
        from mlsql.readers.line_formats import read_fasttext

        return read_fasttext(text)
    if is_libsvm or (is_open and _LIBSVM_START.match(head)):
        from mlsql.readers.line_formats import read_libsvm

        return read_libsvm(text)
    from mlsql.readers.delimited import read_delimited

    return read_delimited(text, options)


def spooled(name: str, reader: pa.RecordBatchReader) -> Table:
    """A stream that can be read only once, or that would block its connection, as a table."""
    spool = Spool()
    for batch in reader:
        spool.add(pa.Table.from_batches([batch]))
    sample = next(iter(spool), None)
    return Table.of(name, reader.schema.empty_table()) if sample is None else Table(name, sample, lambda _: iter(spool))


def database_table(engine: Engine, name: str) -> Table | None:
    if os.path.exists(name) or not re.fullmatch(r'[\w ."]+', name) or name.lower().endswith(TABLE_SUFFIXES):
        return None
    query = f"FROM query_table({literal(name)})"
    try:
        with engine.running(query) as connection:
            relation = connection.sql(query)
    except (DatabaseError, InputError):
        return None
    with translated_errors():
        return spooled(f"Table {name}", relation.to_arrow_reader(BATCH_ROWS))


def open_tables(source: Any, options: ReadOptions, engine: Engine) -> Iterator[Table]:
    """One table for each file of a source, opened as it is needed."""
    if isinstance(source, Table):
        yield source
    elif isinstance(source, Tables):
        yield from source.each
    elif isinstance(source, str) and (table := database_table(engine, source)):
        yield table
    elif is_path(source) or is_path_list(source):
        for path in files_in(source):
            yield read_file(File(path), options)
    elif isinstance(source, duckdb.DuckDBPyRelation):
        with translated_errors():
            table = spooled("The relation", source.to_arrow_reader(BATCH_ROWS))
        yield table
    elif isinstance(source, pa.RecordBatchReader):
        yield spooled("The stream", source)
    else:
        yield read_memory(source)
