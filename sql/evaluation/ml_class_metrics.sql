-- Each class or label against the rest: its 2 × 2 table, and the metrics that follow from it.
-- One row per label. support = tp + fn; _low and _high bound a 95% Wilson interval; f_beta weighs recall `beta` times
-- as much as precision. An undefined value, such as the precision of a class that is never predicted, is NULL.
--
--   FROM ml_class_metrics('runs', 'actual', 'predicted');

CREATE MACRO _ml_class_metrics(pairs_tbl, names_tbl, recall_weight) AS TABLE
SELECT
    * EXCLUDE (label_id),
    _ml_binary_mcc(tp, fp, fn, tn) AS mcc,
    _ml_f_beta(tp, fp, fn, recall_weight::DOUBLE) AS f_beta,
    _ml_wilson_end(tp, fp, -1) AS precision_low,
    _ml_wilson_end(tp, fp, 1) AS precision_high,
    _ml_wilson_end(tp, fn, -1) AS recall_low,
    _ml_wilson_end(tp, fn, 1) AS recall_high
FROM _ml_rates_of_pairs(pairs_tbl, names_tbl)
ORDER BY grp, label_id;

CREATE MACRO ml_class_metrics(
    tbl, actual, predicted, beta := 1, separator := NULL, multilabel := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_predictions(
    '_ml_class_metrics', ['_ml_pairs', '_ml_names', beta::VARCHAR], tbl, actual, predicted, separator, multilabel, weight, "by"
);
