-- Each row's k nearest others by cosine similarity, in a long (row, column, value) table.
-- `value` is the similarity and rank 1 the nearest. Rows that share no column are not neighbours.
--
--   FROM ml_neighbors('counts', 'document', 'term', 'tf', k := 2);
CREATE MACRO ml_neighbors(tbl, row_column, column_column, value_column, k := 10) AS TABLE
SELECT x, y, value, n::BIGINT AS rank
FROM _ml_matrix_call(
    'neighbors', { 'k': k, 'most_pairs': _ml_pair_limit(), 'threads': current_setting('threads') }, tbl, row_column, column_column, value_column
);
