-- The ROC curve of each label.
-- One row per label and distinct score, so tied scores make one step. Each curve starts at (0, 0), with a NULL threshold.
--
--   FROM ml_roc_curve('runs', 'actual', 'score');

CREATE MACRO _ml_roc_curve(curves_tbl, names_tbl) AS TABLE
WITH _ml_points AS MATERIALIZED (
    SELECT grp, label, threshold, false_positive_rate, recall AS true_positive_rate
    FROM _ml_threshold_rates(curves_tbl, names_tbl)
)

FROM _ml_points
UNION ALL
SELECT grp, label, NULL, 0 * max(false_positive_rate), 0 * max(true_positive_rate) FROM _ml_points GROUP BY grp, label;

CREATE MACRO ml_roc_curve(
    tbl, actual, scores, positive := NULL, separator := NULL, multilabel := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_predictions(
    '_ml_roc_curve', ['_ml_curves', '_ml_names'],
    tbl, actual, NULL, separator, multilabel, weight, "by", score_columns := scores, positive_label := positive
);
