-- Whether scores can be read as probabilities: in each bin, the mean score beside how often the label was true.
-- One row per label and bin that holds an instance. Bins are equally wide and closed above. Scores outside 0 to 1
-- share a bin that is NULL.
--
--   FROM ml_calibration('runs', 'actual', 'score', bins := 10);

CREATE MACRO _ml_calibration(rankings_tbl, names_tbl, bin_total) AS TABLE
SELECT
    grp,
    label,
    bin,
    _ml_div(bin - 1, bin_total::INTEGER) AS bin_low,
    _ml_div(bin, bin_total::INTEGER) AS bin_high,
    _ml_total(amount) AS instances,
    _ml_mean(coalesce(chance, score), amount) AS mean_score,
    _ml_mean(is_true, amount) AS positive_share
FROM (
    SELECT
        *,
        _ml_probability(score) AS chance,
        ceil(chance * bin_total::INTEGER)::INTEGER AS near,
        -- The edges are multiples of the width, rounded as NumPy rounds them.
        near + (near = 0 OR (near < bin_total::INTEGER AND chance > near * (1 / bin_total::DOUBLE)))::INTEGER
        - (near > 1 AND chance <= (near - 1) * (1 / bin_total::DOUBLE))::INTEGER AS bin
    FROM _ml_scored_labels(_ml_require(rankings_tbl, try_cast(bin_total AS INTEGER) >= 1, 'bins must be 1 or more.'))
)
INNER JOIN query_table(names_tbl) USING (label_id)
GROUP BY grp, label_id, label, bin
ORDER BY grp, label_id, bin;

CREATE MACRO ml_calibration(
    tbl, actual, scores, bins := 10, positive := NULL, separator := NULL, multilabel := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_predictions(
    '_ml_calibration', ['_ml_rankings', '_ml_names', bins::VARCHAR],
    tbl, actual, NULL, separator, multilabel, weight, "by", score_columns := scores, positive_label := positive
);
