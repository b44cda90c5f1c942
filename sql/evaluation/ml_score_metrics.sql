-- How well the scores rank each label: the areas under its ROC and precision-recall curves.
-- One row per label. Tied scores count half in roc_auc; average_precision is the step sum, with no interpolation.
--
--   FROM ml_score_metrics('runs', 'actual', ['p_cat', 'p_dog']);

CREATE MACRO _ml_score_metrics(curves_tbl, names_tbl) AS TABLE
SELECT grp, label, support, roc_auc, average_precision
FROM _ml_areas(curves_tbl)
INNER JOIN query_table(names_tbl) USING (label_id)
ORDER BY grp, label_id;

CREATE MACRO ml_score_metrics(
    tbl, actual, scores, positive := NULL, separator := NULL, multilabel := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_predictions(
    '_ml_score_metrics', ['_ml_curves', '_ml_names'],
    tbl, actual, NULL, separator, multilabel, weight, "by", score_columns := scores, positive_label := positive
);
