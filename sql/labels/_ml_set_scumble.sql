-- The sets with their SCUMBLE: 1 − geometric mean / arithmetic mean of the labels' IRLbl, worked in logarithms.
-- Without groups, ids index one list of IRLbl, which is several times faster than the join that groups need.
CREATE MACRO _ml_set_scumble(sets_tbl, names_tbl, frequencies_tbl) AS TABLE
WITH _ml_ratios AS (SELECT grp, label_id, irlbl, ln(irlbl) AS log_irlbl FROM query_table(frequencies_tbl)),

_ml_ratio_lists AS (
    SELECT list(irlbl ORDER BY label_id) AS ratios, list(log_irlbl ORDER BY label_id) AS logs
    FROM query_table(names_tbl)
    LEFT JOIN _ml_ratios USING (label_id)
),

_ml_ratio_sums AS (
    SELECT
        grp,
        set_id,
        label_ids,
        frequency,
        list_sum(list_transform(label_ids, lambda id: logs[id])) AS log_sum,
        list_sum(list_transform(label_ids, lambda id: ratios[id])) AS ratio_sum
    FROM query_table(sets_tbl), _ml_ratio_lists
    WHERE _ml_is_whole(grp)
    UNION ALL
    SELECT member.grp, set_id, any_value(label_ids), any_value(frequency), sum(log_irlbl), sum(irlbl)
    FROM (SELECT *, unnest(label_ids || [0]) AS label_id FROM query_table(sets_tbl) WHERE NOT _ml_is_whole(grp)) AS member
    LEFT JOIN _ml_few('_ml_ratios') AS known ON member.label_id = known.label_id AND member.grp IS NOT DISTINCT FROM known.grp
    GROUP BY member.grp, set_id
)

SELECT grp, set_id, label_ids, frequency, CASE WHEN gap > 1e-14 THEN gap ELSE 0 END AS scumble
FROM (SELECT *, 1 - exp(log_sum / len(label_ids)) * len(label_ids) / ratio_sum AS gap FROM _ml_ratio_sums);
