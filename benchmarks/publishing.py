"""A dashboard's queries on a published file, and rows on their way to PostgreSQL."""

import atexit
from contextlib import ExitStack
from functools import partial

from benchmarks import postgres
from benchmarks.harness import Case, Job
from benchmarks.inputs import DATA, tags_file

_tags = partial(tags_file, 10_000_000, 100, 2.5, 1.0)
_PUBLISHED = DATA / "published.duckdb"
_DASHBOARD = {
    "summary": "FROM ml_tags.summary",
    "top labelsets": "SELECT labelset, frequency FROM ml_tags.labelsets ORDER BY frequency DESC LIMIT 20",
    "label statistics": "FROM ml_tags.label_stats",
    "heat map": "SELECT x, y, jaccard FROM ml_tags.similarity",
}


def _publish_tags() -> None:
    import mlsql

    with mlsql.connect() as database:
        database.load_labels(_tags(), "tags", name="tags")
        database.publish(_PUBLISHED)


dashboard = Case(
    "dashboard", "a dashboard on 10 million published instances, against loading them", inputs=_publish_tags
)


@dashboard.add("mlsql, open the file and run all four queries")
def all_queries(names: tuple[str, ...] = tuple(_DASHBOARD)) -> Job:
    import duckdb

    def job() -> list[int]:
        with duckdb.connect(_PUBLISHED, read_only=True) as connection:
            return [len(connection.execute(_DASHBOARD[name]).fetchall()) for name in names]

    return job


for query in _DASHBOARD:
    dashboard.add(f"mlsql, open the file and run {query}", compared=False)(partial(all_queries, (query,)))


@dashboard.add("loading", 10, compared=False)
def loading() -> Job:
    import mlsql

    return lambda: mlsql.load_labels(_tags(), "tags").name


@dashboard.add("loading and publishing", compared=False)
def loading_and_publishing() -> Job:
    return _publish_tags


_rows = partial(tags_file, 400_000, 5000, 2.55, 0.5)
upload = Case("postgres", "a million rows of (instance_id, label) into PostgreSQL", inputs=_rows)
_TOTALS = "SELECT count(*), sum(instance_id)::BIGINT, count(DISTINCT label) FROM {}"


def _saved_rows_and_server():
    """A database whose one saved result has the million rows, and an engine on a server that lives until exit."""
    import sqlalchemy

    import mlsql

    stack, database = ExitStack(), mlsql.connect()
    atexit.register(stack.close)
    url = stack.enter_context(postgres.server()) + "/postgres"
    database.load_labels(_rows(), "tags", name="tags").instance_labels().head(1_000_000).save("pairs")
    database.drop("tags")
    return database, url, sqlalchemy.create_engine(url.replace("postgresql", "postgresql+psycopg2", 1))


def _totals(engine, table: str) -> list[int]:
    with engine.connect() as connection:
        return list(connection.exec_driver_sql(_TOTALS.format(table)).one())


@upload.add("mlsql, a first publish")
def first_publish(keep_table: bool = False) -> Job:
    database, url, engine = _saved_rows_and_server()

    def totals() -> list[int]:
        answer = _totals(engine, "mlsql.pairs")
        if not keep_table:
            with engine.begin() as connection:
                connection.exec_driver_sql("DROP SCHEMA mlsql CASCADE")
        return answer

    if keep_table:
        database.publish(url)
    return lambda: database.publish(url) and totals


upload.add("mlsql, a refresh")(partial(first_publish, keep_table=True))


@upload.add("DataFrame.to_sql", 5)
def with_pandas() -> Job:
    database, _, engine = _saved_rows_and_server()
    frame = database.sql("FROM pairs").df()

    def job() -> Job:
        frame.to_sql("pairs", engine, if_exists="replace", index=False)
        return partial(_totals, engine, "pairs")

    return job
