-- How macros reach a user's table and columns, which they are given as text.

CREATE MACRO _ml_quote_name(txt) AS '"' || replace(txt, '"', '""') || '"';

CREATE MACRO _ml_quote_text(txt) AS coalesce('''' || replace(txt::VARCHAR, '''', '''''') || '''', 'NULL');

-- A named column, or the fallback expression when no name was given.
CREATE MACRO _ml_column(column_name, fallback := 'NULL') AS coalesce(_ml_quote_name(column_name::VARCHAR), fallback);

CREATE MACRO _ml_is_list(anything) AS typeof(anything) LIKE '%]';

-- The one group of a relation that has no `by`.
-- The type is named at run time because DuckDB 1.4 cannot read it as 1.5 stores it.
CREATE MACRO _ml_whole() AS cast_to_type('_ml_whole', (FROM query('SELECT NULL::ENUM(''_ml_whole'')')));

-- The expression whose values are the groups: a constant, one column, or a struct of several.
CREATE MACRO _ml_group_column(group_by) AS CASE
    WHEN _ml_is_list(group_by)
        THEN 'struct_pack(' || list_aggregate(
            list_transform(group_by::VARCHAR[], lambda part: _ml_quote_name(part)), 'string_agg', ', '
        ) || ')'
    ELSE _ml_column(group_by, '_ml_whole()')
END;

-- Whether there are no groups. It is known from the type, so the branch that it rules out is never run.
CREATE MACRO _ml_is_whole(grp) AS typeof(grp) = 'ENUM(''_ml_whole'')';

-- The same rows, which the planner now knows to be few. It overestimates groups, and would build a join's hash
-- table on the large side, where every row has the same key.
CREATE MACRO _ml_few(small_tbl) AS TABLE
SELECT unnest(packed, max_depth := 2) FROM (SELECT list(_ml_row) AS packed FROM query_table(small_tbl) AS _ml_row);

-- Integer weights become BIGINT and the others DOUBLE; `//` keeps fractions where the input has them.
CREATE MACRO _ml_weight(amount) AS CASE
    WHEN amount >= 0 AND isfinite(amount::DOUBLE) THEN amount // 1::BIGINT
    ELSE error('A weight must be a number, 0 or more, but one is ' || coalesce(amount::VARCHAR, 'NULL') || '.')
END;

CREATE MACRO _ml_weight_column(column_name) AS
coalesce('_ml_weight(' || _ml_quote_name(column_name::VARCHAR) || ')', '1::BIGINT');

-- The query for a table, view, CTE or file. DuckDB 1.5's query_table misreads paths as qualified names.
CREATE MACRO _ml_from_text(tbl) AS
'FROM ' || CASE WHEN regexp_matches(tbl, '/|\.(csv|tsv|parquet|jsonl?|gz)$') THEN _ml_quote_text(tbl) ELSE 'query_table(' || _ml_quote_text(tbl) || ')' END;

CREATE MACRO _ml_select(tbl, select_list) AS TABLE FROM query('SELECT ' || select_list || ' ' || _ml_from_text(tbl));

CREATE MACRO _ml_describe(tbl) AS TABLE
FROM query('FROM (DESCRIBE FROM _ml_select(' || _ml_quote_text(tbl) || ', ''*''))');

-- A result whose `grp` column takes the name of the user's `by` column or columns, or goes when there is none.
CREATE MACRO _ml_by(result_tbl, group_by) AS TABLE
FROM _ml_select(
    result_tbl,
    CASE WHEN _ml_is_list(group_by) THEN 'unnest(grp), ' ELSE coalesce('grp AS ' || _ml_column(group_by, NULL) || ', ', '') END
    || '* EXCLUDE (grp)'
);

-- The groups of a relation. An empty one that is not grouped still has one, so that a summary has its row.
CREATE MACRO _ml_groups(grouped_tbl, is_whole) AS TABLE
SELECT DISTINCT grp FROM query_table(grouped_tbl)
UNION ALL
SELECT NULL WHERE is_whole::BOOLEAN AND NOT EXISTS (FROM query_table(grouped_tbl));

-- The table's name if an option is sound, and otherwise an error that fires even when no row is read.
CREATE MACRO _ml_require(tbl, is_sound, complaint) AS CASE WHEN is_sound THEN tbl ELSE error(complaint) END;

-- The query, for `query`, that calls an internal macro chosen by name. Arguments arrive as text.
CREATE MACRO _ml_call_text(macro_name, arguments) AS
'FROM ' || macro_name || '('
|| list_aggregate(list_transform(arguments, lambda argument: _ml_quote_text(argument)), 'string_agg', ', ') || ')';
