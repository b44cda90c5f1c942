-- The labels and labelsets that only one of two datasets has.
-- One row for each, labels first and then the most frequent. frequency and share are in the dataset named by only_in.

-- Datasets may order their labels differently, so a labelset is known by its sorted names.
CREATE MACRO _ml_side_sets(sets_tbl, names_tbl) AS TABLE
SELECT CASE WHEN is_sorted THEN labels ELSE list_sort(labels) END AS labels, frequency
FROM (
    SELECT _ml_named(label_ids, all_labels) AS labels, frequency, is_sorted
    FROM query_table(sets_tbl), (SELECT all_labels, all_labels = list_sort(all_labels) AS is_sorted FROM _ml_name_list(names_tbl))
);

CREATE MACRO _ml_only_in_one(sets_a_tbl, sets_b_tbl, name_a, name_b) AS TABLE
WITH _ml_sided AS MATERIALIZED (
    SELECT TRUE AS is_a, labels, frequency FROM query_table(sets_a_tbl)
    UNION ALL
    SELECT FALSE, labels, frequency FROM query_table(sets_b_tbl)
),

_ml_items AS (
    SELECT 'label' AS kind, label AS item, min(is_a) AS in_a, _ml_total(frequency) AS frequency
    FROM (SELECT unnest(labels) AS label, is_a, frequency FROM _ml_sided)
    GROUP BY label
    HAVING min(is_a) = max(is_a)
    UNION ALL
    SELECT 'labelset', _ml_joined(labels), min(is_a), _ml_total(frequency) FROM _ml_sided GROUP BY labels HAVING min(is_a) = max(is_a)
)

SELECT kind, item, CASE WHEN in_a THEN name_a ELSE name_b END AS only_in, frequency, _ml_div(frequency, instances) AS share
FROM _ml_items
INNER JOIN (SELECT is_a AS in_a, sum(frequency) AS instances FROM _ml_sided GROUP BY is_a) USING (in_a)
ORDER BY kind, frequency DESC, item;
