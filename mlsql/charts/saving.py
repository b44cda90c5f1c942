"""Saves a chart as SVG or PNG, and gives pages the script that draws charts with no network."""

import html
import json
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

import altair as alt
import vl_convert

from mlsql.charts.style import FONT
from mlsql.messages import note

_VEGA_LITE = ".".join(alt.SCHEMA_VERSION.lstrip("v").split(".")[:2])
_GLOBALS = "window.vegaEmbed = vegaEmbed;"
_NEVER_A_GLYPH = "\U0010fffd"


def specification(chart: Any) -> str:
    return json.dumps(chart.to_dict(validate=False), ensure_ascii=False, separators=(",", ":"), default=str)


@cache
def vega_script() -> str:
    """Vega, Vega-Lite and vegaEmbed, safe to put inside a script element."""
    return (
        str(vl_convert.javascript_bundle(_GLOBALS, _VEGA_LITE))
        .replace("</script", "<\\/script")
        .replace("<!--", "<\\x21--")
    )


def _drawn(character: str) -> bytes:
    text = f'<text y="20" font-size="20" font-family="{FONT}">{html.escape(character)}</text>'
    return bytes(vl_convert.svg_to_png(f'<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30">{text}</svg>'))


def missing_scripts(text: str) -> dict[str, str]:
    """A character of each script in the text that no installed font can draw."""
    samples = {
        unicodedata.name(character, "?").split()[0]: character
        for character in sorted(set(text))
        if character.isalpha() and ord(character) > 0x24F
    }
    return {script: character for script, character in samples.items() if _drawn(character) == _drawn(_NEVER_A_GLYPH)}


def save_picture(chart: Any, path: Path) -> None:
    text = specification(chart)
    if path.suffix.lower() == ".svg":
        path.write_text(vl_convert.vegalite_to_svg(text, vl_version=_VEGA_LITE, allowed_base_urls=[]), "utf-8")
        return
    for script, character in missing_scripts(text).items():
        is_cjk = script in ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "KATAKANA-HIRAGANA", "IDEOGRAPHIC")
        font, package = (
            ("Noto Sans CJK", "fonts-noto-cjk") if is_cjk else (f"Noto Sans {script.title()}", "fonts-noto-core")
        )
        note(
            f"No installed font has {character}, so the PNG shows boxes. Install {font} (on Debian, {package}), "
            "or save as .html."
        )
    path.write_bytes(vl_convert.vegalite_to_png(text, vl_version=_VEGA_LITE, scale=2, allowed_base_urls=[]))
