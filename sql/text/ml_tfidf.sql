-- The weight of each term in each document. One row per document and term that occurs in it.
-- With N documents, the empty ones too, and len the document's tokens, `scheme` is one of:
--   plain     tf × ln(N / df)
--   plus_one  tf × (ln(N / df) + 1)
--   count     tf
--   relative  tf / len
--   sklearn   tf × (ln((1 + N) / (1 + df)) + 1), then L2-normalised
--   tidytext  tf / len × ln(N / df)
--   quanteda  tf × log10(N / df)
--   bm25      2.2 tf / (tf + 1.2 × (0.25 + 0.75 len / mean len)) × ln(1 + (N − df + 0.5) / (df + 0.5))
-- `sublinear` puts 1 + ln(tf) for tf. `norm` is l1, l2 or none. `min_total` and `max_total` hide terms by their total
-- frequency, and change no weight.
--
--   FROM ml_tfidf('posts', 'id', 'body', scheme := 'plus_one');

CREATE MACRO _ml_schemes() AS ['plain', 'plus_one', 'count', 'relative', 'sklearn', 'tidytext', 'quanteda', 'bm25'];

CREATE MACRO _ml_idf(scheme, df, n) AS CASE
    WHEN scheme = 'plain' OR scheme = 'tidytext' THEN ln(n / df)
    WHEN scheme = 'plus_one' THEN ln(n / df) + 1
    WHEN scheme = 'sklearn' THEN ln((1 + n) / (1 + df)) + 1
    WHEN scheme = 'quanteda' THEN log10(n / df)
    WHEN scheme = 'bm25' THEN ln(1 + (n - df + 0.5) / (df + 0.5))
    ELSE 1
END;

CREATE MACRO _ml_tf_factor(scheme, tf, tokens, mean_tokens) AS CASE
    WHEN scheme = 'relative' OR scheme = 'tidytext' THEN tf / tokens
    WHEN scheme = 'bm25' THEN 2.2 * tf / (tf + 1.2 * (0.25 + 0.75 * tokens / mean_tokens))
    ELSE tf
END;

CREATE MACRO _ml_raw_weights(documents_tbl, terms_tbl, counts_tbl, scheme, sublinear) AS TABLE
WITH _ml_size AS (SELECT count(*) AS n FROM query_table(documents_tbl)),

_ml_term_weights AS (
    SELECT term_id, term, df, total, _ml_idf(scheme, df, n) AS idf
    FROM _ml_term_totals(counts_tbl)
    INNER JOIN query_table(terms_tbl) USING (term_id)
    CROSS JOIN _ml_size
),

_ml_lengths AS (
    SELECT document_id, tokens, sum(tokens) OVER () / n AS mean_tokens FROM _ml_document_totals(counts_tbl), _ml_size
),

_ml_with_lengths AS (FROM query_table(counts_tbl) INNER JOIN _ml_lengths USING (document_id)),

_ml_without_lengths AS (SELECT *, NULL::DOUBLE AS tokens, NULL::DOUBLE AS mean_tokens FROM query_table(counts_tbl))

SELECT
    document_id,
    term,
    tf // 1::BIGINT AS tf,
    df,
    total,
    idf,
    _ml_tf_factor(scheme, CASE WHEN sublinear::BOOLEAN THEN 1 + ln(tf) ELSE tf END, tokens, mean_tokens) * idf AS weight
FROM query_table(CASE
    WHEN list_contains(['relative', 'tidytext', 'bm25'], _ml_one_of('scheme', scheme, _ml_schemes())) THEN '_ml_with_lengths'
    ELSE '_ml_without_lengths'
END)
INNER JOIN _ml_term_weights USING (term_id);

CREATE MACRO _ml_tfidf(documents_tbl, terms_tbl, counts_tbl, scheme, sublinear, norm, least_total, most_total) AS TABLE
WITH _ml_none AS NOT MATERIALIZED (FROM _ml_raw_weights(documents_tbl, terms_tbl, counts_tbl, scheme, sublinear)),

_ml_norms AS (SELECT document_id, sum(abs(weight)) AS l1, sqrt(sum(weight * weight)) AS l2 FROM _ml_none GROUP BY document_id),

_ml_l1 AS (SELECT * REPLACE (_ml_div(weight, l1) AS weight) FROM _ml_none INNER JOIN _ml_norms USING (document_id)),

_ml_l2 AS (SELECT * REPLACE (_ml_div(weight, l2) AS weight) FROM _ml_none INNER JOIN _ml_norms USING (document_id))

SELECT document, term, tf, df, idf, weight
FROM query_table(
    '_ml_' || _ml_one_of('norm', coalesce(lower(norm), CASE WHEN scheme = 'sklearn' THEN 'l2' ELSE 'none' END), ['l1', 'l2', 'none'])
)
INNER JOIN (SELECT document_id, document FROM query_table(documents_tbl)) USING (document_id)
WHERE (least_total IS NULL OR total >= least_total::DOUBLE) AND (most_total IS NULL OR total <= most_total::DOUBLE);

CREATE MACRO ml_tfidf(
    tbl, id, body, scheme := 'plain', sublinear := FALSE, norm := NULL, min_total := NULL, max_total := NULL,
    keep_case := FALSE, keep_contractions := FALSE
) AS TABLE
FROM _ml_on_texts(
    '_ml_tfidf', ['_ml_counts', scheme, sublinear::VARCHAR, norm, min_total::VARCHAR, max_total::VARCHAR], tbl, id, body, keep_case, keep_contractions
);
