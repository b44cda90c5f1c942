"""Removes what Aozora Bunko adds to a work: header, ruby, notes and colophon."""

import re

_COLOPHON = re.compile(r"^底本[：:]", re.MULTILINE)
_LEGEND = re.compile(
    r"\A.{0,2000}?^-{20,}\s*^【テキスト中に現れる記号について】.*?^-{20,}\s*?$", re.MULTILINE | re.DOTALL
)
_TITLE = re.compile(r"\A(.{1,100}\n){1,6}?\s*\n")
_NOTE = re.compile(r"※?［＃[^［］]*(?:［[^［］]*］[^［］]*)*］")
_RUBY = re.compile(r"《[^《》\n]*》|｜")


def stripped(text: str) -> str | None:
    """The work alone, or None if this is not a file as Aozora Bunko publishes them."""
    if "底本" not in text and "【テキスト中" not in text:
        return None
    legend, colophon = _LEGEND.match(text), _COLOPHON.search(text)
    if not legend and not (colophon and ("青空文庫" in text[colophon.start() :] or "［＃" in text)):
        return None
    header = legend or _TITLE.match(text)
    work = text[header.end() if header else 0 : colophon.start() if colophon else None]
    return _RUBY.sub("", _NOTE.sub("", work))
