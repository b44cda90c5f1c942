-- The distance between every two rows of a long (row, column, value) table, the diagonal included.
-- euclidean, sqeuclidean, manhattan, maximum, canberra, binary and minkowski (with `p`) are as in R's dist;
-- cosine and correlation are 1 minus the similarity.
--
--   FROM ml_distances('counts', 'document', 'term', 'tf', distance := 'cosine');
CREATE MACRO ml_distances(tbl, row_column, column_column, value_column, distance := 'euclidean', p := 2) AS TABLE
SELECT x, y, value
FROM _ml_matrix_call(
    'distances', { 'distance': distance, 'p': p, 'most_pairs': _ml_pair_limit() }, tbl, row_column, column_column, value_column
);
