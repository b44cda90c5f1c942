-- Precision, recall and F1 for each class, and then their averages.
-- One row per class, then one per kind of average, where `label` is NULL. For single-label data the micro average is the accuracy.

CREATE MACRO _ml_classification_report(pairs_tbl, names_tbl, undefined_as, is_whole) AS TABLE
WITH _ml_totals AS MATERIALIZED (FROM _ml_instance_totals(pairs_tbl)),

_ml_tallies AS (FROM _ml_label_tallies(pairs_tbl)),

_ml_classes AS MATERIALIZED (FROM _ml_label_rates('_ml_tallies', '_ml_totals', names_tbl)),

_ml_means AS (
    SELECT
        grp,
        unnest([1, 2, 3, 4]) AS place,
        unnest(['micro', 'macro', 'weighted', 'samples']) AS average,
        unnest([precision_micro, precision_macro, precision_weighted, precision_samples]) AS "precision",
        unnest([recall_micro, recall_macro, recall_weighted, recall_samples]) AS recall,
        unnest([f1_micro, f1_macro, f1_weighted, f1_samples]) AS f1
    FROM _ml_summary_of_counts('_ml_classes', '_ml_totals', names_tbl, undefined_as, is_whole)
)

SELECT grp, label, average, "precision", recall, f1, support
FROM (
    FROM _ml_classes
    UNION ALL BY NAME
    SELECT means.*, support
    FROM _ml_means AS means
    INNER JOIN (SELECT grp, _ml_total(support) AS support FROM _ml_classes GROUP BY grp) AS sizes
        ON means.grp IS NOT DISTINCT FROM sizes.grp
    WHERE average <> 'samples' OR _ml_is_multilabel(names_tbl)
)
ORDER BY grp, place NULLS FIRST, label_id;
