-- The threshold at which each label does best.
-- One row per label that occurs. `metric` is 'f1', 'youden' (recall − false positive rate), 'mcc' or 'accuracy', and
-- `value` is its best value; of equally good thresholds the highest wins.
--
--   FROM ml_best_thresholds('runs', 'actual', 'score', metric := 'youden');

CREATE MACRO _ml_best_thresholds(curves_tbl, names_tbl, metric_name) AS TABLE
-- A step that adds only false instances is worse than the one above it, by every metric.
WITH _ml_candidates AS (FROM query_table(curves_tbl) WHERE trues > 0 OR fp = falses)

SELECT grp, label, unnest(arg_max(
    struct_pack(threshold, value, tp, fp, fn, tn, "precision", recall, f1), (round(value, 12), threshold)
))
FROM (
    SELECT
        *,
        CASE metric_name
            WHEN 'f1' THEN f1
            WHEN 'youden' THEN recall - false_positive_rate
            WHEN 'mcc' THEN _ml_binary_mcc(tp, fp, fn, tn)
            ELSE _ml_div(tp + tn, tp + fp + fn + tn)
        END AS value
    FROM _ml_threshold_rates('_ml_candidates', _ml_require(
        names_tbl,
        metric_name IN ('f1', 'youden', 'mcc', 'accuracy'),
        'metric must be f1, youden, mcc or accuracy, not ' || _ml_quote_text(metric_name) || '.'
    ))
)
WHERE threshold IS NOT NULL AND value IS NOT NULL AND tp + fn > 0
GROUP BY grp, label_id, label
ORDER BY grp, label_id;

CREATE MACRO ml_best_thresholds(
    tbl, actual, scores, metric := 'f1', positive := NULL, separator := NULL, multilabel := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_predictions(
    '_ml_best_thresholds', ['_ml_curves', '_ml_names', metric],
    tbl, actual, NULL, separator, multilabel, weight, "by", score_columns := scores, positive_label := positive
);
