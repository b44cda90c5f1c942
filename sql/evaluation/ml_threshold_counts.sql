-- What each threshold would give.
-- One row per label and distinct score, from the highest; an instance is predicted where its score >= threshold.
-- A NULL threshold takes in the instances whose ranked lists leave the label out.
--
--   FROM ml_threshold_counts('runs', 'actual', 'score');

CREATE MACRO _ml_threshold_rates(curves_tbl, names_tbl) AS TABLE
SELECT
    grp,
    label_id,
    label,
    threshold,
    tp,
    fp,
    _ml_rest(positives, tp) AS fn,
    _ml_rest(negatives, fp) AS tn,
    _ml_div(tp, tp + fp) AS "precision",
    _ml_div(tp, tp + fn) AS recall,
    _ml_f_one(tp, fp, fn) AS f1,
    _ml_div(fp, fp + tn) AS false_positive_rate
FROM query_table(curves_tbl)
INNER JOIN query_table(names_tbl) USING (label_id);

CREATE MACRO _ml_threshold_counts(curves_tbl, names_tbl) AS TABLE
SELECT * EXCLUDE (label_id) FROM _ml_threshold_rates(curves_tbl, names_tbl);

CREATE MACRO ml_threshold_counts(
    tbl, actual, scores, positive := NULL, separator := NULL, multilabel := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_predictions(
    '_ml_threshold_counts', ['_ml_curves', '_ml_names'],
    tbl, actual, NULL, separator, multilabel, weight, "by", score_columns := scores, positive_label := positive
);
