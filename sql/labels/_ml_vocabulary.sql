-- Numbers the labels of a load: declared ones first, in their order, and then the rest by name.
-- One row for each (place, piece, declared) given, in order of place.
CREATE MACRO _ml_vocabulary(pieces_tbl, ignore_case) AS TABLE
WITH _ml_cleaned AS MATERIALIZED (
    SELECT place, declared, _ml_label(CASE WHEN ignore_case THEN lower(piece) ELSE piece END) AS label
    FROM query_table(pieces_tbl)
),

_ml_numbered_labels AS (
    SELECT
        row_number() OVER (ORDER BY min(place) FILTER (declared) NULLS LAST, _ml_number(label), label)::INTEGER AS label_id,
        label,
        bool_or(declared) AS declared
    FROM _ml_cleaned
    WHERE label IS NOT NULL
    GROUP BY label
)

SELECT label_id, label, numbered.declared
FROM _ml_cleaned
LEFT JOIN _ml_numbered_labels AS numbered USING (label)
ORDER BY place;
