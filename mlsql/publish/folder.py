"""Publishes a folder of Parquet or CSV files. None is put in place until all are written."""

import json
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from mlsql.errors import InputError, listing
from mlsql.output.files import replacing, write_rows
from mlsql.publish.table import MAIN, Table, Written
from mlsql.quoting import literal

FORMATS = ("parquet", "csv")
_MANIFEST = ".published.json"  # the files that a refresh may replace or delete
_OWN_FILE = re.compile(rf"(ml_\w+/)?[\w%-]+\.({'|'.join(FORMATS)})")


def _file_name(table: Table, file_format: str) -> str:
    stem = re.sub(r"[^\w-]", lambda match: "%" + match[0].encode().hex("%").upper(), table.name)
    return f"{'' if table.schema == MAIN else table.schema + '/'}{stem}.{file_format}"


def _published_before(folder: Path) -> set[str]:
    manifest = folder / _MANIFEST
    try:
        names = json.loads(manifest.read_text("utf-8")) if manifest.exists() else []
        return {name for name in names if _OWN_FILE.fullmatch(name)}
    except (ValueError, TypeError):
        raise InputError(f"{manifest} is damaged. Empty the folder, or publish to another.") from None


def _record(folder: Path, names: set[str]) -> None:
    with replacing(folder / _MANIFEST) as draft:
        draft.write_text(json.dumps(sorted(names), indent=0), "utf-8")


def _write(table: Table, path: Path, file_format: str) -> int:
    rows = table.rows(ordered=True)
    write_rows(rows, path, file_format)
    dialect = "header = true, all_varchar = true, delim = ',', quote = '\"', escape = '\"', max_line_size = 67108864"
    options = f", {dialect}" if file_format == "csv" else ""
    return int(rows.engine.value(f"SELECT count(*) FROM read_{file_format}({literal(path)}{options})"))


def _replace_files(folder: Path, file_format: str, files: dict[str, Table]) -> list[Written]:
    before = _published_before(folder)
    if foreign := [name for name in files if name not in before and (folder / name).exists()]:
        raise InputError(
            f"{folder} holds {listing(foreign)}, which mlsql did not publish. Move them, or publish to another folder."
        )
    with tempfile.TemporaryDirectory(prefix=".mlsql-", dir=folder) as staging:
        drafts = {name: Path(staging, str(number)) for number, name in enumerate(files)}
        written = [
            Written(name, _write(table, drafts[name], file_format), len(table.columns)) for name, table in files.items()
        ]
        _record(folder, before | set(files))
        for name, draft in drafts.items():
            (folder / name).parent.mkdir(exist_ok=True)
            with replacing(folder / name) as last_step:
                draft.rename(last_step)
    for name in before - set(files):
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # other files are left in it
            (folder / name).parent.rmdir()
    _record(folder, set(files))
    return written


def publish(folder: Path, file_format: str, tables: list[Table]) -> list[Written]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return _replace_files(folder, file_format, {_file_name(table, file_format): table for table in tables})
    except OSError as error:
        raise InputError(f"Cannot publish to the folder {folder}: {error.strerror or error}.") from None
