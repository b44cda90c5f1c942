-- How many labels each instance has, and how much it mixes rare labels with frequent ones (SCUMBLE).
-- One row per instance. instance_id is the `id` column, or else the row number from 0.
--
--   FROM ml_instance_label_counts('movies', 'genres', id := 'id');

CREATE MACRO _ml_instance_label_counts(sets_tbl, names_tbl, members_tbl) AS TABLE
WITH _ml_frequencies AS (FROM _ml_label_frequencies(sets_tbl, names_tbl))

SELECT member.grp, instance_id, label_count, scumble
FROM query_table(members_tbl) AS member
INNER JOIN (SELECT grp, set_id, len(label_ids) AS label_count, scumble FROM _ml_set_scumble(sets_tbl, names_tbl, '_ml_frequencies')) AS held
    ON member.set_id = held.set_id AND member.grp IS NOT DISTINCT FROM held.grp;

CREATE MACRO ml_instance_label_counts(tbl, labels, id := NULL, separator := NULL, weight := NULL, "by" := NULL) AS TABLE
FROM _ml_on_instances('_ml_instance_label_counts', tbl, labels, id, separator, weight, "by");
