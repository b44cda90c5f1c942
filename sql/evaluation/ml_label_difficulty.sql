-- Each label's F1 beside how rare it is, and how much it mixes with commoner labels.
-- One row per label, the lowest F1 first. frequency, irlbl and scumble describe the actual labels, as in ml_label_stats.
--
--   FROM ml_label_difficulty('runs', 'actual', 'predicted');

CREATE MACRO _ml_label_difficulty(pairs_tbl, names_tbl, sets_tbl, set_names_tbl) AS TABLE
SELECT rated.grp, label, f1, "precision", recall, support, coalesce(frequency, 0) AS frequency, irlbl, scumble
FROM _ml_rates_of_pairs(pairs_tbl, names_tbl) AS rated
LEFT JOIN (SELECT grp AS stats_grp, label AS stats_label, frequency, irlbl, scumble FROM _ml_label_stats(sets_tbl, set_names_tbl))
    ON label = stats_label AND rated.grp IS NOT DISTINCT FROM stats_grp
ORDER BY rated.grp, f1, label_id;

CREATE MACRO ml_label_difficulty(
    tbl, actual, predicted, separator := NULL, multilabel := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_predictions(
    '_ml_label_difficulty', ['_ml_pairs', '_ml_names', '_ml_truth', '_ml_names'],
    tbl, actual, predicted, separator, multilabel, weight, "by"
);
