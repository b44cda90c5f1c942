-- The labels in long form.
-- One row per instance and label; an instance with no label has no row.
--
--   FROM ml_instance_labels('movies', 'genres', id := 'id');

CREATE MACRO _ml_instance_labels(sets_tbl, names_tbl, members_tbl) AS TABLE
SELECT grp, instance_id, label
FROM (
    SELECT member.grp, instance_id, unnest(label_ids) AS label_id
    FROM query_table(members_tbl) AS member
    INNER JOIN query_table(sets_tbl) AS held ON member.set_id = held.set_id AND member.grp IS NOT DISTINCT FROM held.grp
)
INNER JOIN query_table(names_tbl) USING (label_id);

CREATE MACRO ml_instance_labels(tbl, labels, id := NULL, separator := NULL, weight := NULL, "by" := NULL) AS TABLE
FROM _ml_on_instances('_ml_instance_labels', tbl, labels, id, separator, weight, "by");
