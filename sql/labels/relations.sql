-- Every label statistic reads two relations:
--   names (label_id, label, declared)           ids run from 1, in the labels' order
--   sets  (grp, set_id, label_ids, frequency)   ids sorted; two rows may hold the same labelset
-- These macros build them from a user's table or from a dataset's base tables.

CREATE MACRO _ml_label_cells(tbl, label_column, separator, weight_column, group_by) AS TABLE
WITH _ml_distinct_cells AS MATERIALIZED (
    SELECT row_number() OVER () AS set_id, grp, cell, _ml_total(amount) AS frequency
    FROM _ml_select(
        tbl,
        _ml_group_column(group_by) || ' AS grp, ' || _ml_column(label_column) || ' AS cell, '
        || _ml_weight_column(weight_column) || ' AS amount'
    )
    WHERE amount > 0
    GROUP BY grp, cell
)

FROM _ml_split_cells('_ml_distinct_cells', separator);

-- The label, and its id, that each distinct piece of text stands for.
-- `min` keeps the planner from moving the cleaning below the grouping, where it would run for every occurrence.
CREATE MACRO _ml_spellings(cells_tbl) AS TABLE
SELECT piece, label, dense_rank() OVER (ORDER BY _ml_number(label), label)::INTEGER AS label_id
FROM (SELECT piece, _ml_label(min(piece)) AS label FROM (SELECT unnest(pieces) AS piece FROM query_table(cells_tbl)) GROUP BY piece)
WHERE label IS NOT NULL;

CREATE MACRO _ml_label_names(spellings_tbl) AS TABLE
SELECT DISTINCT label_id, label, FALSE AS declared FROM query_table(spellings_tbl);

-- A sorted list without its repeats, in a third of the time of list_distinct.
CREATE MACRO _ml_each_once(sorted) AS coalesce(
    list_select(sorted, list_filter(range(1, len(sorted) + 1), lambda i: sorted[i] IS DISTINCT FROM sorted[i - 1])), []
);

CREATE MACRO _ml_label_sets(cells_tbl, spellings_tbl) AS TABLE
SELECT * EXCLUDE (pieces, ids), _ml_each_once(ids) AS label_ids
FROM query_table(cells_tbl)
LEFT JOIN (
    SELECT set_id, list_sort(list(label_id)) AS ids
    FROM (SELECT set_id, unnest(pieces) AS piece FROM query_table(cells_tbl))
    INNER JOIN query_table(spellings_tbl) USING (piece)
    GROUP BY set_id
) USING (set_id);

-- Runs a statistic, an internal macro of (sets, names, options…), on a user's table.
CREATE MACRO _ml_on_labels(statistic, options, tbl, label_column, separator, weight_column, group_by) AS TABLE
WITH _ml_cells AS MATERIALIZED (FROM _ml_label_cells(tbl, label_column, separator, weight_column, group_by)),

_ml_pieces_named AS MATERIALIZED (FROM _ml_spellings('_ml_cells')),

_ml_names AS (FROM _ml_label_names('_ml_pieces_named')),

_ml_sets AS (FROM _ml_label_sets('_ml_cells', '_ml_pieces_named')),

_ml_pairs AS (FROM _ml_cooccurrences('_ml_sets')),

_ml_result AS (FROM query(_ml_call_text(statistic, ['_ml_sets', '_ml_names'] || options::VARCHAR[])))

FROM _ml_by('_ml_result', group_by);

CREATE MACRO _ml_stored_sets(instances_tbl, labelsets_tbl, weight_column, group_by) AS TABLE
SELECT grp, set_id, label_ids, frequency
FROM query_table(labelsets_tbl)
INNER JOIN (
    SELECT grp, set_id, _ml_total(amount) AS frequency
    FROM _ml_select(
        instances_tbl,
        _ml_group_column(group_by) || ' AS grp, _set_id AS set_id, '
        || _ml_column(weight_column, '1::BIGINT') || ' AS amount'
    )
    WHERE amount > 0
    GROUP BY grp, set_id
) USING (set_id);

-- One row with every label in a list that ids index, which is much faster than a join.
-- Use it in a SELECT of its own: carried through a join, the list is copied for every row.
CREATE MACRO _ml_name_list(names_tbl) AS TABLE
SELECT coalesce(list(label ORDER BY label_id), []) AS all_labels, count(*) AS label_total FROM query_table(names_tbl);

CREATE MACRO _ml_named(ids, all_labels) AS list_transform(ids, lambda id: all_labels[id]);

-- The labels of each group with their frequencies: those that occur in it, and every declared one.
-- The input has rows of (grp, label_id, frequency) to add up, in which label 0 stands for all instances.
CREATE MACRO _ml_frequencies_of(occurrences_tbl, names_tbl) AS TABLE
WITH _ml_seen AS MATERIALIZED (
    SELECT grp, label_id, _ml_total(frequency) AS frequency FROM query_table(occurrences_tbl) GROUP BY grp, label_id
),

_ml_group_sizes AS (SELECT grp, frequency AS instances FROM _ml_seen WHERE label_id = 0),

_ml_label_totals AS (
    SELECT grp, label_id, max(frequency) AS frequency
    FROM (
        FROM _ml_seen
        UNION ALL
        SELECT grp, label_id, 0 FROM _ml_group_sizes, query_table(names_tbl) WHERE declared
    )
    GROUP BY grp, label_id
)

SELECT
    totals.grp,
    label_id,
    label,
    frequency,
    instances,
    _ml_div(max(frequency) OVER (PARTITION BY totals.grp), frequency) AS irlbl
FROM _ml_label_totals AS totals
INNER JOIN query_table(names_tbl) USING (label_id)
INNER JOIN _ml_few('_ml_group_sizes') AS sizes ON totals.grp IS NOT DISTINCT FROM sizes.grp;

CREATE MACRO _ml_label_frequencies(sets_tbl, names_tbl) AS TABLE
WITH _ml_occurrences AS (
    SELECT grp, unnest(label_ids) AS label_id, frequency FROM query_table(sets_tbl)
    UNION ALL
    SELECT grp, 0, frequency FROM query_table(sets_tbl)
)

FROM _ml_frequencies_of('_ml_occurrences', names_tbl);

CREATE MACRO _ml_distinct_sets(sets_tbl) AS TABLE
SELECT grp, label_ids, _ml_total(frequency) AS frequency FROM query_table(sets_tbl) GROUP BY grp, label_ids;

-- `marks` is text with a 0 or 1 for each id from 0. A label that is newer than the marks is not kept.
CREATE MACRO _ml_is_kept(id, marks) AS CASE WHEN id < strlen(marks) THEN get_bit(marks::BIT, id) = 1 ELSE FALSE END;

-- The sets as they would be if only some labels existed.
CREATE MACRO _ml_only_labels(sets_tbl, marks) AS TABLE
SELECT * REPLACE (list_filter(label_ids, lambda id: _ml_is_kept(id, marks)) AS label_ids) FROM query_table(sets_tbl);
