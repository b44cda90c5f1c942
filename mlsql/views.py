"""Creates a dataset's SQL views from its methods."""

from mlsql import library
from mlsql.catalog import Catalog
from mlsql.dataset import ROWS_NOT_KEPT, Dataset
from mlsql.quoting import identifier, literal
from mlsql.result import Result


def create_views(catalog: Catalog, dataset: Dataset, words: set[str] | None = None) -> None:
    """Those that do not exist yet: all of them, or the ones among some words."""
    engine, refused, entry = catalog.engine, dataset.refused_views(), catalog.entry(dataset.name)
    refusal = Result(engine, f"SELECT 1 AS nothing WHERE error({literal(ROWS_NOT_KEPT)})", ROWS_NOT_KEPT)
    for name in [*dataset.view_names(), *refused]:
        if name in entry.views or (words is not None and name not in words):
            continue
        result, target = refusal if name in refused else dataset.view(name), f"{identifier(dataset.schema)}.{name}"
        engine.run(f"CREATE VIEW {target} AS {result.sql}")
        engine.run_as_is(f"COMMENT ON VIEW {target} IS {literal(library.prose(result.help))}")
        entry.views += (name,)
    catalog.put(entry)
