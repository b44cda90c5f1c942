"""Splits Japanese into words with SudachiPy."""

import re
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mlsql.arrays import to_numpy
from mlsql.errors import InputError, one_of

SCRIPT = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_PARTS_OF_SPEECH = {
    "noun": "名詞", "pronoun": "代名詞", "verb": "動詞", "adjective": "形容詞", "adjectival_noun": "形状詞",
    "adverb": "副詞", "adnominal": "連体詞", "conjunction": "接続詞", "interjection": "感動詞", "particle": "助詞",
    "auxiliary": "助動詞", "prefix": "接頭辞", "suffix": "接尾辞", "symbol": "記号",
}  # fmt: skip
# Sudachi takes at most 49,149 bytes a call, so a long text is cut after a sentence, or else a clause.
_CHUNK = re.compile(r".{1,3000}\Z|.{1,3000}[。！？]|.{1,3000}[、\s]|.{1,3000}", re.DOTALL)


def is_japanese(texts: pa.Array) -> bool:
    """Whether at least one text in a hundred is written with kana. A stray ツ does not count."""
    starts = pc.utf8_slice_codeunits(texts, 0, 2000)
    starts = starts.filter(pc.match_substring_regex(starts, r"[ぁ-ヺ]"))
    kana = to_numpy(pc.count_substring_regex(starts, r"[ぁ-ヺ]"))
    return bool(((kana >= 2) & (kana >= 0.1 * to_numpy(pc.utf8_length(starts)))).sum() >= max(1, len(texts) / 100))


@cache
def _dictionary() -> Any:
    try:
        import sudachipy

        return sudachipy.Dictionary()
    except ImportError:
        raise InputError(
            "This text is Japanese, and splitting it into words needs mlsql's extra `ja`: "
            "pip install SudachiPy SudachiDict-core. For pairs of characters instead, pass --tokenizer words."
        ) from None


def split(texts: list[str], lemmas: bool, pos: list[str] | None) -> list[list[str]]:
    dictionary, known = _dictionary(), [*_PARTS_OF_SPEECH, *_PARTS_OF_SPEECH.values()]
    wanted = {_PARTS_OF_SPEECH.get(one_of("part of speech", name, known), name) for name in pos or []}
    is_wanted = dictionary.pos_matcher(lambda tags: not wanted or tags[0] in wanted)
    tokenize = dictionary.tokenizer().tokenize
    return [
        [
            word.dictionary_form() if lemmas else word.surface()
            for chunk in _CHUNK.findall(text)
            for word in tokenize(chunk)
            if is_wanted(word)
        ]
        for text in texts
    ]
