"""Texts to terms. Arrow cuts the bytes at ASCII separators, and the SQL rule then sees only the distinct pieces."""

import itertools
import re
import string
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql.arrays import CodedLists, encode, from_buffers, offsets_of, text_buffers, to_numpy, whole
from mlsql.engine import Engine
from mlsql.errors import InputError, one_of
from mlsql.parallel import ordered_map
from mlsql.quoting import literal
from mlsql.text import japanese, ngrams
from mlsql.text.settings import TokenSettings

_ALREADY_A_WORD = "^[0-9a-zß-öø-ÿα-ρσ-ωа-џ]+$"  # small letters that the rule would leave as they are
_WORD_LISTS = pa.large_list(pa.large_string())
_WINDOW_BYTES = 2 << 20


def _pieces(offsets: np.ndarray, spaced: np.ndarray) -> CodedLists:
    """The runs of bytes between spaces, for each text."""
    is_kept = spaced != ord(" ")
    is_joined = np.zeros(len(spaced) + 1, bool)  # whether a byte continues the piece before it
    np.logical_and(is_kept[1:], is_kept[:-1], out=is_joined[1:-1])
    is_joined[offsets] = False
    starts, lasts = np.flatnonzero(is_kept > is_joined[:-1]), np.flatnonzero(is_kept > is_joined[1:])
    pieces = from_buffers(pa.large_string(), offsets_of(lasts - starts + 1), np.compress(is_kept, spaced))
    return CodedLists(np.searchsorted(starts, offsets), *encode(pieces))


def _pieces_by_window(offsets: np.ndarray, spaced: bytes, threads: int) -> CodedLists:
    """The same for huge texts, in a fraction of the memory."""
    edges = [0]
    while edges[-1] < len(spaced):
        edges.append(spaced.find(b" ", edges[-1] + _WINDOW_BYTES) + 1 or len(spaced))

    def within(window: tuple[int, int]) -> CodedLists:
        start, end = window
        return _pieces(offsets.clip(start, end) - start, np.frombuffer(spaced, np.uint8)[start:end])

    windows = list(ordered_map(within, itertools.pairwise(edges), threads))
    merged, names = encode(pa.concat_arrays([window.names for window in windows]))
    firsts = offsets_of(np.array([len(window.names) for window in windows]))
    codes = [merged[first:][window.codes] for first, window in zip(firsts, windows, strict=False)]
    return CodedLists(np.sum([window.offsets for window in windows], axis=0), np.concatenate(codes), names)


