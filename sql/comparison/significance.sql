-- Tests on 2 × 2 tables, and the adjustment for making many of them.

-- The log of a table's probability given its margins, but for a term that they fix.
CREATE MACRO _ml_log_ways(a, b, c, d) AS -(lgamma(a + 1) + lgamma(b + 1) + lgamma(c + 1) + lgamma(d + 1));

-- Fisher's exact test, two-sided: the probability of the tables that are no likelier than this one.
CREATE MACRO _ml_fisher_p(a, b, c, d) AS least(1, list_sum(list_transform(
    list_filter(
        list_transform(
            range(-least(a, d)::BIGINT, least(b, c)::BIGINT + 1), lambda k: _ml_log_ways(a + k, b - k, c - k, d + k)
        ),
        lambda ways: ways <= _ml_log_ways(a, b, c, d) + 1e-7
    ),
    lambda ways: exp(ways - _ml_log_ways(a + b, c + d, a + c, b + d) - lgamma(a + b + c + d + 1))
)));

-- Below this expected count, the chi-square distribution is a poor guide.
CREATE MACRO _ml_least_expected() AS 5;

-- The count in cell a that gives these margins the odds ratio `odds`: a quadratic's root, in a form that holds at 1.
CREATE MACRO _ml_fitted_cell(a, b, c, d, odds) AS _ml_div(
    2 * odds * (a + b) * (a + c),
    d - a + odds * (2 * a + b + c)
    + _ml_sqrt((d - a + odds * (2 * a + b + c)) ^ 2 + 4 * (1 - odds) * odds * (a + b) * (a + c))
);

-- Pearson's chi-square of a table against one with the same margins whose cell a is `gap` less. NULL if that is sparse.
CREATE MACRO _ml_misfit(a, b, c, d, gap) AS CASE
    WHEN least(a - gap, b + gap, c + gap, d - gap) >= _ml_least_expected() - 1e-9
        THEN gap * gap * (1 / (a - gap) + 1 / (b + gap) + 1 / (c + gap) + 1 / (d - gap))
END;

-- Rows that have a p_value, with Benjamini and Hochberg's q_value added.
CREATE MACRO _ml_adjusted(tests_tbl) AS TABLE
SELECT * EXCLUDE (scaled), min(scaled) OVER (ORDER BY p_value DESC NULLS FIRST) AS q_value
FROM (SELECT *, p_value * count(p_value) OVER () / count(p_value) OVER (ORDER BY p_value) AS scaled FROM query_table(tests_tbl));
