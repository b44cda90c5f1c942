"""Reads text files as documents, and finds the text column of a table."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mlsql.arrays import is_text
from mlsql.errors import InputError, counted, listing
from mlsql.messages import note
from mlsql.readers import aozora
from mlsql.readers.files import File, matching_paths, read_texts
from mlsql.readers.sources import TABLE_SUFFIXES, is_label_file, is_path, is_path_list
from mlsql.readers.table import Table, folded

TEXT_NAMES = ("text", "body", "content", "comment_text", "abstract", "review", "sentence", "message", "description")
BATCH_BYTES = 2 << 20
_TEXT_SUFFIXES = (".txt", ".text", ".md", ".rst", "")


def _in_folder(folder: Path) -> list[File]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        found += [File(os.path.join(parent, name)) for name in sorted(names) if not name.startswith((".", "~$"))]
    texts = [file for file in found if file.suffix in _TEXT_SUFFIXES]
    if not texts and not any(file.suffix in TABLE_SUFFIXES for file in found):
        raise InputError(
            f"The folder {folder} holds no text file (.txt, .md or .rst). For other suffixes, give a glob."
        )
    if texts and (others := [file.name for file in found if file.suffix not in _TEXT_SUFFIXES]):
        note(f"{folder.name}: left out {counted(len(others), 'file')} not named as text: {listing(others, 3)}.")
    return texts


def text_files(source: Any) -> list[File]:
    """The documents that a source names, or none if it is a table or not a path."""
    if not is_path_list(source) and (not is_path(source) or str(source) == "-"):
        return []
    found = []
    for pattern in source if is_path_list(source) else [source]:
        for path in matching_paths(pattern):
            found += _in_folder(path) if path.is_dir() else [File(path)] if not path.is_fifo() else []
    tables = [file.name for file in found if file.suffix in TABLE_SUFFIXES]
    if tables and len(tables) < len(found):
        raise InputError(f"The source mixes texts with tables such as {tables[0]}. Narrow it, as in 'folder/*.txt'.")
    return [] if tables or (len(found) == 1 and is_label_file(found[0])) else found


def _document_names(files: list[File]) -> list[str]:
    stems = Counter(file.stem for file in files)
    root = os.path.commonpath([file.path.absolute().parent for file in files]) if len(stems) < len(files) else ""
    names = (
        file.stem if stems[file.stem] == 1 else file.path.absolute().relative_to(root).as_posix() for file in files
    )
    return [unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace")) for name in names]


def _runs(files: list[File]) -> Iterator[slice]:
    start = size = 0
    for end, file in enumerate(files, 1):
        size += file.size()
        if size >= BATCH_BYTES or end == len(files):
            yield slice(start, end)
            start, size = end, 0


def read_documents(files: list[File], encoding: str | None) -> Table:
    names = _document_names(files)

    def read(_: object) -> Iterator[pa.Table]:
        cleaned = 0
        for run in _runs(files):
            texts = read_texts(files[run], encoding)
            works = [aozora.stripped(text) for text in texts]
            cleaned += len(works) - works.count(None)
            bodies = [text if work is None else work for text, work in zip(texts, works, strict=True)]
            yield pa.table({"document": names[run], "text": pa.array(bodies, pa.large_string())})
        if cleaned:
            note(f"Removed the ruby, notes, header and colophon of {counted(cleaned, 'Aozora Bunko file')}.")

    return Table("the texts", pa.schema({"document": pa.string(), "text": pa.large_string()}).empty_table(), read)


def prose_columns(table: Table, taken: Collection[str | None]) -> list[str]:
    """The columns that could be the text: the one with the usual name, or else those that read like sentences."""
    head = table.head().slice(0, 200)
    names = [
        name
        for name, column in zip(head.column_names, head.columns, strict=True)
        if name not in taken and is_text(column.type)
    ]
    by_folded = {folded(name): name for name in names}
    if usual := [by_folded[name] for name in TEXT_NAMES if name in by_folded]:
        return usual[:1]

    def wordiness(name: str) -> float:
        cells = head[name].cast(pa.large_string())
        return pc.mean(pc.count_substring_regex(cells, r"\pL \pL|[\p{Han}\p{Hiragana}\p{Thai}]{2}")).as_py() or 0

    scores = {
        name: wordiness(name)
        for name in names[:200]
        if not re.fullmatch(r"[-\d.,]+", str(head[name][0] if len(head) else ""))
    }
    return [name for name, score in scores.items() if score >= max(1, max(scores.values()) / 3)]
