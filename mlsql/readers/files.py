"""Finds files and opens them as UTF-8, whatever their compression and encoding."""

import bz2
import codecs
import glob
import gzip
import lzma
import os
import re
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql import limits
from mlsql.arrays import from_buffers
from mlsql.errors import InputError, LimitError

_BLOCK_BYTES = 16 << 20
_MAGIC = re.compile(rb"\x1f\x8b|\xfd7zXZ|BZh[1-9]1AY")
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7": lzma.open, b"BZ": bz2.open}
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")
# What people's tools save. Rarer code pages would win on short Western files, and can be named with `encoding`.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 "
    "koi8-r cp874 cp932 euc-jp gb18030 big5 cp949"
).split()


class File:
    """A file on disk, with the name that messages use for it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._location = os.fspath(path)  # not a Path, which is slow to make for each of many small files
        is_input, name = self._location == "-", os.path.basename(self._location)
        stem, suffix = os.path.splitext(name)
        if suffix.lower() in _COMPRESSED_SUFFIXES:
            stem, suffix = os.path.splitext(stem)
        self.name, self.stem, self.suffix = ("standard input", "data", "") if is_input else (name, stem, suffix.lower())
        if is_input:
            shutil.copyfileobj(sys.stdin.buffer, copy := self.substitute())
            copy.flush()
        elif not os.path.isfile(path) and self.path.is_fifo():
            with self.path.open("rb") as pipe:
                shutil.copyfileobj(pipe, copy := self.substitute())
            copy.flush()

    @property
    def path(self) -> Path:
        return Path(self._location)

    def substitute(self) -> IO[bytes]:
        """A temporary file that stands in for this one from now on."""
        copy = tempfile.NamedTemporaryFile(prefix="mlsql-")  # noqa: SIM115
        weakref.finalize(self, copy.close)
        self._location = copy.name
        return copy

    def size(self) -> int:
        with read_errors(self.name):
            return os.path.getsize(self._location)

    def start(self) -> bytes:
        with read_errors(self.name), self.path.open("rb") as file:
            return file.read(8)

    def check_expansion(self, expanded: int) -> None:
        allowed = max(limits.EXPANDED_BYTES, limits.EXPANSION_RATIO * self.size())
        if expanded > allowed:
            raise LimitError(
                f"{self.name} expands to more than {allowed >> 20:,} MB, over {limits.EXPANSION_RATIO} times its "
                "size. If that is right, decompress it first."
            )

    def blocks(self) -> Iterator[bytes]:
        """The decompressed bytes."""
        with read_errors(self.name), open(self._location, "rb") as raw:
            magic = _MAGIC.match(raw.peek(8))
            opener = magic and _DECOMPRESSORS[magic[0][:2]]
            stream, total = opener(raw) if opener else raw, 0
            step = _BLOCK_BYTES if opener else min(_BLOCK_BYTES, os.fstat(raw.fileno()).st_size)
            while block := stream.read(step):
                total += len(block)
                if opener:
                    self.check_expansion(total)
                yield block


@contextmanager
def read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from None
    except UnicodeError as error:
        problem = f"{name} is not {getattr(error, 'encoding', 'readable')} text throughout"
        raise InputError(f"{problem}. Name its encoding with --encoding.") from None


def matching_paths(pattern: str | os.PathLike[str]) -> list[Path]:
    """The path itself if it exists, brackets and all, or else what it matches as a glob."""
    path = os.path.expanduser(pattern)
    if path == "-" or os.path.exists(path):
        return [Path(path)]
    matches = glob.glob(path.replace("[", "[[]"), recursive=True) or glob.glob(path, recursive=True)
    if not matches:
        shown = path if len(path) < 200 else path[:200] + "…"
        raise InputError(f"No file matches {shown}." if "*" in path else f"There is no file or folder {shown}.")
    return sorted(map(Path, matches))


def encoding_of(data: bytes, named: str | None) -> str:
    if named:
        try:
            return codecs.lookup(named).name
        except LookupError:
            raise InputError(f'Unknown encoding "{named}". Try utf-8, cp1252, utf-16 or cp932.') from None
    return codecs.lookup(_detect(data) or "utf-8").name.replace("ascii", "utf-8")


def _detect(data: bytes) -> str | None:
    import chardet

    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)["encoding"]


def read_texts(files: list[File], encoding: str | None) -> list[str]:
    """Whole files as text, each in its own encoding. One look at them all settles the usual case, UTF-8."""
    contents = [b"".join(file.blocks()) for file in files]
    if not encoding and len(files) > 1 and _detect(b"\n".join(contents)) in ("ascii", "utf-8"):
        encoding = "utf-8"
    texts = []
    for file, data in zip(files, contents, strict=True):
        with read_errors(file.name):
            texts.append(data.decode(encoding_of(data[:_BLOCK_BYTES], encoding)).removeprefix("\ufeff"))
    return texts


def read_text(file: File, encoding: str | None) -> str:
    return read_texts([file], encoding)[0]


class TextFile:
    """A text file as UTF-8 bytes that can be read more than once. A small one is held in memory."""

    def __init__(self, file: File, encoding: str | None) -> None:
        self.file, self.name = file, file.name
        blocks = file.blocks()
        first = next(blocks, b"")
        self.encoding = encoding_of(first, encoding)
        self._is_small = len(first) < _BLOCK_BYTES
        decoder = codecs.getincrementaldecoder(self.encoding)()
        with read_errors(self.name):
            start = decoder.decode(first, final=self._is_small).removeprefix("\ufeff")
            line_end = "\r" if "\r" in start and "\n" not in start else "\n"
            self.head = start.replace(line_end, "\n").encode()
            self._copy = File(file.path)
            if not self._is_small and not (file.start() == first[:8] and first.startswith(self.head)):
                copy = self._copy.substitute()
                copy.write(self.head)
                for block in blocks:
                    copy.write(decoder.decode(block).replace(line_end, "\n").encode())
                decoder.decode(b"", final=True)
                copy.flush()
        self.size = len(self.head) if self._is_small else self._copy.size()
        ending = self.open(max(0, self.size - (1 << 16))).read(1 << 16)
        if (first_blank := ending.find(b"\n", len(ending.rstrip())) + 1) and ending.strip():
            self.size -= len(ending) - first_blank  # blank lines at the end are no rows

    def open(self, offset: int = 0) -> pa.NativeFile:
        file = pa.BufferReader(self.head) if self._is_small else pa.OSFile(str(self._copy.path))
        return file.get_stream(min(offset, self.size), max(0, self.size - offset))

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines, each with the number of its first line."""
        stream, line, rest, unread = self.open(), 1, b"", self.size
        while block := stream.read(min(unread, _BLOCK_BYTES)):
            data, unread = rest + block, unread - len(block)
            if not unread and not data.endswith(b"\n"):
                data += b"\n"
            if len(data) > limits.LINE_BYTES and b"\n" not in data[: limits.LINE_BYTES]:
                raise LimitError(f"{self.name}, line {line}: a line may hold at most {limits.LINE_BYTES >> 20} MB.")
            end = data.rfind(b"\n") + 1
            rest = data[end:]
            if end:
                yield line, data[:end]
                line += data.count(b"\n")

    def lines(self) -> Iterator[tuple[np.ndarray, pa.Array]]:
        """Batches of the lines that are not blank, trimmed, with their numbers."""
        return iter(self._held_lines) if self._is_small else self._split_lines()

    @cached_property
    def _held_lines(self) -> list[tuple[np.ndarray, pa.Array]]:
        return list(self._split_lines())

    def _split_lines(self) -> Iterator[tuple[np.ndarray, pa.Array]]:
        for first, block in self.blocks():
            ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
            lines = from_buffers(pa.large_string(), np.concatenate([[0], ends]), block)
            if not block.isascii():
                with read_errors(self.name):
                    block.decode()
            trimmed = pc.ascii_trim_whitespace(lines)
            filled = np.flatnonzero(pc.binary_length(trimmed).to_numpy())
            yield filled + first, trimmed if len(filled) == len(trimmed) else trimmed.take(filled)
