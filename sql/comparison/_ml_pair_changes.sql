-- How the association of each pair of labels differs between two datasets, a and b.
-- One row per pair that occurs together in either and whose labels occur in both, the most significant first.
-- difference = value_b - value_a. p_value is Breslow and Day's test that the odds ratio is the same in both, and NULL
-- where an expected count is under 5; q_value is adjusted by Benjamini and Hochberg's method.

-- The pairs that occur, each once, in the order of their names: the two sides may number their labels differently.
CREATE MACRO _ml_side_pairs(sets_tbl, names_tbl, pairs_tbl) AS TABLE
SELECT grp, least(of_x.label, of_y.label) AS x, greatest(of_x.label, of_y.label) AS y, a
FROM query_table(pairs_tbl)
INNER JOIN query_table(names_tbl) AS of_x ON x_id = of_x.label_id
INNER JOIN query_table(names_tbl) AS of_y ON y_id = of_y.label_id
WHERE x_id < y_id;

CREATE MACRO _ml_pair_changes(labels_a_tbl, labels_b_tbl, pairs_a_tbl, pairs_b_tbl, measure) AS TABLE
WITH _ml_shared_labels AS MATERIALIZED (
    FROM _ml_both_frequencies(labels_a_tbl, labels_b_tbl) WHERE frequency_a > 0 AND frequency_b > 0
),

_ml_either AS (
    SELECT x, y, coalesce(of_a.a, 0) AS together_a, coalesce(of_b.a, 0) AS together_b
    FROM query_table(pairs_a_tbl) AS of_a
    FULL JOIN query_table(pairs_b_tbl) AS of_b USING (x, y)
),

_ml_two_tables AS MATERIALIZED (
    SELECT
        either.*,
        together_a::DOUBLE AS a1,
        greatest(of_x.frequency_a - a1, 0) AS b1,
        greatest(of_y.frequency_a - a1, 0) AS c1,
        greatest(of_x.instances_a - a1 - b1 - c1, 0) AS d1,
        together_b::DOUBLE AS a2,
        greatest(of_x.frequency_b - a2, 0) AS b2,
        greatest(of_y.frequency_b - a2, 0) AS c2,
        greatest(of_x.instances_b - a2 - b2 - c2, 0) AS d2,
        -- Mantel and Haenszel's common odds ratio.
        _ml_div(
            a1 * d1 / of_x.instances_a + a2 * d2 / of_x.instances_b, b1 * c1 / of_x.instances_a + b2 * c2 / of_x.instances_b
        ) AS odds
    FROM _ml_either AS either
    INNER JOIN _ml_shared_labels AS of_x ON x = of_x.label
    INNER JOIN _ml_shared_labels AS of_y ON y = of_y.label
),

_ml_fitted AS MATERIALIZED (
    SELECT *, a1 - _ml_fitted_cell(a1, b1, c1, d1, odds) AS gap1, a2 - _ml_fitted_cell(a2, b2, c2, d2, odds) AS gap2
    FROM query(
        'SELECT *, ml_' || measure || '(a1, b1, c1, d1) AS value_a, ml_' || measure || '(a2, b2, c2, d2) AS value_b '
        || 'FROM _ml_two_tables'
    )
),

_ml_pair_tests AS (
    SELECT x, y, together_a, together_b, value_a, value_b, value_b - value_a AS difference, _ml_erfc(deviate) AS p_value
    FROM (SELECT *, sqrt((_ml_misfit(a1, b1, c1, d1, gap1) + _ml_misfit(a2, b2, c2, d2, gap2)) / 2) AS deviate FROM _ml_fitted)
)

FROM _ml_adjusted('_ml_pair_tests')
ORDER BY p_value, abs(difference) DESC, x, y;