class Tokenizer:
    """Three steps. `cut` and `finish` may run on any thread; `spell` runs SQL, and so only on the engine's."""

    def __init__(self, engine: Engine, settings: TokenSettings) -> None:
        self.engine, self.settings, self._threads = engine, settings, engine.threads
        if settings.tokenizer == "python":
            raise InputError(
                "This corpus was split by a Python function, which is not stored. Pass it again as tokenizer=."
            )
        self.is_custom = callable(settings.tokenizer) or settings.pattern is not None
        self.made_bigrams = False
        kept = (string.ascii_letters + string.digits + "'" * settings.keep_contractions).encode()
        spaced = bytes(byte if byte in kept or byte > 127 else ord(" ") for byte in range(256))
        self._translation = spaced if settings.keep_case else spaced.lower()
        if settings.stem:
            import Stemmer

            one_of("stemming language", settings.stem, Stemmer.algorithms())
        self.prepare_stop_words()

    def prepare_stop_words(self) -> None:
        """Stop words pass through the same rule as the texts, so that they are spelt alike."""
        words = pa.array(self.settings.stop_words or [], pa.large_string())
        self._stop_words = self.spell(self.cut(words))[1].names if len(words) else None

    @cached_property
    def _split_one(self) -> Callable[[str], Iterable[str]]:
        settings = self.settings
        fold = (lambda text: text) if settings.keep_case else str.lower
        if callable(function := settings.tokenizer):
            return lambda text: (unicodedata.normalize("NFC", fold(token)) for token in function(text))
        pattern = re.compile(settings.pattern or "")
        return lambda text: (match[0] for match in pattern.finditer(unicodedata.normalize("NFC", fold(text))))

    def cut(self, texts: pa.Array) -> CodedLists:
        """Each text as pieces that no word runs across."""
        if self.is_custom:
            try:
                words = [list(self._split_one(text)) for text in texts.to_pylist()]
            except TypeError as error:
                raise InputError(f"The tokenizer must take a text and return a list of strings: {error}") from error
            return CodedLists.from_arrow(pa.array(words, _WORD_LISTS))
        offsets, data = text_buffers(texts)
        spaced = data.tobytes().translate(self._translation)
        if len(spaced) <= 2 * _WINDOW_BYTES:
            return _pieces(offsets, np.frombuffer(spaced, np.uint8))
        return _pieces_by_window(offsets, spaced, self._threads)

    def _by_rule(self, pieces: pa.Array, macro: str) -> pa.Array:
        options = f"{literal(self.settings.keep_case)}, {literal(self.settings.keep_contractions)}"
        with self.engine.scanning(pa.table({"place": np.arange(len(pieces)), "piece": pieces})) as name:
            found = self.engine.arrow(f"SELECT {macro}(piece, {options}) AS words FROM {name} ORDER BY place")
        return whole(found["words"]).cast(_WORD_LISTS)

    def _by_sudachi(self, pieces: pa.Array) -> pa.Array:
        words = CodedLists.from_arrow(
            pa.array(japanese.split(pieces.to_pylist(), self.settings.lemmas, self.settings.pos), _WORD_LISTS)
        )
        cleaned = ngrams.replaced(words, CodedLists.from_arrow(self._by_rule(words.names, "_ml_words")))
        return cleaned.to_arrow().cast(_WORD_LISTS)

    def spell(self, pieces: CodedLists) -> tuple[CodedLists, CodedLists]:
        """The pieces, and the words of each distinct one."""
        names = pieces.names
        is_filled = to_numpy(pc.binary_length(names)) > 0
        is_plain = ~is_filled | self.is_custom | to_numpy(pc.ascii_is_alnum(names))
        is_plain[~is_plain] = to_numpy(pc.match_substring_regex(names.filter(~is_plain), _ALREADY_A_WORD))
        is_japanese = np.zeros(len(names), bool)
        if self.settings.tokenizer == "japanese":
            is_japanese = is_filled if self.settings.pos else to_numpy(pc.match_substring_regex(names, japanese.SCRIPT))
        is_plain &= ~is_japanese
        is_other = ~is_plain & ~is_japanese
        parts = [pa.LargeListArray.from_arrays(offsets_of(is_filled[is_plain]), names.filter(is_plain & is_filled))]
        if is_japanese.any():
            parts.append(self._by_sudachi(names.filter(is_japanese)))
        if is_other.any():
            others = names.filter(is_other)
            parts.append(self._by_rule(others, "ml_tokens"))
            unspaced = self.engine.value("SELECT _ml_unspaced()")
            self.made_bigrams |= pc.any(pc.match_substring_regex(others, unspaced + "{3}")).as_py()
        places = np.empty(len(names), np.int64)
        places[np.concatenate([np.flatnonzero(mask) for mask in (is_plain, is_japanese, is_other)])] = np.arange(
            len(names)
        )
        words = pa.concat_arrays([part.cast(_WORD_LISTS) for part in parts]).take(places)
        return pieces, CodedLists.from_arrow(words)

    def finish(self, spelt: tuple[CodedLists, CodedLists]) -> CodedLists:
        """Terms: the words without stop words, stemmed, and joined into n-grams."""
        settings, (pieces, words) = self.settings, spelt
        if self._stop_words is not None:
            words = words.where(~to_numpy(pc.is_in(words.names, self._stop_words))[words.codes])
        if settings.stem:
            import Stemmer

            words = ngrams.renamed(
                words, pa.array(Stemmer.Stemmer(settings.stem, 0).stemWords(words.names.to_pylist()), pa.large_string())
            )
        tokens = ngrams.replaced(pieces, words)
        if settings.char_ngrams:
            return ngrams.ngrams(ngrams.characters(tokens), settings.char_ngrams[0], settings.char_ngrams[1], "")
        return (
            tokens if settings.ngrams == [1, 1] else ngrams.ngrams(tokens, settings.ngrams[0], settings.ngrams[1], " ")
        )

    def terms(self, text: str) -> list[str]:
        tokens = self.finish(self.spell(self.cut(pa.array([text], pa.large_string()))))
        return list(tokens.names.take(tokens.codes).to_pylist())
