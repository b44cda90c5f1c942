-- Hierarchical clustering of the rows of a long (row, column, value) table.
-- One row per merge. As in R, a negative child is an item, counted from 1 in name order, and a positive one an earlier
-- step. `linkage` is ward.D, ward.D2, single, complete, average, mcquitty, median or centroid. `distance` is one of
-- ml_distances', or 'precomputed' for a table of (x, y, distance).
--
--   FROM ml_hclust('counts', 'document', 'term', 'tf', distance := 'euclidean', linkage := 'ward.D2');
CREATE MACRO ml_hclust(tbl, row_column, column_column, value_column, distance := 'euclidean', linkage := 'ward.D2', p := 2) AS TABLE
SELECT row_number() OVER () AS step, i::BIGINT AS left_child, j::BIGINT AS right_child, value AS height, n::BIGINT AS size
FROM _ml_matrix_call('hclust', { 'distance': distance, 'linkage': linkage, 'p': p }, tbl, row_column, column_column, value_column);
