-- Runs a statistic of (sets, names, members) on a user's table. `members` has grp, instance_id and set_id.
CREATE MACRO _ml_on_instances(statistic, tbl, label_column, id_column, separator, weight_column, group_by) AS TABLE
WITH _ml_numbered AS MATERIALIZED (
    FROM _ml_select(
        tbl,
        _ml_group_column(group_by) || ' AS grp, ' || _ml_column(label_column) || ' AS cell, '
        || _ml_column(id_column, 'row_number() OVER () - 1') || ' AS instance_id, '
        || _ml_weight_column(weight_column) || ' AS amount'
    )
),

_ml_cells AS MATERIALIZED (FROM _ml_label_cells('_ml_numbered', 'cell', separator, 'amount', 'grp')),

_ml_pieces_named AS MATERIALIZED (FROM _ml_spellings('_ml_cells')),

_ml_names AS (FROM _ml_label_names('_ml_pieces_named')),

_ml_sets AS (FROM _ml_label_sets('_ml_cells', '_ml_pieces_named')),

_ml_members AS (
    SELECT cells.grp, instance_id, set_id
    FROM _ml_numbered AS numbered
    INNER JOIN _ml_cells AS cells
        ON numbered.cell IS NOT DISTINCT FROM cells.cell AND numbered.grp IS NOT DISTINCT FROM cells.grp
    WHERE amount > 0
),

_ml_result AS (FROM query(_ml_call_text(statistic, ['_ml_sets', '_ml_names', '_ml_members'])))

FROM _ml_by('_ml_result', group_by);

CREATE MACRO _ml_stored_members(instances_tbl, weight_column, group_by) AS TABLE
FROM _ml_select(
    instances_tbl,
    _ml_group_column(group_by) || ' AS grp, instance_id, _set_id AS set_id, '
    || _ml_column(weight_column, '1::BIGINT') || ' AS amount'
)
WHERE amount > 0;
