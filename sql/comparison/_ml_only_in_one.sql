-- The labels and labelsets that only one of two datasets has.
-- One row for each, labels first and then the most frequent. frequency and share are in the dataset named by only_in.

-- Datasets may order their labels differently, so a labelset is known by its sorted names.
CREATE MACRO _ml_only_in_one(sets_a_tbl, sets_b_tbl, name_a, name_b) AS TABLE
WITH _ml_sided AS MATERIALIZED (
    SELECT name_a AS only_in, list_sort(labels) AS labels, frequency, share FROM query_table(sets_a_tbl)
    UNION ALL
    SELECT name_b, list_sort(labels), frequency, share FROM query_table(sets_b_tbl)
),

_ml_items AS (
    SELECT 'label' AS kind, [label] AS labels, only_in, frequency, share
    FROM (SELECT unnest(labels) AS label, only_in, frequency, share FROM _ml_sided)
    UNION ALL
    SELECT 'labelset', labels, only_in, frequency, share FROM _ml_sided
)

SELECT kind, _ml_joined(labels) AS item, only_in, frequency, share
FROM (
    SELECT kind, labels, min(only_in) AS only_in, _ml_total(frequency) AS frequency, sum(share) AS share
    FROM _ml_items
    GROUP BY kind, labels
    HAVING min(only_in) = max(only_in)
)
ORDER BY kind, frequency DESC, item;
