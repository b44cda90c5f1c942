-- How frequent and how imbalanced each label is.
-- One row per label, the most frequent first. irlbl = the largest frequency / this label's; scumble is the mean over
-- the label's instances; entropy is in bits; positive_negative_ratio = instances with the label / instances without.
--
--   FROM ml_label_stats('movies', 'genres');

CREATE MACRO _ml_label_stats(sets_tbl, names_tbl) AS TABLE
WITH _ml_frequencies AS MATERIALIZED (FROM _ml_label_frequencies(sets_tbl, names_tbl)),

_ml_label_scumble AS (
    SELECT grp, label_id, _ml_mean(scumble, frequency) AS scumble, _ml_cv(scumble, frequency) AS scumble_cv
    FROM (SELECT grp, unnest(label_ids) AS label_id, scumble, frequency FROM _ml_set_scumble(sets_tbl, names_tbl, '_ml_frequencies'))
    GROUP BY grp, label_id
)

SELECT
    counted.grp,
    label,
    frequency,
    _ml_div(frequency, instances) AS share,
    irlbl,
    scumble,
    scumble_cv,
    abs(_ml_xlog(frequency, instances) + _ml_xlog(greatest(instances - frequency, 0), instances))
    / instances / ln(2) AS entropy,
    _ml_div(frequency, instances - frequency) AS positive_negative_ratio
FROM _ml_frequencies AS counted
LEFT JOIN _ml_label_scumble AS mixed ON counted.label_id = mixed.label_id AND counted.grp IS NOT DISTINCT FROM mixed.grp
ORDER BY counted.grp, frequency DESC, label;

CREATE MACRO ml_label_stats(tbl, labels, separator := NULL, weight := NULL, "by" := NULL) AS TABLE
FROM _ml_on_labels('_ml_label_stats', [], tbl, labels, separator, weight, "by");
