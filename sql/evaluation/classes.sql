-- What the cells of the actual and predicted columns mean.

-- Whether distinct cells of text hold lists of labels. Commas and semicolons count only if their parts recur in other
-- cells, so that a class such as "tench, Tinca tinca" stays whole.
CREATE MACRO _ml_holds_lists(cells_tbl) AS TABLE
WITH _ml_written AS MATERIALIZED (SELECT DISTINCT trim(cell) AS txt FROM query_table(cells_tbl) WHERE trim(cell) <> ''),

_ml_plainly AS MATERIALIZED (
    SELECT coalesce(bool_or(contains(txt, '|')) OR bool_and(_ml_is_list_text(txt)), FALSE) AS is_plain FROM _ml_written
),

_ml_parts AS (
    SELECT count(*) > 1 AS recurs, count(*) FILTER (regexp_matches(txt, '[;,]')) AS uses
    FROM (
        SELECT DISTINCT txt, lower(trim(unnest(regexp_split_to_array(txt, '[;,]')))) AS part
        FROM _ml_written, _ml_plainly
        WHERE NOT is_plain
    )
    GROUP BY part
)

SELECT is_plain OR (SELECT coalesce(_ml_mean(recurs, uses) > 0.5, FALSE) FROM _ml_parts) AS is_multilabel FROM _ml_plainly;

-- The label that each (piece, is_actual) stands for. Whole numbers and booleans merge by value if there is nothing else.
-- Spellings that differ in case merge unless the truth uses several. A prediction such as NA, which is no class, is none.
CREATE MACRO _ml_class_spellings(pieces_tbl) AS TABLE
WITH _ml_trimmed AS (
    SELECT piece, txt, bool_or(is_actual) OVER (PARTITION BY txt) AS is_true
    FROM (SELECT piece, _ml_label(min(piece)) AS txt, bool_or(is_actual) AS is_actual FROM query_table(pieces_tbl) GROUP BY piece)
),

_ml_valued AS (
    SELECT
        *,
        CASE
            WHEN regexp_full_match(txt, '[+-]?[0-9]+(\.0*)?') THEN try_cast(split_part(txt, '.', 1) AS HUGEINT)
            WHEN lower(txt) IN ('true', 'false') THEN (lower(txt) = 'true')::HUGEINT
        END AS whole,
        count(whole) OVER () = count(*) OVER () AS by_value
    FROM _ml_trimmed
    WHERE txt IS NOT NULL AND (is_true OR txt NOT IN ('NA', 'N/A', '#N/A', 'NaN', 'nan', 'NULL', 'null'))
)

SELECT
    piece,
    CASE
        WHEN by_value THEN split_part(chosen, '.', 1)
        WHEN min(txt) FILTER (is_true) OVER alike <> max(txt) FILTER (is_true) OVER alike THEN txt
        ELSE chosen
    END AS label
FROM (
    SELECT
        *,
        CASE WHEN by_value THEN whole::VARCHAR ELSE lower(txt) END AS meaning,
        first_value(txt) OVER (PARTITION BY meaning ORDER BY is_true DESC, len(txt), txt) AS chosen
    FROM _ml_valued
)
WINDOW alike AS (PARTITION BY meaning);
