-- How good the k highest scores of each instance are.
-- One row per k. top_k_accuracy is the share of instances with a true label among them, ties going to the later label as in
-- scikit-learn; the other metrics average over the orders of tied labels. psp is propensity-scored precision (Jain et al. 2016,
-- A = 0.55, B = 1.5) as a share of the best possible.
--
--   FROM ml_top_k('runs', 'actual', ['p_cat', 'p_dog', 'p_eel'], k := [1, 2]);

-- The share of a label's possible places that lie in the first k.
CREATE MACRO _ml_within(spot, depth) AS
CASE WHEN spot.listed THEN (least(spot.through, depth) - least(spot.above, depth)) / (spot.through - spot.above) ELSE 0 END;

CREATE MACRO _ml_gain(after_place, last_place) AS
coalesce(list_sum(list_transform(range(after_place + 1, last_place + 1), lambda position: 1 / log2(position + 1))), 0);

CREATE MACRO _ml_top_k(rankings_tbl, names_tbl, training_tbl, depths, slope, shift) AS TABLE
WITH _ml_rarities AS (
    SELECT list(
        1 + greatest(_ml_ln((SELECT max(instances) FROM query_table(training_tbl))) - 1, 0)
        * pow((shift::DOUBLE + 1) / (coalesce(frequency, 0) + shift::DOUBLE), slope::DOUBLE) ORDER BY label_id
    ) AS rarities
    FROM query_table(names_tbl)
    LEFT JOIN query_table(training_tbl) USING (label)
),

_ml_depths AS (
    SELECT grp, amount, spots, worths, unnest(list_distinct(depths::INTEGER[])) AS k
    FROM (
        SELECT *, list_transform(spots, lambda spot: rarities[spot.id]) AS worths
        FROM _ml_true_places(
            _ml_require(rankings_tbl, list_min(depths::INTEGER[]) >= 1, 'k must be 1 or more.'), names_tbl
        ), _ml_rarities
    )
),

_ml_found AS (
    SELECT
        *,
        list_transform(spots, lambda spot: _ml_within(spot, k)) AS shares,
        coalesce(list_sum(shares), 0) AS hits,
        len(list_filter(spots, lambda spot: spot.listed AND spot.above + spot.tied_later < k)) > 0 AS has_hit,
        list_sum(list_transform(
            list_filter(spots, lambda spot: spot.listed),
            lambda spot: _ml_gain(spot.above, least(spot.through, k)) / (spot.through - spot.above)
        )) AS gain
    FROM _ml_depths
)

SELECT
    grp,
    k,
    _ml_mean(has_hit, amount) AS top_k_accuracy,
    _ml_mean(hits / k, amount) AS "precision",
    _ml_mean(coalesce(_ml_div(hits, len(spots)), 0), amount) AS recall,
    _ml_mean(coalesce(_ml_div(gain, _ml_gain(0, least(len(spots), k))), 0), amount) AS ndcg,
    _ml_div(sum(amount * list_dot_product(shares, worths)), sum(amount * list_sum(list_reverse_sort(worths)[:k]))) AS psp
FROM _ml_found
GROUP BY grp, k
ORDER BY grp, k;

CREATE MACRO ml_top_k(
    tbl, actual, scores, k := [1, 3, 5], separator := NULL, multilabel := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_predictions(
    '_ml_top_k', ['_ml_rankings', '_ml_names', '_ml_training', '[' || trim(k::VARCHAR, '[]') || ']', '0.55', '1.5'],
    tbl, actual, NULL, separator, multilabel, weight, "by", score_columns := scores
);
