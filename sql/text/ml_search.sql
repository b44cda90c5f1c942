-- The k documents that best match some words. A score is the sum of the words' weights in the document, by BM25 unless
-- another scheme of ml_tfidf is named. One row per document, the best first.
--
--   FROM ml_search('posts', 'id', 'body', 'lentil soup');

CREATE MACRO _ml_search(documents_tbl, terms_tbl, counts_tbl, wanted_tbl, k, scheme) AS TABLE
SELECT row_number() OVER (ORDER BY score DESC, document) AS rank, *
FROM (
    SELECT document, sum(weight ORDER BY term) AS score, list(term ORDER BY term) AS matched
    FROM _ml_tfidf(documents_tbl, terms_tbl, counts_tbl, scheme, FALSE, NULL, NULL, NULL)
    SEMI JOIN query_table(wanted_tbl) USING (term)
    GROUP BY document
    ORDER BY score DESC, document
    LIMIT k::INTEGER
)
ORDER BY rank;

CREATE MACRO ml_search(tbl, id, body, words, k := 10, scheme := 'bm25', keep_case := FALSE, keep_contractions := FALSE) AS TABLE
WITH _ml_wanted AS (SELECT unnest(ml_tokens(words, keep_case, keep_contractions)) AS term)

FROM _ml_on_texts('_ml_search', ['_ml_counts', '_ml_wanted', k::VARCHAR, scheme], tbl, id, body, keep_case, keep_contractions);
