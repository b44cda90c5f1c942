-- The texts that occur in both of two datasets, a and b.
-- One row per text, the most frequent first. has_conflict says that its rows do not all have the same labels, and
-- disputed_labels are those that only some of them have.

-- Each side is the rows of _ml_keyed_texts.
CREATE MACRO _ml_leakage(a_tbl, b_tbl) AS TABLE
WITH _ml_leaks_a AS MATERIALIZED (FROM query_table(a_tbl) WHERE text_key IN (SELECT text_key FROM query_table(b_tbl))),

_ml_leaked AS (
    SELECT text_key, txt, labels, instance_id AS id_a FROM _ml_leaks_a
    UNION ALL BY NAME
    SELECT text_key, txt, labels, instance_id AS id_b FROM query_table(b_tbl) WHERE text_key IN (SELECT text_key FROM _ml_leaks_a)
),

_ml_leaked_texts AS (
    SELECT
        min(txt) AS txt,
        list(DISTINCT labels) AS variants,
        list(id_a) FILTER (id_a IS NOT NULL) AS ids_a,
        list(id_b) FILTER (id_b IS NOT NULL) AS ids_b
    FROM _ml_leaked
    GROUP BY text_key
)

SELECT
    txt AS "text",
    len(ids_a) AS instances_a,
    len(ids_b) AS instances_b,
    len(variants) > 1 AS has_conflict,
    _ml_disputed(variants) AS disputed_labels,
    list_sort(ids_a) AS instance_ids_a,
    list_sort(ids_b) AS instance_ids_b
FROM _ml_leaked_texts
ORDER BY instances_a + instances_b DESC, txt;
