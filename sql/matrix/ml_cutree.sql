-- Clusters the rows as ml_hclust does, and cuts the tree into exactly `k` clusters, or at a `height`.
-- One row per item. Clusters are numbered from 1 in the order of their first members.
--
--   FROM ml_cutree('counts', 'document', 'term', 'tf', k := 2);
CREATE MACRO ml_cutree(
    tbl, row_column, column_column, value_column, k := NULL, height := NULL, distance := 'euclidean', linkage := 'ward.D2', p := 2
) AS TABLE
SELECT x AS item, n::BIGINT AS cluster
FROM _ml_matrix_call(
    'cutree', { 'k': k, 'height': height, 'distance': distance, 'linkage': linkage, 'p': p }, tbl, row_column, column_column, value_column
);
