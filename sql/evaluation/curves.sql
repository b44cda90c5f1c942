-- From scores to the running counts that curves and their areas read.

CREATE MACRO _ml_scored_labels(rankings_tbl) AS TABLE
SELECT grp, label_id, score, list_contains(actual_ids, label_id) AS is_true, amount
FROM (SELECT grp, actual_ids, unnest(score_ids) AS label_id, unnest(score_list) AS score, amount FROM query_table(rankings_tbl));

-- The weight of true and of false instances at each distinct score. Those that do not list the label come under NULL.
CREATE MACRO _ml_score_steps(rankings_tbl, truth_tbl, names_tbl) AS TABLE
WITH _ml_listed AS MATERIALIZED (
    SELECT
        grp,
        label_id,
        score AS threshold,
        _ml_total(amount * is_true::INTEGER) AS trues,
        _ml_total(amount * (NOT is_true)::INTEGER) AS falses
    FROM _ml_scored_labels(rankings_tbl)
    GROUP BY grp, label_id, score
),

_ml_unlisted AS (
    SELECT
        grp,
        label_id,
        _ml_rest(_ml_total(support), _ml_total(trues)) AS trues,
        _ml_rest(_ml_total(instances), _ml_total(support + falses)) AS falses
    FROM (
        SELECT grp, label_id, trues, falses, 0 AS support, 0 AS instances FROM _ml_listed
        UNION ALL
        SELECT grp, unnest(label_ids), 0, 0, frequency, 0 FROM query_table(truth_tbl)
        UNION ALL
        SELECT grp, label_id, 0, 0, 0, instances
        FROM (SELECT grp, _ml_total(frequency) AS instances FROM query_table(truth_tbl) GROUP BY grp), query_table(names_tbl)
    )
    GROUP BY grp, label_id
)

FROM _ml_listed
UNION ALL
SELECT grp, label_id, NULL, trues, falses FROM _ml_unlisted WHERE trues + falses > 0 AND _ml_positive_id(names_tbl) IS NULL;

CREATE MACRO _ml_running_counts(steps_tbl) AS TABLE
SELECT *, max(tp) OVER own AS positives, max(fp) OVER own AS negatives
FROM (
    SELECT *, cast_to_type(sum(trues) OVER so_far, trues) AS tp, cast_to_type(sum(falses) OVER so_far, falses) AS fp
    FROM query_table(steps_tbl)
    WINDOW so_far AS (PARTITION BY grp, label_id ORDER BY threshold DESC NULLS LAST ROWS UNBOUNDED PRECEDING)
)
WINDOW own AS (PARTITION BY grp, label_id);

CREATE MACRO _ml_label_curves(rankings_tbl, truth_tbl, names_tbl) AS TABLE
WITH _ml_label_steps AS (FROM _ml_score_steps(rankings_tbl, truth_tbl, names_tbl))

FROM _ml_running_counts('_ml_label_steps');

CREATE MACRO _ml_areas(curves_tbl) AS TABLE
SELECT
    grp,
    label_id,
    max(tp) AS support,
    _ml_div(sum(falses * (tp - trues / 2)), max(tp)::DOUBLE * max(fp)) AS roc_auc,
    _ml_div(sum(trues * (tp / (tp + fp))), max(tp)) AS average_precision
FROM query_table(curves_tbl)
GROUP BY grp, label_id;

-- The labels' curves, and as label 0 the curve of all labels pooled: the micro average.
CREATE MACRO _ml_pooled_curves(rankings_tbl, truth_tbl, names_tbl) AS TABLE
WITH _ml_steps AS MATERIALIZED (FROM _ml_score_steps(rankings_tbl, truth_tbl, names_tbl)),

_ml_pooled_steps AS (
    FROM _ml_steps
    UNION ALL
    SELECT grp, 0, threshold, _ml_total(trues), _ml_total(falses)
    FROM _ml_steps
    WHERE _ml_positive_id(names_tbl) IS NULL
    GROUP BY grp, threshold
)

FROM _ml_running_counts('_ml_pooled_steps');

-- Areas averaged over the labels, and the losses of scores that are probabilities.
CREATE MACRO _ml_area_summary(pooled_tbl, names_tbl, pairs_tbl, undefined_as) AS TABLE
WITH _ml_mean_areas AS (
    SELECT
        areas.grp,
        avg(areas.roc_auc) FILTER (is_rated) AS roc_auc,
        coalesce(max(areas.roc_auc) FILTER (areas.label_id = 0), max(areas.roc_auc)) AS roc_auc_micro,
        _ml_mean_of_defined(CASE WHEN is_rated THEN areas.roc_auc END, support) AS roc_auc_weighted,
        avg(_ml_filled(areas.average_precision, undefined_as)) FILTER (is_rated) AS average_precision,
        coalesce(max(areas.average_precision) FILTER (areas.label_id = 0), max(areas.average_precision)) AS average_precision_micro,
        _ml_mean_of_defined(CASE WHEN is_rated THEN areas.average_precision END, support) AS average_precision_weighted
    FROM _ml_areas(pooled_tbl) AS areas
    LEFT JOIN (SELECT grp, label_id, TRUE AS is_rated FROM _ml_rates_of_pairs(pairs_tbl, names_tbl)) AS rated
        ON areas.label_id = rated.label_id AND areas.grp IS NOT DISTINCT FROM rated.grp
    GROUP BY areas.grp
),

_ml_loss_sums AS (
    SELECT
        grp,
        count(chance) = count(*) AS are_chances,
        _ml_is_multilabel(names_tbl) OR _ml_positive_id(names_tbl) IS NOT NULL AS is_yes_or_no,
        sum(trues) AS true_total,
        sum(trues + falses) AS cell_total,
        max(label_id) - min(label_id) + 1 AS scored_total,
        sum(trues * _ml_surprise(chance)) AS true_loss,
        sum(falses * _ml_surprise(1 - chance)) AS false_loss,
        sum(trues * (1 - chance) * (1 - chance) + falses * chance * chance) AS squares
    FROM (SELECT *, _ml_probability(coalesce(threshold, 0)) AS chance FROM query_table(pooled_tbl) WHERE label_id > 0)
    GROUP BY grp
)

SELECT
    averaged.*,
    CASE
        WHEN NOT are_chances THEN NULL WHEN is_yes_or_no THEN (true_loss + false_loss) / cell_total ELSE true_loss / true_total
    END AS log_loss,
    CASE WHEN are_chances THEN squares / CASE WHEN is_yes_or_no OR scored_total = 2 THEN cell_total ELSE true_total END END AS brier_score
FROM _ml_mean_areas AS averaged
INNER JOIN _ml_loss_sums AS losses ON averaged.grp IS NOT DISTINCT FROM losses.grp;
