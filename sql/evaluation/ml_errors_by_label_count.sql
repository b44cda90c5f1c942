-- Whether instances with more labels are harder.
-- One row per number of actual labels. error_rate is the share of instances whose labelset is not exactly right;
-- missed_labels and extra_labels are means per instance.
--
--   FROM ml_errors_by_label_count('runs', 'actual', 'predicted');

-- For pairs that have a `stratum` column.
CREATE MACRO _ml_error_rates(strata_tbl) AS TABLE
SELECT
    grp,
    stratum,
    _ml_total(amount) AS instances,
    _ml_mean(missed + extra > 0, amount) AS error_rate,
    _ml_mean(missed, amount) AS missed_labels,
    _ml_mean(extra, amount) AS extra_labels,
    _ml_f_one(sum(amount * hits), sum(amount * extra), sum(amount * missed)) AS f1_micro
FROM (
    SELECT *, len(_ml_shared_ids(actual_ids, predicted_ids)) AS hits, len(actual_ids) - hits AS missed, len(predicted_ids) - hits AS extra
    FROM query_table(strata_tbl)
)
GROUP BY grp, stratum;

CREATE MACRO _ml_errors_by_label_count(pairs_tbl) AS TABLE
WITH _ml_strata AS (SELECT *, len(actual_ids) AS stratum FROM query_table(pairs_tbl))

SELECT grp, stratum AS label_count, * EXCLUDE (grp, stratum) FROM _ml_error_rates('_ml_strata') ORDER BY grp, label_count;

CREATE MACRO ml_errors_by_label_count(
    tbl, actual, predicted, separator := NULL, multilabel := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_predictions(
    '_ml_errors_by_label_count', ['_ml_pairs'],
    tbl, actual, predicted, separator, multilabel, weight, "by"
);
