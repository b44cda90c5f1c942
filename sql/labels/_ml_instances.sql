-- The rows as they were loaded.
-- One row per instance: its id, its labels as a list, and the source's other columns.

CREATE MACRO _ml_named_sets(labelsets_tbl, names_tbl) AS TABLE
SELECT set_id AS _set_id, _ml_named(label_ids, all_labels) AS labels
FROM query_table(labelsets_tbl), _ml_name_list(names_tbl);

CREATE MACRO _ml_instances(instances_tbl, labelsets_tbl, names_tbl) AS TABLE
SELECT kept.instance_id, named.labels, kept.* EXCLUDE (instance_id, _set_id)
FROM query_table(instances_tbl) AS kept
INNER JOIN _ml_named_sets(labelsets_tbl, names_tbl) AS named USING (_set_id);
