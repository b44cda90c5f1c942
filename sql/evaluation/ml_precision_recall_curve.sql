-- The precision-recall curve of each label.
-- One row per label and distinct score, so tied scores make one step.
--
--   FROM ml_precision_recall_curve('runs', 'actual', 'score');

CREATE MACRO _ml_precision_recall_curve(curves_tbl, names_tbl) AS TABLE
SELECT grp, label, threshold, "precision", recall FROM _ml_threshold_rates(curves_tbl, names_tbl);

CREATE MACRO ml_precision_recall_curve(
    tbl, actual, scores, positive := NULL, separator := NULL, multilabel := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_predictions(
    '_ml_precision_recall_curve', ['_ml_curves', '_ml_names'],
    tbl, actual, NULL, separator, multilabel, weight, "by", score_columns := scores, positive_label := positive
);
