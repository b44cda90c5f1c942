-- Each document's tokens and distinct terms (types), with the source's other columns.
-- One row per document, the empty ones too, in the source's order.
CREATE MACRO _ml_document_list(documents_tbl, terms_tbl, counts_tbl) AS TABLE
SELECT document, coalesce(sizes.tokens, 0) AS tokens, coalesce(sizes.types, 0) AS types, kept.* EXCLUDE (document, document_id)
FROM query_table(documents_tbl) AS kept
LEFT JOIN _ml_document_totals(counts_tbl) AS sizes USING (document_id)
ORDER BY document_id;
