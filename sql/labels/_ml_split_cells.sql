-- A relation's rows with `pieces`: its `cell` column, a list or text, as a list of untrimmed labels.
-- One separator serves the whole column, so "Rock, Paper" stays whole where other cells use a bar.
-- A cell typed with another separator is split too if each part is a label elsewhere and the whole is not.
CREATE MACRO _ml_split_cells(cells_tbl, separator) AS TABLE
WITH _ml_texts AS NOT MATERIALIZED (
    SELECT *, CASE WHEN NOT _ml_is_list(cell) THEN cell::VARCHAR END AS txt
    FROM query_table(cells_tbl)
),

_ml_ranks AS MATERIALIZED (
    SELECT txt, _ml_separator_rank(txt) AS separator_rank FROM _ml_texts WHERE txt IS NOT NULL AND separator IS NULL
),

_ml_mark AS MATERIALIZED (
    SELECT min(separator_rank) AS top_rank, coalesce(separator, _ml_separator(min(separator_rank))) AS mark
    FROM _ml_ranks
),

_ml_odd_cells AS MATERIALIZED (
    SELECT DISTINCT txt FROM _ml_ranks, _ml_mark WHERE separator_rank > top_rank
),

_ml_plain_labels AS MATERIALIZED (
    SELECT DISTINCT unnest(ml_labels(txt, mark)) AS label
    FROM _ml_ranks, _ml_mark
    WHERE coalesce(separator_rank, top_rank) = top_rank AND EXISTS (FROM _ml_odd_cells)
),

_ml_retyped AS (
    SELECT txt AS retyped
    FROM (SELECT txt, unnest(ml_labels(txt)) AS part FROM _ml_odd_cells)
    LEFT JOIN _ml_plain_labels ON part = label
    WHERE _ml_label(txt) NOT IN (FROM _ml_plain_labels)
    GROUP BY txt
    HAVING count(label) = count(*)
)

SELECT
    _ml_texts.* EXCLUDE (txt),
    CASE
        WHEN _ml_is_list(cell) THEN coalesce(cell::VARCHAR[], [])
        WHEN retyped IS NOT NULL THEN ml_labels(txt)
        ELSE _ml_pieces(txt, mark)
    END AS pieces
FROM _ml_texts
CROSS JOIN _ml_mark
LEFT JOIN _ml_retyped ON txt = retyped;
