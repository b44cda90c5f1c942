-- Every evaluation reads some of these relations. A single class is a set of one label, and a missing one is empty.
--   names    (label_id, label, declared, is_multilabel, is_positive)   is_positive: the class of a lone score column
--   pairs    (grp, actual_ids, predicted_ids, amount)                  ids sorted; two rows may hold the same pair
--   truth    (grp, set_id, label_ids, frequency)                       the actual labelsets, as label statistics read them
--   rankings (grp, actual_ids, score_ids, score_list, amount)          an instance; a label it does not list ranks last
--   curves   (grp, label_id, threshold, trues, falses, tp, fp,         a step for each distinct score: see curves.sql
--             positives, negatives)
-- These macros build them from a dataset's base tables.

CREATE MACRO _ml_is_multilabel(names_tbl) AS (SELECT coalesce(bool_or(is_multilabel), FALSE) FROM query_table(names_tbl));

CREATE MACRO _ml_positive_id(names_tbl) AS (SELECT min(label_id) FROM query_table(names_tbl) WHERE is_positive);

CREATE MACRO _ml_stored_classes(labels_tbl, has_lists, positive_label, keeps_declared) AS TABLE
SELECT
    label_id,
    label,
    declared AND has_lists AND keeps_declared AS declared,
    has_lists AS is_multilabel,
    coalesce(label = positive_label, FALSE) AS is_positive
FROM query_table(labels_tbl);

CREATE MACRO _ml_weighted_rows(rows_tbl, select_list, weight_column, group_by) AS TABLE
FROM _ml_select(
    rows_tbl, _ml_group_column(group_by) || ' AS grp, ' || _ml_column(weight_column, '1::BIGINT') || ' AS amount, ' || select_list
)
WHERE amount > 0;

CREATE MACRO _ml_stored_pairs(rows_tbl, labelsets_tbl, weight_column, group_by) AS TABLE
SELECT grp, truth.label_ids AS actual_ids, guess.label_ids AS predicted_ids, amount
FROM (
    SELECT grp, _set_id, _predicted, _ml_total(amount) AS amount
    FROM _ml_weighted_rows(rows_tbl, '_set_id, _predicted', weight_column, group_by)
    GROUP BY grp, _set_id, _predicted
) AS tallied
INNER JOIN query_table(labelsets_tbl) AS truth ON tallied._set_id = truth.set_id
INNER JOIN query_table(labelsets_tbl) AS guess ON tallied._predicted = guess.set_id;

CREATE MACRO _ml_stored_rankings(rows_tbl, labelsets_tbl, names_tbl, keys_tbl, is_binary, weight_column, group_by) AS TABLE
SELECT grp, actual_ids, list_transform(score_keys, lambda place: key_ids[place]) AS score_ids, score_list, amount
FROM (
    SELECT grp, label_ids AS actual_ids, score_keys, score_list, amount
    FROM _ml_weighted_rows(
        rows_tbl,
        '_set_id AS set_id, '
        || CASE WHEN is_binary THEN '[1] AS score_keys, [_score]' ELSE '_score_keys AS score_keys, _scores' END || ' AS score_list',
        weight_column,
        group_by
    )
    INNER JOIN query_table(labelsets_tbl) USING (set_id)
),
    (SELECT list(label_id ORDER BY score_key) AS key_ids FROM query_table(keys_tbl) INNER JOIN query_table(names_tbl) USING (label));

CREATE MACRO _ml_top_id(score_ids, score_list) AS score_ids[list_position(score_list, list_max(score_list))];

-- Pairs from scores alone: every label that reaches the threshold, one of two classes by it, or else the top class.
CREATE MACRO _ml_decided_pairs(rankings_tbl, names_tbl, cutoff) AS TABLE
SELECT grp, actual_ids, predicted_ids, _ml_total(amount) AS amount
FROM (
    SELECT
        grp,
        actual_ids,
        amount,
        coalesce(CASE
            WHEN _ml_is_multilabel(names_tbl)
                THEN list_sort(list_select(score_ids, list_filter(
                    range(1, len(score_ids) + 1), lambda place: score_list[place] >= coalesce(cutoff, 0.5)
                )))
            WHEN list_max(score_list) IS NULL THEN []
            WHEN _ml_positive_id(names_tbl) IS NOT NULL AND score_list[1] < coalesce(cutoff, 0.5)
                THEN (SELECT list(label_id) FROM query_table(names_tbl) WHERE NOT is_positive)
            WHEN list_max(score_list) < cutoff THEN []
            ELSE [_ml_top_id(score_ids, score_list)]
        END, []) AS predicted_ids
    FROM query_table(rankings_tbl)
)
GROUP BY grp, actual_ids, predicted_ids;

-- The label frequencies of other data, such as a training set, as (label, frequency, instances).
CREATE MACRO _ml_training_frequencies(sets_tbl, names_tbl) AS TABLE
SELECT label, _ml_total(frequency) AS frequency, (SELECT sum(frequency) FROM query_table(sets_tbl)) AS instances
FROM (SELECT unnest(label_ids) AS label_id, frequency FROM query_table(sets_tbl))
INNER JOIN query_table(names_tbl) USING (label_id)
GROUP BY label;
