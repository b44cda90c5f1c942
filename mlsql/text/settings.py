"""How a corpus is tokenised. A corpus stores these, so that later documents and queries are treated alike."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from mlsql.errors import InputError, one_of


def _span(option: str, value: Any) -> list[int]:
    """A length, or a shortest and a longest: 2, (1, 2) or "1-2"."""
    ends = (
        re.split(r"\s*(?:-|,|\.\.)\s*", value)
        if isinstance(value, str)
        else value
        if isinstance(value, Sequence)
        else [value]
    )
    if not (
        1 <= len(ends) <= 2 and all(str(end).isdigit() for end in ends) and 1 <= int(ends[0]) <= int(ends[-1]) <= 20
    ):
        raise InputError(f"{option} must be a length from 1 to 20, or a range such as 1-2, not {value!r}.")
    return [int(ends[0]), int(ends[-1])]


@dataclass
class TokenSettings:
    tokenizer: str | Callable[[str], Iterable[str]] = "auto"
    pattern: str | None = None
    keep_case: bool = False
    keep_contractions: bool = False
    lemmas: bool = False
    pos: Any = None
    ngrams: Any = 1
    char_ngrams: Any = None
    stop_words: Any = None
    stem: str | None = None

    def check(self) -> None:
        if isinstance(self.tokenizer, str):
            one_of("tokenizer", self.tokenizer, ["auto", "words", "japanese", "python"])
        if isinstance(self.pos, str):
            self.pos = [name.strip() for name in self.pos.split(",")]
        if self.pattern is not None:
            try:
                self.pattern = re.compile(self.pattern).pattern
            except re.error as error:
                raise InputError(f'The pattern "{self.pattern}" is not a regular expression: {error}.') from None
        self.ngrams = _span("ngrams", self.ngrams)
        self.char_ngrams = None if self.char_ngrams is None else _span("char_ngrams", self.char_ngrams)
        if self.char_ngrams and self.ngrams != [1, 1]:
            raise InputError("Choose either --ngrams or --char-ngrams.")
        if self.lemmas or self.pos:
            if self.pattern or self.tokenizer not in ("auto", "japanese"):
                raise InputError(
                    "--lemmas and --pos are for Japanese, split by the built-in tokenizer. "
                    "For other languages use --stem."
                )
            self.tokenizer = "japanese"
