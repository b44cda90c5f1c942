-- The size of a corpus: its documents, its distinct terms and its tokens.
-- One row.
--
--   FROM ml_corpus_summary('posts', 'id', 'body');

CREATE MACRO _ml_corpus_summary(documents_tbl, terms_tbl, totals_tbl) AS TABLE
SELECT (SELECT count(*) FROM query_table(documents_tbl)) AS documents, count(*) AS terms, _ml_total(total) AS tokens
FROM query_table(totals_tbl);

CREATE MACRO ml_corpus_summary(tbl, id, body, keep_case := FALSE, keep_contractions := FALSE) AS TABLE
FROM _ml_on_texts('_ml_corpus_summary', ['_ml_totals'], tbl, id, body, keep_case, keep_contractions);
