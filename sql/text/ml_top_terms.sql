-- Each document's k heaviest terms, ties broken by name. Terms that weigh nothing are left out.
-- One row per document and rank. The options are those of ml_tfidf.
--
--   FROM ml_top_terms('posts', 'id', 'body', k := 5);

CREATE MACRO _ml_top_terms(documents_tbl, terms_tbl, counts_tbl, k, scheme, sublinear, norm, least_total, most_total) AS TABLE
SELECT document, row_number() OVER (PARTITION BY document ORDER BY weight DESC, term) AS rank, term, tf, weight
FROM _ml_tfidf(documents_tbl, terms_tbl, counts_tbl, scheme, sublinear, norm, least_total, most_total)
WHERE weight > 0
QUALIFY rank <= k::INTEGER;

CREATE MACRO ml_top_terms(
    tbl, id, body, k := 10, scheme := 'plain', sublinear := FALSE, norm := NULL, min_total := NULL, max_total := NULL,
    keep_case := FALSE, keep_contractions := FALSE
) AS TABLE
FROM _ml_on_texts(
    '_ml_top_terms',
    ['_ml_counts', k::VARCHAR, scheme, sublinear::VARCHAR, norm, min_total::VARCHAR, max_total::VARCHAR],
    tbl, id, body, keep_case, keep_contractions
);
