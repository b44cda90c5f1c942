"""The command that publishes a database for BI tools."""

from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Parameter

from mlsql.cli.options import Flags, Output, Resources
from mlsql.cli.printing import emit
from mlsql.database import connect
from mlsql.errors import InputError
from mlsql.publish import is_address


@Parameter(name="*", group="Publishing")
@dataclass(frozen=True, kw_only=True)
class Publishing(Flags):
    format: Annotated[Literal["parquet", "csv"] | None, Parameter(help="A folder's files; Parquet by default.")] = None
    raw: Annotated[bool | None, Parameter(help="Publish raw text and all the source's columns too.")] = None
    keep_columns: Annotated[str | None, Parameter(help="The source's columns to publish: A,B,C.")] = None
    skip: Annotated[str | None, Parameter(help="Tables to leave out: A,B,C.")] = None
    top_k: Annotated[int | None, Parameter(help="Keep each label's closest others in the pair tables.")] = None


def publish_command(
    db: Annotated[str, Parameter(help="The DuckDB file that holds the datasets.")],
    target: Annotated[str, Parameter(help="A .duckdb file, a postgresql:// URL, a folder or an .xlsx file.")],
    /,
    *,
    publishing: Publishing = Publishing(),
    resources: Resources = Resources(),
) -> None:
    """Publish the statistics for BI tools."""
    if is_address(db):
        raise InputError("The DuckDB file comes first, and the URL second: mlsql publish DB TARGET.")
    with connect(db, read_only=True, **resources.given()) as database:
        emit(database.publish(target, **publishing.given()), Output())
