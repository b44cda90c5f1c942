-- How often each term occurs in each document.
-- One row per document and term that occurs in it. Terms are those of ml_tokens.
--
--   FROM ml_term_frequencies('posts', 'id', 'body');

CREATE MACRO _ml_term_frequencies(documents_tbl, terms_tbl, counts_tbl) AS TABLE
SELECT document, term, tf // 1::BIGINT AS tf
FROM query_table(counts_tbl)
INNER JOIN (SELECT document_id, document FROM query_table(documents_tbl)) USING (document_id)
INNER JOIN query_table(terms_tbl) USING (term_id);

CREATE MACRO ml_term_frequencies(tbl, id, body, keep_case := FALSE, keep_contractions := FALSE) AS TABLE
FROM _ml_on_texts('_ml_term_frequencies', ['_ml_counts'], tbl, id, body, keep_case, keep_contractions);
