-- Every corpus statistic reads three relations:
--   documents (document_id, document, …)   all of them, the empty ones too
--   terms     (term_id, term)
--   counts    (document_id, term_id, tf)

-- A long text in parts that end between words. Threads can share those, and need not hold all its tokens at once.
CREATE MACRO _ml_passages(txt) AS
CASE WHEN strlen(txt) > 200000 THEN regexp_extract_all(txt, '(?s).{1,500}[^\s,.;|。]*') ELSE [txt] END;

-- Runs a statistic, an internal macro of (documents, terms, options…), on a user's table. Its first option names
-- the counts, or their totals by term.
-- Rows with the same id make one document.
CREATE MACRO _ml_on_texts(statistic, options, tbl, id_column, text_column, keep_case, keep_contractions) AS TABLE
WITH _ml_texts AS NOT MATERIALIZED (
    SELECT coalesce(document_id, error('A document''s id is NULL.')) AS document_id, txt
    FROM _ml_select(tbl, _ml_column(id_column) || ' AS document_id, ' || _ml_column(text_column) || '::VARCHAR AS txt')
),

-- Held, so that all threads share the work: one alone would scan a table of under 120,000 texts.
-- The list has a SELECT of its own, since unnest copies any text in its input row for every 2,048 rows that it gives.
_ml_parts AS MATERIALIZED (
    SELECT document_id, unnest(passages) AS passage FROM (SELECT document_id, _ml_passages(txt) AS passages FROM _ml_texts)
),

_ml_counts AS MATERIALIZED (
    SELECT document_id, term_id, count(*) AS tf
    FROM (SELECT document_id, unnest(ml_tokens(passage, keep_case, keep_contractions)) AS term_id FROM _ml_parts)
    GROUP BY document_id, term_id
),

_ml_documents AS MATERIALIZED (SELECT DISTINCT document_id, document_id AS document FROM _ml_parts),

_ml_terms AS (SELECT DISTINCT term_id, term_id AS term FROM _ml_counts),

_ml_totals AS (FROM _ml_term_totals('_ml_counts'))

FROM query(_ml_call_text(statistic, ['_ml_documents', '_ml_terms'] || options::VARCHAR[]));

CREATE MACRO _ml_term_totals(counts_tbl) AS TABLE
SELECT term_id, count(*) AS df, _ml_total(tf // 1::BIGINT) AS total FROM query_table(counts_tbl) GROUP BY term_id;

CREATE MACRO _ml_document_totals(counts_tbl) AS TABLE
SELECT document_id, _ml_total(tf // 1::BIGINT) AS tokens, count(*) AS types FROM query_table(counts_tbl) GROUP BY document_id;

-- The totals of the terms that a corpus's settings keep. A bound is a number of documents or a share of them.
CREATE MACRO _ml_kept_terms(documents_tbl, terms_tbl, totals_tbl, least_df, least_share, most_df, most_share, most_terms) AS TABLE
SELECT term_id, df, total
FROM query_table(totals_tbl)
INNER JOIN query_table(terms_tbl) USING (term_id)
CROSS JOIN (SELECT count(*) AS n FROM query_table(documents_tbl))
WHERE df BETWEEN coalesce(least_df, least_share * n, 0) AND coalesce(most_df, most_share * n, n)
ORDER BY total DESC, term
LIMIT most_terms;

-- Term totals from several files, added up.
CREATE MACRO _ml_merged_totals(partial_tbl) AS TABLE
SELECT term AS term_id, _ml_total(df) AS df, _ml_total(total) AS total FROM query_table(partial_tbl) GROUP BY term;
