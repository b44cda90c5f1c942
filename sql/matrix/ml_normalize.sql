-- Rescales a long (row, column, value) table. Absent cells count as zeros, and appear where they stop being zero.
-- `method` is sum, l2, max, minmax or zscore (with the sample standard deviation); `axis` is row, column or all.
--
--   FROM ml_normalize('counts', 'document', 'term', 'tf', method := 'sum', axis := 'row');
CREATE MACRO ml_normalize(tbl, row_column, column_column, value_column, method := 'l2', axis := 'row') AS TABLE
WITH _ml_scaled AS (
    FROM _ml_matrix_call('normalize', { 'method': method, 'axis': axis }, tbl, row_column, column_column, value_column)
)

FROM _ml_select('_ml_scaled', 'x AS ' || _ml_column(row_column) || ', col AS ' || _ml_column(column_column) || ', value');
