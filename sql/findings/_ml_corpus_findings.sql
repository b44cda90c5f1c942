-- What to know about a corpus before trusting its weights, in plain words.
-- One row per finding that applies: its number, a message, and what to do.
CREATE MACRO _ml_corpus_findings(documents_tbl, terms_tbl, counts_tbl) AS TABLE
WITH _ml_bags AS MATERIALIZED (
    SELECT document_id, document, tokens, fingerprint
    FROM (SELECT document_id, document FROM query_table(documents_tbl))
    LEFT JOIN (
        SELECT document_id, sum(tf) AS tokens, bit_xor(hash(term_id, tf)) AS fingerprint FROM query_table(counts_tbl) GROUP BY document_id
    ) USING (document_id)
),

-- Equal fingerprints pick the candidates, and their counts decide.
_ml_copies AS (
    SELECT count(*) - 1 AS spare, list_aggregate(min(_ml_shown(document), 3), 'string_agg', ' = ') AS copies
    FROM (
        SELECT document, list_sort(list([term_id, tf])) AS bag
        FROM query_table(counts_tbl)
        INNER JOIN (SELECT document_id, document FROM _ml_bags QUALIFY count(*) OVER (PARTITION BY fingerprint) > 1) USING (document_id)
        GROUP BY document
    )
    GROUP BY bag
    HAVING count(*) > 1
),

_ml_found AS (
    SELECT
        1 AS place, 'empty_documents' AS finding, count(*)::DOUBLE AS number,
        _ml_counted(count(*), 'document has', 'documents have') || ' no term: ' || _ml_examples(_ml_shown(document)) AS message,
        'They count in N and have no cosine to anything. Check their source, or filter them out.' AS advice
    FROM _ml_bags
    WHERE tokens IS NULL
    UNION ALL
    SELECT
        2, 'duplicate_documents', sum(spare),
        _ml_counted(sum(spare), 'document repeats', 'documents repeat') || ' the words of another: ' || _ml_examples(copies),
        'Copies lower the idf of their terms and cluster with each other. Keep one of each.'
    FROM _ml_copies
    UNION ALL
    SELECT
        3, 'uneven_lengths', max(tokens) / min(tokens),
        format('The longest document has {:,.0f} times the tokens of the shortest.', max(tokens) / min(tokens)),
        'Euclidean distance on raw weights would mostly measure length. Use cosine, or normalised weights.'
    FROM _ml_bags
    HAVING max(tokens) >= 5 * min(tokens)
)

SELECT * EXCLUDE (place) FROM _ml_found WHERE number > 0 ORDER BY place;
