-- Whether labelsets that a training set never showed are harder.
-- One row for the instances whose actual labelset was seen in training, and one for the rest.

CREATE MACRO _ml_errors_by_novelty(pairs_tbl, names_tbl, seen_tbl) AS TABLE
WITH _ml_strata AS (
    SELECT *, labelset IN (SELECT list_sort(labels) FROM query_table(seen_tbl)) AS stratum
    FROM (
        SELECT grp, actual_ids, predicted_ids, amount, list_sort(_ml_named(actual_ids, all_labels)) AS labelset
        FROM query_table(pairs_tbl), _ml_name_list(names_tbl)
    )
)

SELECT grp, stratum AS seen, * EXCLUDE (grp, stratum) FROM _ml_error_rates('_ml_strata') ORDER BY grp, seen DESC;
