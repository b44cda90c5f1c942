-- Which terms set each group of documents apart from the rest, by log-likelihood (G²) and chi-square on the 2 × 2 table
-- of tokens. One row per group and term that occurs in it, the most typical first; `direction` is more or less.
--
--   FROM ml_keyness('posts', 'body', 'language');

-- A relation of a, b, c and d with both tests added.
CREATE MACRO _ml_key_tests(cells_tbl) AS TABLE
SELECT
    *,
    CASE WHEN a::DOUBLE * d > b::DOUBLE * c THEN 'more' WHEN a::DOUBLE * d < b::DOUBLE * c THEN 'less' END AS direction,
    2 * (a + b + c + d) * ml_mutual_information(a, b, c, d) AS log_likelihood,
    ml_pearson_1(a, b, c, d) AS chi_square
FROM query_table(cells_tbl);

CREATE MACRO _ml_keyness(documents_tbl, terms_tbl, counts_tbl, group_by) AS TABLE
WITH _ml_group_terms AS MATERIALIZED (
    SELECT grp, term_id, _ml_total(tf // 1::BIGINT) AS a
    FROM query_table(counts_tbl)
    INNER JOIN _ml_select(documents_tbl, 'document_id, ' || _ml_group_column(group_by) || ' AS grp') USING (document_id)
    GROUP BY grp, term_id
),

_ml_key_cells AS (
    SELECT
        grp,
        term_id,
        a,
        cast_to_type(sum(a) OVER (PARTITION BY term_id), a) - a AS b,
        sum(a) OVER (PARTITION BY grp) - a AS c,
        sum(a) OVER () - a - b - c AS d
    FROM _ml_group_terms
)

SELECT grp, term, a AS tf, b AS tf_elsewhere, direction, log_likelihood, chi_square
FROM _ml_key_tests('_ml_key_cells')
INNER JOIN query_table(terms_tbl) USING (term_id)
ORDER BY grp, CASE WHEN direction = 'more' THEN -log_likelihood ELSE log_likelihood END, term;

CREATE MACRO ml_keyness(tbl, body, "by", keep_case := FALSE, keep_contractions := FALSE) AS TABLE
WITH _ml_grouped_texts AS (
    FROM _ml_select(tbl, '{''key'': ' || _ml_group_column("by") || '} AS wrapped, ' || _ml_column(body) || ' AS txt')
),

_ml_keyed AS (FROM _ml_on_texts('_ml_keyness', ['_ml_counts', 'document'], '_ml_grouped_texts', 'wrapped', 'txt', keep_case, keep_contractions)),

_ml_result AS (SELECT * REPLACE (grp.key AS grp) FROM _ml_keyed)

FROM _ml_by('_ml_result', "by");
