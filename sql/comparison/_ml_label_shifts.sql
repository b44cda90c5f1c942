-- How each label's share differs between two datasets, a and b.
-- One row per label, the most significant first. difference = share_b - share_a. The test is Pearson's chi-square, or
-- Fisher's exact one where an expected count is under 5; q_value is p_value adjusted by Benjamini and Hochberg's method.

-- Each side has rows of (label, frequency), in which the NULL label stands for all instances.
CREATE MACRO _ml_side_frequencies(sets_tbl, names_tbl) AS TABLE
SELECT label, frequency FROM _ml_label_frequencies(sets_tbl, names_tbl)
UNION ALL
SELECT NULL, _ml_total(frequency) FROM query_table(sets_tbl);

CREATE MACRO _ml_both_frequencies(a_tbl, b_tbl) AS TABLE
SELECT
    label,
    coalesce(of_a.frequency, 0) AS frequency_a,
    coalesce(of_b.frequency, 0) AS frequency_b,
    max(of_a.frequency) OVER () AS instances_a,
    max(of_b.frequency) OVER () AS instances_b
FROM query_table(a_tbl) AS of_a
FULL JOIN query_table(b_tbl) AS of_b USING (label)
QUALIFY label IS NOT NULL;

CREATE MACRO _ml_label_shifts(a_tbl, b_tbl) AS TABLE
WITH _ml_shift_cells AS MATERIALIZED (
    SELECT
        *,
        frequency_a::DOUBLE AS a,
        greatest(instances_a - a, 0) AS b,
        frequency_b::DOUBLE AS c,
        greatest(instances_b - c, 0) AS d,
        _ml_div(least(a + b, c + d) * least(a + c, b + d), a + b + c + d) AS expected
    FROM _ml_both_frequencies(a_tbl, b_tbl)
),

_ml_shift_tests AS (
    SELECT
        label,
        frequency_a,
        frequency_b,
        _ml_div(a, instances_a) AS share_a,
        _ml_div(c, instances_b) AS share_b,
        share_b - share_a AS difference,
        CASE
            WHEN expected >= _ml_least_expected() THEN 'chi_square'
            -- Fractional weights have no exact test.
            WHEN expected > 0 THEN CASE WHEN a % 1 + b % 1 + c % 1 + d % 1 = 0 THEN 'fisher' ELSE 'chi_square' END
        END AS test,
        CASE test WHEN 'fisher' THEN _ml_fisher_p(a, b, c, d) WHEN 'chi_square' THEN ml_chi_square_p(a, b, c, d) END AS p_value
    FROM _ml_shift_cells
)

FROM _ml_adjusted('_ml_shift_tests')
ORDER BY p_value, abs(difference) DESC, label;
