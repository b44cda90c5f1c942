"""What mlsql tells the user besides results: notes through the `mlsql` logger, and progress on a terminal."""

import logging
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_QUIET_SECONDS = 1.0
_is_muted = ContextVar("muted", default=False)


def printable(text: str) -> str:
    """The text with control characters spelt out, so that a terminal shows them and does not obey them."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def note(text: str) -> None:
    """Say what was inferred or left out. With no logging set up, the line goes to standard error."""
    if not _is_muted.get():
        logging.getLogger("mlsql").warning("%s", printable(text))


@contextmanager
def muted() -> Iterator[None]:
    """Holds back notes on work that the user did not ask for by name."""
    token = _is_muted.set(True)
    try:
        yield
    finally:
        _is_muted.reset(token)


@contextmanager
def progress(name: str) -> Iterator[Callable[[int], None]]:
    """A function to call with each batch's row count; a long job shows the running total on a terminal."""
    started, total, shown = time.monotonic(), 0, False

    def advance(rows: int) -> None:
        nonlocal total, shown
        total += rows
        elapsed = time.monotonic() - started
        if elapsed > _QUIET_SECONDS and sys.stderr.isatty():
            print(f"\rReading {printable(name)}: {total:,} rows, {elapsed:.0f} s", end="", file=sys.stderr, flush=True)
            shown = True

    try:
        yield advance
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
