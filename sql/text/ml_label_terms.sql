-- The k terms most typical of each label, by log-likelihood (G²) on the 2 × 2 table of instances with the label and
-- with the term. One row per label and rank. Terms are those of ml_tokens.
--
--   FROM ml_label_terms('movies', 'genres', 'plot', k := 5);

CREATE MACRO _ml_label_terms(instances_tbl, text_column, weight_column, k) AS TABLE
WITH _ml_labelled AS NOT MATERIALIZED (
    FROM _ml_select(
        instances_tbl, 'labels, ' || _ml_column(text_column) || '::VARCHAR AS txt, ' || _ml_weight_column(weight_column) || ' AS amount'
    )
),

_ml_uses AS MATERIALIZED (
    SELECT label, term, _ml_total(amount) AS a
    FROM (
        -- The NULL label counts a term over all instances, and the NULL term a label.
        SELECT unnest(list_append(labels, NULL)) AS label, term, amount
        FROM (
            SELECT labels, unnest(terms) AS term, amount
            FROM (SELECT labels, list_append(list_distinct(ml_tokens(txt)), NULL) AS terms, amount FROM _ml_labelled)
        )
    )
    GROUP BY label, term
),

_ml_use_cells AS (
    SELECT label, term, paired.a, with_term - a AS b, with_label - a AS c, greatest(n - with_term - with_label + a, 0) AS d
    FROM _ml_uses AS paired
    INNER JOIN (SELECT term, a AS with_term FROM _ml_uses WHERE label IS NULL) AS of_term USING (term)
    INNER JOIN (SELECT label, a AS with_label FROM _ml_uses WHERE term IS NULL) AS of_label USING (label)
    CROSS JOIN (SELECT max(a) AS n FROM _ml_uses) AS everything
)

SELECT
    label,
    row_number() OVER (PARTITION BY label ORDER BY log_likelihood DESC, term) AS rank,
    term,
    a AS instances,
    b AS instances_elsewhere,
    log_likelihood,
    chi_square
FROM _ml_key_tests('_ml_use_cells')
WHERE direction = 'more'
QUALIFY rank <= k
ORDER BY label, rank;

CREATE MACRO ml_label_terms(tbl, labels, body, k := 10, separator := NULL, weight := NULL) AS TABLE
WITH _ml_text_cells AS (
    FROM _ml_select(
        tbl, _ml_column(labels) || ' AS cell, ' || _ml_column(body) || ' AS words, ' || _ml_weight_column(weight) || ' AS amount'
    )
),

_ml_with_labels AS (FROM _ml_with_label_lists('_ml_text_cells', separator))

FROM _ml_label_terms('_ml_with_labels', 'words', 'amount', k);

CREATE MACRO _ml_with_label_lists(cells_tbl, separator) AS TABLE
SELECT *, _ml_clean_labels(pieces) AS labels FROM _ml_split_cells(cells_tbl, separator);
