-- How closely each pair of labels goes together, by any measure in ml_measures().
-- One row per ordered pair, the diagonal included. `min_cooccurrence` keeps pairs seen together that often;
-- `top_k` keeps each label's closest others, ties broken by name.
--
--   FROM ml_similarity('movies', 'genres', measure := 'dice', top_k := 3);

CREATE MACRO _ml_similarity(sets_tbl, names_tbl, pairs_tbl, measure, top_k, least_count) AS TABLE
WITH _ml_tables AS (FROM _ml_chosen_pairs(pairs_tbl, names_tbl, measure, top_k, least_count))

SELECT grp, x, y, value FROM _ml_measured('_ml_tables', measure);

CREATE MACRO ml_similarity(
    tbl, labels, measure := 'jaccard', min_cooccurrence := NULL, top_k := NULL, separator := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_labels(
    '_ml_similarity', ['_ml_pairs', measure, top_k::VARCHAR, min_cooccurrence::VARCHAR], tbl, labels, separator, weight, "by"
);

-- The common measures of how closely two labels go together, side by side.
-- One row per ordered pair of labels, the diagonal included.
CREATE MACRO _ml_common_measures(sets_tbl, names_tbl, pairs_tbl, measure, top_k, least_count) AS TABLE
SELECT
    grp, x, y, a, b, c, d,
    ml_jaccard(a, b, c, d) AS jaccard,
    ml_dice(a, b, c, d) AS dice,
    ml_cosine(a, b, c, d) AS cosine,
    ml_simpson(a, b, c, d) AS overlap,
    ml_confidence(a, b, c, d) AS confidence,
    ml_forbes_1(a, b, c, d) AS lift,
    ml_gilbert_wells(a, b, c, d) AS pmi,
    ml_npmi(a, b, c, d) AS npmi,
    ml_phi(a, b, c, d) AS phi,
    ml_yule_q(a, b, c, d) AS yule_q,
    ml_sokal_michener(a, b, c, d) AS simple_matching,
    ml_hamming(a, b, c, d) AS hamming
FROM _ml_chosen_pairs(pairs_tbl, names_tbl, measure, top_k, least_count);
