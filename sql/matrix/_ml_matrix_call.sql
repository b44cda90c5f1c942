-- Hands a long (row, column, value) table to a matrix UDF, and names the rows that come back.
-- Rows and columns are numbered in the order of their keys. A NULL value is an absent cell whose row still counts.
-- Every UDF returns (i, j, value, n); `x`, `y` and `col` are the row keys at i and j, and the column key at j.
CREATE MACRO _ml_matrix_call(operation, options, tbl, row_column, column_column, value_column) AS TABLE
WITH _ml_matrix_cells AS MATERIALIZED (
    FROM _ml_select(
        tbl,
        _ml_column(row_column) || ' AS row_key, ' || _ml_column(column_column) || ' AS column_key, '
        || _ml_column(value_column, '1') || '::DOUBLE AS amount'
    )
    WHERE row_key IS NOT NULL OR amount IS NOT NULL
),

_ml_row_keys AS MATERIALIZED (
    SELECT row_key, (row_number() OVER (ORDER BY row_key) - 1)::INTEGER AS place FROM (SELECT DISTINCT row_key FROM _ml_matrix_cells)
),

_ml_column_keys AS MATERIALIZED (
    SELECT column_key, (row_number() OVER (ORDER BY column_key) - 1)::INTEGER AS place
    FROM (SELECT DISTINCT column_key FROM _ml_matrix_cells WHERE column_key IS NOT NULL OR amount IS NOT NULL)
),

_ml_packed AS (
    SELECT list(of_row.place) AS row_places, list(of_column.place) AS column_places, list(amount) AS amounts
    FROM _ml_matrix_cells AS cell
    INNER JOIN _ml_row_keys AS of_row ON cell.row_key IS NOT DISTINCT FROM of_row.row_key
    INNER JOIN _ml_column_keys AS of_column ON cell.column_key IS NOT DISTINCT FROM of_column.column_key
    WHERE amount IS NOT NULL
),

_ml_returned AS (
    SELECT unnest(
        _ml_udf_matrix(
            operation,
            to_json(options)::VARCHAR,
            row_places,
            column_places,
            amounts,
            (SELECT list(row_key::VARCHAR ORDER BY place) FROM _ml_row_keys),
            (SELECT list(column_key::VARCHAR ORDER BY place) FROM _ml_column_keys)
        ),
        recursive := TRUE
    )
    FROM _ml_packed
)

SELECT i, j, value, n, row_keys[i + 1] AS x, row_keys[j + 1] AS y, column_keys[j + 1] AS col
FROM _ml_returned,
    (SELECT list(row_key ORDER BY place) AS row_keys FROM _ml_row_keys),
    (SELECT list(column_key ORDER BY place) AS column_keys FROM _ml_column_keys);
