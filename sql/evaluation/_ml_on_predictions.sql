-- Builds the relations of relations.sql from a user's table, and runs an evaluation on them.

CREATE MACRO _ml_cell_text(cell) AS CASE WHEN _ml_is_list(cell) THEN to_json(cell::VARCHAR[])::VARCHAR ELSE cell::VARCHAR END;

-- The labels that score columns stand for: their names, less a first word that they share, such as score_.
CREATE MACRO _ml_score_labels(column_names) AS CASE
    WHEN len(list_distinct(list_transform(column_names, lambda part: regexp_extract(part, '^[^_]*_')))) = 1
        THEN list_transform(column_names, lambda part: regexp_replace(part, '^[^_]*_', ''))
    ELSE column_names
END;

-- The expressions for a row's scores and their labels. Columns are named once and not in every row, and a lone score
-- has no label yet.
CREATE MACRO _ml_score_columns(score_columns) AS CASE
    WHEN _ml_is_list(score_columns)
        THEN '[]::VARCHAR[] AS scored, [' || list_aggregate(
            list_transform(score_columns::VARCHAR[], lambda part: _ml_quote_name(part) || '::DOUBLE'), 'string_agg', ', '
        ) || '] AS score_list'
    ELSE format(
        'list_transform({0}, lambda entry: entry.label) AS scored, list_transform({0}, lambda entry: entry.score) AS score_list',
        '_ml_score_entries(' || _ml_column(score_columns) || ')'
    )
END;

CREATE MACRO _ml_score_entries(cell) AS CASE
    WHEN _ml_is_list(cell) THEN coalesce(cast(cell AS STRUCT(label VARCHAR, score DOUBLE)[]), [])
    ELSE [{ 'label': NULL::VARCHAR, 'score': cell::DOUBLE }]
END;

CREATE MACRO _ml_checked_score(x) AS CASE
    WHEN isfinite(x) THEN x ELSE error('A score must be a finite number, but one is ' || coalesce(x::VARCHAR, 'NULL') || '.')
END;

CREATE MACRO _ml_on_predictions(
    statistic, arguments, tbl, actual_column, predicted_column, separator, has_lists, weight_column, group_by,
    score_columns := NULL, positive_label := NULL, cutoff := NULL
) AS TABLE
WITH _ml_predicted_rows AS NOT MATERIALIZED (
    FROM _ml_select(
        _ml_require(tbl, predicted_column IS NOT NULL OR score_columns IS NOT NULL, 'Name the predicted column, or scores.'),
        _ml_group_column(group_by) || ' AS grp, ' || _ml_column(actual_column) || ' AS actual_cell, '
        || _ml_column(predicted_column, 'NULL::VARCHAR') || ' AS predicted_cell, ' || _ml_score_columns(score_columns)
        || ', ' || _ml_weight_column(weight_column) || ' AS amount'
    )
    WHERE amount > 0
),

_ml_cell_pairs AS MATERIALIZED (
    SELECT
        grp,
        _ml_cell_text(actual_cell) AS actual_text,
        _ml_cell_text(predicted_cell) AS predicted_text,
        [_ml_is_list(actual_cell), _ml_is_list(predicted_cell)] AS are_lists,
        _ml_total(amount) AS amount
    FROM _ml_predicted_rows
    GROUP BY grp, actual_cell, predicted_cell
),

_ml_cells AS MATERIALIZED (
    SELECT cell, bool_or(is_actual) AS is_actual, bool_or(is_list) AS is_list
    FROM (
        SELECT unnest([actual_text, predicted_text]) AS cell, unnest([TRUE, FALSE]) AS is_actual, unnest(are_lists) AS is_list
        FROM _ml_cell_pairs
    )
    GROUP BY cell
),

_ml_text_cells AS (FROM _ml_cells WHERE NOT is_list),

_ml_kind AS MATERIALIZED (
    SELECT coalesce(has_lists, separator <> '', is_multilabel OR EXISTS (FROM _ml_cells WHERE is_list)) AS is_multilabel
    FROM _ml_holds_lists('_ml_text_cells')
),

_ml_score_names AS MATERIALIZED (
    SELECT scored, unnest(spelt) AS piece, unnest(range(len(spelt))) AS place
    FROM (
        SELECT scored, CASE WHEN _ml_is_list(score_columns) THEN _ml_score_labels(score_columns::VARCHAR[]) ELSE scored END AS spelt
        FROM (SELECT DISTINCT scored FROM _ml_predicted_rows WHERE score_columns IS NOT NULL)
    )
),

