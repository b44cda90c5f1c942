-- The distinct combinations of labels and how often each occurs.
-- One row per labelset, the most frequent first; the empty set counts as one. `labelset` joins the labels with a bar,
-- and `bits` has a 0 or 1 for each label in order (NULL past 256 labels).
--
--   FROM ml_labelsets('movies', 'genres');

CREATE MACRO _ml_bits(ids, label_total) AS CASE WHEN label_total <= 256 THEN concat(
    list_aggregate(
        list_transform(range(len(ids)), lambda i: repeat('0', ids[i + 1] - coalesce(ids[i], 0) - 1)), 'string_agg', '1'
    ) || '1',
    repeat('0', label_total - coalesce(ids[-1], 0))
) END;

CREATE MACRO _ml_joined(label_list) AS coalesce(list_aggregate(label_list, 'string_agg', '|'), '');

CREATE MACRO _ml_labelsets(sets_tbl, names_tbl) AS TABLE
WITH _ml_set_totals AS (SELECT grp, sum(frequency) AS instances FROM query_table(sets_tbl) GROUP BY grp),

_ml_spelt_sets AS (
    SELECT
        grp,
        _ml_named(label_ids, all_labels) AS labels,
        _ml_joined(labels) AS labelset,
        _ml_bits(label_ids, label_total) AS bits,
        len(label_ids) AS size,
        frequency
    FROM _ml_distinct_sets(sets_tbl), _ml_name_list(names_tbl)
)

SELECT merged.*, _ml_div(frequency, instances) AS share
FROM _ml_spelt_sets AS merged
INNER JOIN _ml_few('_ml_set_totals') AS totals ON merged.grp IS NOT DISTINCT FROM totals.grp
ORDER BY merged.grp, frequency DESC, labelset;

CREATE MACRO ml_labelsets(tbl, labels, separator := NULL, weight := NULL, "by" := NULL) AS TABLE
FROM _ml_on_labels('_ml_labelsets', [], tbl, labels, separator, weight, "by");
