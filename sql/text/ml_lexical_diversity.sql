-- How varied each document's vocabulary is.
-- One row per document. type_token_ratio = types / tokens, which falls as a text grows;
-- yules_k = 10,000 × (Σ tf² − tokens) / tokens², which does not, and is higher for a more repetitive text.
--
--   FROM ml_lexical_diversity('posts', 'id', 'body');

CREATE MACRO _ml_lexical_diversity(documents_tbl, terms_tbl, counts_tbl) AS TABLE
SELECT
    document,
    coalesce(sizes.tokens, 0) AS tokens,
    coalesce(sizes.types, 0) AS types,
    _ml_div(sizes.types, sizes.tokens) AS type_token_ratio,
    1e4 * _ml_div(squares - sizes.tokens, sizes.tokens ^ 2) AS yules_k
FROM (SELECT document_id, document FROM query_table(documents_tbl))
LEFT JOIN _ml_document_totals(counts_tbl) AS sizes USING (document_id)
LEFT JOIN (SELECT document_id, sum(tf::DOUBLE * tf) AS squares FROM query_table(counts_tbl) GROUP BY document_id) USING (document_id)
ORDER BY document;

CREATE MACRO ml_lexical_diversity(tbl, id, body, keep_case := FALSE, keep_contractions := FALSE) AS TABLE
FROM _ml_on_texts('_ml_lexical_diversity', ['_ml_counts'], tbl, id, body, keep_case, keep_contractions);
