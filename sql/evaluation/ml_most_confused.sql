-- The pairs of classes that are confused most often.
-- One row per cell off the diagonal of the confusion matrix that is not zero, the largest first.
--
--   FROM ml_most_confused('runs', 'actual', 'predicted') LIMIT 10;

CREATE MACRO _ml_most_confused(pairs_tbl, names_tbl, rule_name) AS TABLE
SELECT * EXCLUDE (value)
FROM _ml_confusion_matrix(pairs_tbl, names_tbl, rule_name, NULL, TRUE, NULL)
WHERE actual IS DISTINCT FROM predicted
ORDER BY grp, "count" DESC, _ml_number(actual), actual, _ml_number(predicted), predicted;

CREATE MACRO ml_most_confused(
    tbl, actual, predicted, method := 'heydarian', separator := NULL, multilabel := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_predictions(
    '_ml_most_confused', ['_ml_pairs', '_ml_names', method],
    tbl, actual, predicted, separator, multilabel, weight, "by"
);
