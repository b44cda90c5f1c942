"""The measures that a user has added to one connection."""

import re
from collections.abc import Callable
from typing import Any

from mlsql import library, udfs
from mlsql.engine import Engine
from mlsql.errors import InputError, one_of
from mlsql.measures import Measure, names_by_kind
from mlsql.udfs import own_measures


class RegisteredMeasures:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.by_name: dict[str, Measure] = {}

    def add(self, name: str, function: Callable[..., Any], kind: str, maximum: float | None) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or f"ml_{name}" in library.macros():
            raise InputError(
                f'"{name}" cannot name a measure: use letters, digits and underscores, and no name that mlsql has.'
            )
        kind, is_symmetric = one_of("kind", kind, ["similarity", "distance"]), own_measures.is_symmetric(name, function)
        body = f"_ml_udf_measure({own_measures.remember(function)}, a::DOUBLE, b::DOUBLE, c::DOUBLE, d::DOUBLE)"
        self.engine.is_pristine = False
        with self.engine.running("") as connection:
            udfs.register(connection, "_ml_udf_measure")
            connection.execute(f"CREATE OR REPLACE TEMP MACRO ml_{name}(a, b, c, d) AS {body}")
        self.by_name[name] = Measure(name, kind, maximum=maximum, is_symmetric=is_symmetric)
        self.list_in_sql()

    def list_in_sql(self) -> None:
        if self.by_name:
            names = names_by_kind(list(self.by_name.values()))
            self.engine.run(f"CREATE OR REPLACE TEMP MACRO _ml_registered_measures(of_kind) AS {names}")
