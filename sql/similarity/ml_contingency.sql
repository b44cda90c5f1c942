-- The 2 × 2 table of every ordered pair of labels, the diagonal included.
-- a counts instances with both labels, b those with x only, c those with y only, and d those with neither; ab = a + b.
-- `min_cooccurrence` keeps pairs with at least that a; `top_k` keeps each label's closest others by `measure`.
--
--   FROM ml_contingency('movies', 'genres', min_cooccurrence := 1);

CREATE MACRO _ml_contingency(sets_tbl, names_tbl, pairs_tbl, measure, top_k, least_count) AS TABLE
SELECT grp, x, y, a, b, c, d, a + b + c + d AS n, a + b AS ab, a + c AS ac, a + d AS ad, b + c AS bc, b + d AS bd, c + d AS cd
FROM _ml_chosen_pairs(pairs_tbl, names_tbl, measure, top_k, least_count);

CREATE MACRO ml_contingency(
    tbl, labels, min_cooccurrence := NULL, top_k := NULL, measure := 'intersection', separator := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_labels(
    '_ml_contingency', ['_ml_pairs', measure, top_k::VARCHAR, min_cooccurrence::VARCHAR], tbl, labels, separator, weight, "by"
);
