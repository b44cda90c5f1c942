-- How many documents hold each term (df), how often it occurs in all (total), and idf = ln(N / df).
-- One row per term, the most widespread first. N counts empty documents too.
--
--   FROM ml_document_frequencies('posts', 'id', 'body');

CREATE MACRO _ml_document_frequencies(documents_tbl, terms_tbl, totals_tbl) AS TABLE
SELECT term, df, total, _ml_idf('plain', df, n) AS idf
FROM query_table(totals_tbl)
INNER JOIN query_table(terms_tbl) USING (term_id)
CROSS JOIN (SELECT count(*) AS n FROM query_table(documents_tbl))
ORDER BY df DESC, term;

CREATE MACRO ml_document_frequencies(tbl, id, body, keep_case := FALSE, keep_contractions := FALSE) AS TABLE
FROM _ml_on_texts('_ml_document_frequencies', ['_ml_totals'], tbl, id, body, keep_case, keep_contractions);
