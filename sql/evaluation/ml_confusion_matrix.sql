-- How often each actual class was predicted as each class.
-- One row per cell: its count, and its share of the actual row, of the predicted column and of all. NULL stands for no
-- prediction, or no label. `normalize` ('true', 'pred' or 'all') chooses the share that fills `value`. Zero cells are left
-- out if `sparse` is set or there would be over a million. Multi-label data follows `method`: 'heydarian' or 'krstinic'.
--
--   FROM ml_confusion_matrix('runs', 'actual', 'predicted', normalize := 'true');

CREATE MACRO _ml_confusion_matrix(pairs_tbl, names_tbl, rule_name, normalization, is_sparse, shown_labels) AS TABLE
WITH _ml_filled_cells AS MATERIALIZED (FROM _ml_confusion_cells(pairs_tbl, rule_name)),

_ml_axis_names AS MATERIALIZED (
    SELECT label_id, label, declared, shown_labels IS NULL OR list_contains(shown_labels::VARCHAR[], label) AS is_shown
    FROM query_table(names_tbl)
    UNION ALL
    SELECT 0, NULL, _ml_is_multilabel(names_tbl), shown_labels IS NULL
),

_ml_side_totals AS MATERIALIZED (
    SELECT
        grp,
        label_id,
        label,
        is_shown,
        declared,
        _ml_total(in_row) AS row_total,
        _ml_total(in_column) AS column_total,
        sum(row_total) OVER (PARTITION BY grp) AS everything
    FROM (
        SELECT grp, unnest([actual_id, predicted_id]) AS label_id, unnest([amount, 0]) AS in_row, unnest([0, amount]) AS in_column
        FROM _ml_filled_cells
        UNION ALL
        SELECT grp, label_id, 0, 0
        FROM (SELECT DISTINCT grp FROM _ml_filled_cells), _ml_axis_names
        WHERE declared AND (label_id = 0 OR _ml_is_whole(grp))
    )
    INNER JOIN _ml_axis_names USING (label_id)
    GROUP BY grp, label_id, label, is_shown, declared
),

_ml_grid_sides AS MATERIALIZED (
    FROM (SELECT *, count(*) OVER (PARTITION BY grp) AS row_cells FROM _ml_side_totals WHERE is_shown AND NOT is_sparse::BOOLEAN)
    QUALIFY sum(row_cells) OVER () <= 1000000
),

_ml_all_cells AS (
    FROM _ml_filled_cells
    UNION ALL
    SELECT down.grp, down.label_id, across.label_id, 0
    FROM _ml_grid_sides AS down
    INNER JOIN _ml_grid_sides AS across ON down.grp IS NOT DISTINCT FROM across.grp
    ANTI JOIN _ml_filled_cells AS filled
        ON down.label_id = actual_id AND across.label_id = predicted_id AND down.grp IS NOT DISTINCT FROM filled.grp
    WHERE down.label_id > 0 OR down.declared
),

_ml_shares AS (
    SELECT
        cells.grp,
        down.label AS actual,
        across.label AS predicted,
        amount AS "count",
        _ml_div(amount, down.row_total) AS share_of_actual,
        _ml_div(amount, across.column_total) AS share_of_predicted,
        _ml_div(amount, down.everything) AS share_of_all
    FROM _ml_all_cells AS cells
    INNER JOIN _ml_side_totals AS down ON actual_id = down.label_id AND cells.grp IS NOT DISTINCT FROM down.grp
    INNER JOIN _ml_side_totals AS across ON predicted_id = across.label_id AND cells.grp IS NOT DISTINCT FROM across.grp
    WHERE down.is_shown AND across.is_shown
    ORDER BY cells.grp, nullif(actual_id, 0) NULLS LAST, nullif(predicted_id, 0) NULLS LAST
)

FROM _ml_select('_ml_shares', '*, ' || CASE coalesce(normalization, 'count')
    WHEN 'count' THEN '"count"'
    WHEN 'true' THEN 'share_of_actual'
    WHEN 'pred' THEN 'share_of_predicted'
    WHEN 'all' THEN 'share_of_all'
    ELSE error('normalize must be true (by actual row), pred (by predicted column) or all, not ' || normalization || '.')
END || ' AS value');

-- The classes along both sides of the square matrix.
CREATE MACRO _ml_confusion_axis(pairs_tbl, names_tbl) AS TABLE
SELECT label
FROM (
    SELECT label_id, label
    FROM query_table(names_tbl)
    WHERE declared OR label_id IN (SELECT unnest(actual_ids || predicted_ids) FROM query_table(pairs_tbl))
    UNION ALL
    SELECT NULL, NULL WHERE _ml_is_multilabel(names_tbl) OR EXISTS (FROM query_table(pairs_tbl) WHERE len(predicted_ids) = 0)
)
ORDER BY label_id NULLS LAST;

CREATE MACRO ml_confusion_matrix(
    tbl, actual, predicted, normalize := NULL, sparse := FALSE, labels := NULL, method := 'heydarian',
    separator := NULL, multilabel := NULL, weight := NULL, "by" := NULL
) AS TABLE
FROM _ml_on_predictions(
    '_ml_confusion_matrix', ['_ml_pairs', '_ml_names', method, normalize::VARCHAR, sparse::VARCHAR, labels::VARCHAR[]::VARCHAR],
    tbl, actual, predicted, separator, multilabel, weight, "by"
);
