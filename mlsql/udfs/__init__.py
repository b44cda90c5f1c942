"""The Arrow UDFs, and the matrix work behind them. DuckDB is given only module-level functions, which never dangle."""

from collections.abc import Callable
from typing import Any

_MATRIX_ARGUMENTS = ["VARCHAR", "VARCHAR", "INTEGER[]", "INTEGER[]", "DOUBLE[]", "VARCHAR[]", "VARCHAR[]"]


def _matrix(operation: Any, options: Any, rows: Any, columns: Any, values: Any, row_keys: Any, column_keys: Any) -> Any:
    from mlsql.udfs.matrix_calls import answer  # SciPy is imported on first use

    return answer(operation, options, rows, columns, values, row_keys, column_keys)


def _measure(key: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    from mlsql.udfs.own_measures import answer

    return answer(key, a, b, c, d)


_FUNCTIONS: dict[str, tuple[Callable[..., Any], list[str], str]] = {
    "_ml_udf_matrix": (_matrix, _MATRIX_ARGUMENTS, "STRUCT(i INTEGER, j INTEGER, value DOUBLE, n INTEGER)[]"),
    "_ml_udf_measure": (_measure, ["BIGINT", *["DOUBLE"] * 4], "DOUBLE"),
}


def register(connection: Any, name: str) -> None:
    """Register a UDF, unless another connection to the same database has done so."""
    function, parameters, returned = _FUNCTIONS[name]
    if not connection.execute(f"SELECT 1 FROM duckdb_functions() WHERE function_name = '{name}'").fetchall():
        types = [connection.sqltype(kind) for kind in parameters], connection.sqltype(returned)
        connection.create_function(name, function, *types, type="arrow", null_handling="special")
