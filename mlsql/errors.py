"""The package's exceptions, and the wording that its messages share."""

import difflib
from collections.abc import Iterable


class Error(Exception):
    """Base class of every error that mlsql raises."""


class InputError(Error, ValueError):
    """A source or an option cannot be used as given."""


class LimitError(InputError):
    """A request is past one of the stated limits."""


class DatabaseError(Error):
    """DuckDB refused a statement or a file."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quoted names for a message, cut short when there are many."""
    quoted = [f'"{str(name)[:60]}"' for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them all."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    if nearest:
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    return f"Choose from {listing(by_folded.values(), 20)}." if by_folded else "There are none."


def one_of(what: str, value: str, known: Iterable[str]) -> str:
    """The value, once it is seen to be a known one."""
    names = list(known)
    if value not in names:
        raise InputError(f'Unknown {what} "{value}". {suggestion(str(value), names)}')
    return value


def counted(number: float, noun: str, plural: str | None = None) -> str:
    """A number with its noun: 1 row, 2,000 rows."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
