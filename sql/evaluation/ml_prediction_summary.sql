-- How good the predictions are: accuracy, and precision, recall, F1 and Jaccard under each kind of average.
-- One row. accuracy_low and _high bound a 95% Wilson interval. Averages count an undefined value as `zero_division`:
-- 0, 1 or 'skip'. balanced_accuracy, kappa and mcc are for single-label data. Scores add the areas under the curves,
-- log loss, the Brier score and the ranking metrics.
--
--   FROM ml_prediction_summary('runs', 'actual', 'predicted');

CREATE MACRO _ml_summary_of_counts(rates_tbl, totals_tbl, names_tbl, undefined_as, is_whole) AS TABLE
WITH _ml_averages AS (
    SELECT
        grp,
        count(*) AS label_total,
        sum(tp) AS hits,
        sum(fp) AS extras,
        sum(fn) AS misses,
        avg(recall) AS mean_recall,
        avg(_ml_filled("precision", undefined_as)) AS precision_macro,
        _ml_mean_of_defined(_ml_filled("precision", undefined_as), support) AS precision_weighted,
        avg(_ml_filled(recall, undefined_as)) AS recall_macro,
        _ml_mean_of_defined(_ml_filled(recall, undefined_as), support) AS recall_weighted,
        avg(_ml_filled(f1, undefined_as)) AS f1_macro,
        _ml_mean_of_defined(_ml_filled(f1, undefined_as), support) AS f1_weighted,
        avg(_ml_filled(jaccard, undefined_as)) AS jaccard_macro,
        _ml_mean_of_defined(_ml_filled(jaccard, undefined_as), support) AS jaccard_weighted,
        sum(tp::DOUBLE * tn - fp::DOUBLE * fn) AS agreement,
        sum(support::DOUBLE * (tn + fn)) AS chance_disagreement,
        sum(support::DOUBLE * (tn + fp)) AS actual_spread,
        sum((tp + fp)::DOUBLE * (tn + fn)) AS predicted_spread
    FROM query_table(_ml_require(
        rates_tbl,
        undefined_as::VARCHAR = 'skip' OR try_cast(undefined_as AS DOUBLE) IN (0, 1),
        'zero_division must be 0, 1 or skip, not ' || _ml_quote_text(undefined_as) || '.'
    ))
    GROUP BY grp
),

_ml_joined AS (
    SELECT
        every.grp,
        sizes.* EXCLUDE (grp, instances),
        averaged.* EXCLUDE (grp),
        coalesce(instances, 0) AS total,
        _ml_rest(total, correct) AS wrong,
        _ml_rest(total, with_guess) AS unpredicted,
        NOT _ml_is_multilabel(names_tbl) AS is_single
    FROM _ml_groups(totals_tbl, is_whole) AS every
    LEFT JOIN query_table(totals_tbl) AS sizes ON every.grp IS NOT DISTINCT FROM sizes.grp
    LEFT JOIN _ml_averages AS averaged ON every.grp IS NOT DISTINCT FROM averaged.grp
)

SELECT
    grp,
    total AS instances,
    _ml_div(correct, total) AS accuracy,
    CASE WHEN is_single THEN mean_recall END AS balanced_accuracy,
    CASE WHEN is_single THEN _ml_div(agreement, chance_disagreement) END AS kappa,
    -- A missing prediction counts as a class of its own.
    CASE
        WHEN is_single THEN _ml_div(agreement, sqrt(actual_spread * (predicted_spread + unpredicted::DOUBLE * with_guess)))
    END AS mcc,
    accuracy AS subset_accuracy,
    CASE WHEN is_single THEN _ml_div(wrong, total) ELSE _ml_div(extras + misses, total::DOUBLE * label_total) END AS hamming_loss,
    _ml_div(hits, hits + extras) AS precision_micro,
    precision_macro,
    precision_weighted,
    _ml_div(hits, hits + misses) AS recall_micro,
    recall_macro,
    recall_weighted,
    _ml_f_one(hits, extras, misses) AS f1_micro,
    f1_macro,
    f1_weighted,
    _ml_div(hits, hits + extras + misses) AS jaccard_micro,
    jaccard_macro,
    jaccard_weighted,
    _ml_filled_mean(precision_sum, with_guess, total, undefined_as) AS precision_samples,
    _ml_filled_mean(recall_sum, with_truth, total, undefined_as) AS recall_samples,
    _ml_filled_mean(f1_sum, with_either, total, undefined_as) AS f1_samples,
    _ml_filled_mean(jaccard_sum, with_either, total, undefined_as) AS jaccard_samples,
    _ml_wilson_end(correct, wrong, -1) AS accuracy_low,
    _ml_wilson_end(correct, wrong, 1) AS accuracy_high,
    coalesce(label_total, 0) AS labels,
    unpredicted AS missing_predictions
FROM _ml_joined
ORDER BY grp;

CREATE MACRO _ml_prediction_summary(pairs_tbl, names_tbl, undefined_as, is_whole) AS TABLE
WITH _ml_totals AS MATERIALIZED (FROM _ml_instance_totals(pairs_tbl)),

_ml_tallies AS (FROM _ml_label_tallies(pairs_tbl)),

_ml_rates AS (FROM _ml_label_rates('_ml_tallies', '_ml_totals', names_tbl))

FROM _ml_summary_of_counts('_ml_rates', '_ml_totals', names_tbl, undefined_as, is_whole);

CREATE MACRO _ml_scored_summary(pairs_tbl, names_tbl, undefined_as, is_whole, rankings_tbl, pooled_tbl) AS TABLE
SELECT decided.*, areas.* EXCLUDE (grp), ranked.* EXCLUDE (grp)
FROM _ml_prediction_summary(pairs_tbl, names_tbl, undefined_as, is_whole) AS decided
LEFT JOIN _ml_area_summary(pooled_tbl, names_tbl, pairs_tbl, undefined_as) AS areas
    ON decided.grp IS NOT DISTINCT FROM areas.grp
LEFT JOIN _ml_ranking_summary(rankings_tbl, names_tbl) AS ranked ON decided.grp IS NOT DISTINCT FROM ranked.grp
ORDER BY decided.grp;

CREATE MACRO ml_prediction_summary(
    tbl, actual, predicted, scores := NULL, positive := NULL, threshold := NULL, zero_division := 0,
    separator := NULL, multilabel := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_predictions(
    CASE WHEN scores IS NULL THEN '_ml_prediction_summary' ELSE '_ml_scored_summary' END,
    ['_ml_pairs', '_ml_names', zero_division::VARCHAR, ("by" IS NULL)::VARCHAR]
    || CASE WHEN scores IS NULL THEN [] ELSE ['_ml_rankings', '_ml_pooled'] END,
    tbl, actual, predicted, separator, multilabel, weight, "by", score_columns := scores, positive_label := positive, cutoff := threshold
);