_ml_pieces_of AS MATERIALIZED (
    SELECT cell, is_actual, unnest(CASE WHEN is_multilabel THEN pieces ELSE [cell] END) AS piece
    FROM (
        SELECT cell, is_actual, pieces FROM _ml_split_cells('_ml_text_cells', separator)
        UNION ALL
        SELECT cell, is_actual, from_json(cell, '["VARCHAR"]') FROM _ml_cells WHERE is_list
    ), _ml_kind
),

_ml_all_pieces AS (
    SELECT piece, is_actual FROM _ml_pieces_of
    UNION ALL
    SELECT coalesce(piece, positive_label::VARCHAR), FALSE FROM _ml_score_names
),

_ml_meant AS MATERIALIZED (
    SELECT *, dense_rank() OVER (ORDER BY _ml_number(label), label)::INTEGER AS label_id FROM _ml_class_spellings('_ml_all_pieces')
),

_ml_names AS MATERIALIZED (
    SELECT
        label_id,
        label,
        FALSE AS declared,
        is_multilabel,
        CASE
            WHEN NOT EXISTS (FROM _ml_score_names WHERE piece IS NULL) THEN FALSE
            WHEN is_multilabel OR count(*) OVER () > 2 THEN error('One score column suits two classes. Name a column for each class.')
            ELSE coalesce(bool_or(piece = positive_label::VARCHAR), label_id = count(*) OVER ())
        END AS is_positive
    FROM _ml_meant, _ml_kind
    GROUP BY label_id, label, is_multilabel
),

_ml_cell_ids AS MATERIALIZED (
    SELECT
        cell,
        CASE
            WHEN ids IS NOT NULL OR is_multilabel OR NOT is_actual THEN _ml_each_once(ids)
            ELSE error('A row has no actual class. Leave such rows out, or pass multilabel := true.')
        END AS ids
    FROM _ml_cells
    LEFT JOIN (SELECT cell, list_sort(list(label_id)) AS ids FROM _ml_pieces_of INNER JOIN _ml_meant USING (piece) GROUP BY cell) USING (cell)
    CROSS JOIN _ml_kind
),

_ml_score_ids AS (
    SELECT scored, list(coalesce(label_id, _ml_positive_id('_ml_names')) ORDER BY place) AS score_ids
    FROM _ml_score_names
    LEFT JOIN _ml_meant USING (piece)
    GROUP BY scored
),

_ml_rankings AS (
    SELECT
        grp,
        ids AS actual_ids,
        coalesce(score_ids, []) AS score_ids,
        list_transform(score_list, lambda score: _ml_checked_score(score)) AS score_list,
        amount
    FROM _ml_predicted_rows
    INNER JOIN _ml_cell_ids ON _ml_cell_text(actual_cell) IS NOT DISTINCT FROM cell
    LEFT JOIN _ml_score_ids USING (scored)
),

_ml_given_pairs AS (
    SELECT grp, truth.ids AS actual_ids, guess.ids AS predicted_ids, amount
    FROM _ml_cell_pairs
    INNER JOIN _ml_cell_ids AS truth ON actual_text IS NOT DISTINCT FROM truth.cell
    INNER JOIN _ml_cell_ids AS guess ON predicted_text IS NOT DISTINCT FROM guess.cell
),

_ml_score_pairs AS (FROM _ml_decided_pairs('_ml_rankings', '_ml_names', cutoff)),

_ml_pairs AS (FROM query_table(CASE WHEN predicted_column IS NULL THEN '_ml_score_pairs' ELSE '_ml_given_pairs' END)),

_ml_truth AS (SELECT grp, row_number() OVER () AS set_id, actual_ids AS label_ids, amount AS frequency FROM _ml_given_pairs),

_ml_training AS (FROM _ml_training_frequencies('_ml_truth', '_ml_names')),

_ml_curves AS (FROM _ml_label_curves('_ml_rankings', '_ml_truth', '_ml_names')),

_ml_pooled AS (FROM _ml_pooled_curves('_ml_rankings', '_ml_truth', '_ml_names')),

_ml_result AS (FROM query(_ml_call_text(statistic, arguments)))

FROM _ml_by('_ml_result', group_by);
