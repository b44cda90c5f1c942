-- The rows as they were loaded.
-- One row per instance: its id, what is actual and what was predicted, whether they agree, and the source's other columns.

-- For pairs grouped by instance_id.
CREATE MACRO _ml_named_pairs(pairs_tbl, names_tbl) AS TABLE
SELECT
    grp AS instance_id,
    _ml_named(actual_ids, all_labels) AS actual,
    _ml_named(predicted_ids, all_labels) AS predicted,
    actual_ids = predicted_ids AS correct
FROM query_table(pairs_tbl), _ml_name_list(names_tbl);

CREATE MACRO _ml_outcomes(pairs_tbl, names_tbl, has_lists) AS TABLE
WITH _ml_listed_outcomes AS (FROM _ml_named_pairs(pairs_tbl, names_tbl))

FROM _ml_select(
    '_ml_listed_outcomes', CASE WHEN has_lists THEN '*' ELSE '* REPLACE (actual[1] AS actual, predicted[1] AS predicted)' END
);

CREATE MACRO _ml_prediction_instances(rows_tbl, pairs_tbl, names_tbl, has_lists) AS TABLE
SELECT * EXCLUDE (_set_id)
FROM _ml_outcomes(pairs_tbl, names_tbl, has_lists)
INNER JOIN (
    SELECT COLUMNS(lambda part: part NOT IN ('_predicted', '_score_keys', '_scores')) FROM query_table(rows_tbl)
) USING (instance_id);

-- The instances that add to a cell of the confusion matrix. A side that is not fixed matches any error.
CREATE MACRO _ml_errors(rows_tbl, pairs_tbl, names_tbl, has_lists, rule_name, actual_label, predicted_label, is_fixed) AS TABLE
FROM _ml_prediction_instances(rows_tbl, pairs_tbl, names_tbl, has_lists)
WHERE instance_id IN (
    SELECT grp
    FROM _ml_confusion_cells(pairs_tbl, rule_name)
    LEFT JOIN query_table(names_tbl) AS down ON actual_id = down.label_id
    LEFT JOIN query_table(names_tbl) AS across ON predicted_id = across.label_id
    WHERE
        (NOT is_fixed[1] OR down.label IS NOT DISTINCT FROM actual_label)
        AND (NOT is_fixed[2] OR across.label IS NOT DISTINCT FROM predicted_label)
        AND (actual_id <> predicted_id OR (is_fixed[1] AND is_fixed[2]))
);
