-- The figures that describe a multi-label dataset: size, labelsets, cardinality, density, imbalance and SCUMBLE.
-- One row. `features` counts the other columns; tcs = ln(features × labels × labelsets);
-- possible_labelsets = min(2^labels, instances); diversity = labelsets / possible_labelsets.
--
--   FROM ml_label_summary('movies', 'genres');

CREATE MACRO _ml_label_summary(sets_tbl, names_tbl, features_tbl, is_whole) AS TABLE
WITH _ml_frequencies AS MATERIALIZED (FROM _ml_label_frequencies(sets_tbl, names_tbl)),

_ml_imbalance AS (
    SELECT
        grp,
        count(*) AS label_total,
        avg(irlbl) AS mean_ir,
        max(irlbl) AS max_ir,
        stddev_samp(irlbl) / avg(irlbl) AS cvir
    FROM _ml_frequencies
    GROUP BY grp
),

_ml_repeats AS (
    SELECT
        grp,
        count(*) AS set_total,
        count(*) FILTER (frequency <= 1) AS unique_total,
        max(frequency) AS max_labelset_frequency,
        min(frequency) FILTER (frequency > 1) AS min_repeated_labelset_frequency
    FROM _ml_distinct_sets(sets_tbl)
    GROUP BY grp
),

_ml_sizes AS (
    SELECT
        grp,
        _ml_total(frequency) AS instance_total,
        _ml_total(CASE WHEN len(label_ids) = 0 THEN frequency END) AS with_none,
        _ml_total(CASE WHEN len(label_ids) = 1 THEN frequency END) AS with_one,
        _ml_total(CASE WHEN len(label_ids) > 1 THEN frequency END) AS with_several,
        _ml_mean(len(label_ids), frequency) AS cardinality,
        _ml_sd(len(label_ids), frequency) AS label_count_sd,
        min(len(label_ids)) AS min_label_count,
        max(len(label_ids)) AS max_label_count,
        _ml_mean(scumble, frequency) AS mean_scumble,
        _ml_cv(scumble, frequency) AS scumble_cv
    FROM _ml_set_scumble(sets_tbl, names_tbl, '_ml_frequencies')
    GROUP BY grp
)

SELECT
    every.grp,
    coalesce(instance_total, 0) AS instances,
    feature_total::BIGINT AS features,
    coalesce(label_total, 0) AS labels,
    coalesce(set_total, 0) AS labelsets,
    coalesce(unique_total, 0) AS unique_labelsets,
    _ml_div(unique_total, set_total) AS unique_labelset_share,
    _ml_div(set_total - unique_total, set_total) AS repeated_labelset_share,
    max_labelset_frequency,
    min_repeated_labelset_frequency,
    coalesce(with_none, 0) AS unlabelled_instances,
    coalesce(with_one, 0) AS single_label_instances,
    coalesce(with_several, 0) AS multi_label_instances,
    cardinality,
    _ml_div(cardinality, label_total) AS density,
    mean_ir,
    max_ir,
    cvir,
    mean_scumble AS scumble,
    scumble_cv,
    _ml_ln(feature_total::DOUBLE * label_total * set_total) AS tcs,
    least(1::BIGINT << least(labels, 62), instances) AS possible_labelsets,
    _ml_div(set_total, possible_labelsets) AS diversity,
    label_count_sd,
    min_label_count,
    max_label_count
FROM _ml_groups(sets_tbl, is_whole) AS every
CROSS JOIN query_table(features_tbl)
LEFT JOIN _ml_sizes AS sizes ON every.grp IS NOT DISTINCT FROM sizes.grp
LEFT JOIN _ml_repeats AS repeats ON every.grp IS NOT DISTINCT FROM repeats.grp
LEFT JOIN _ml_imbalance AS imbalance ON every.grp IS NOT DISTINCT FROM imbalance.grp
ORDER BY every.grp;

CREATE MACRO ml_label_summary(tbl, labels, separator := NULL, weight := NULL, "by" := NULL) AS TABLE
WITH _ml_features AS (
    SELECT count(*) - 1 - (weight IS NOT NULL)::INTEGER AS feature_total FROM _ml_describe(tbl)
)

FROM _ml_on_labels('_ml_label_summary', ['_ml_features', ("by" IS NULL)::VARCHAR], tbl, labels, separator, weight, "by");
