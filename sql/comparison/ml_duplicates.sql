-- The texts that occur more than once, and whether their labels conflict.
-- One row per text, the most repeated first. labelsets counts its different labelsets, and disputed_labels are those
-- that only some of its rows have. Blank texts are left out. `loose` ignores case and spacing.
--
--   FROM ml_duplicates('movies', 'genres', 'plot', id := 'id');

CREATE MACRO _ml_text_key(txt, loose) AS CASE
    WHEN loose::BOOLEAN THEN trim(regexp_replace(lower(nfc_normalize(txt)), '[\s\p{Z}]+', ' ', 'g'))
    ELSE txt
END;

-- The rows that have a text, with the key by which texts are equal.
CREATE MACRO _ml_keyed_texts(instances_tbl, text_column, weight_column, loose) AS TABLE
SELECT _ml_text_key(txt, loose) AS text_key, txt, instance_id, list_sort(labels) AS labels
FROM _ml_select(
    instances_tbl,
    'instance_id, labels, ' || _ml_column(text_column) || '::VARCHAR AS txt, ' || _ml_weight_column(weight_column) || ' AS amount'
)
WHERE amount > 0 AND regexp_matches(txt, '[^\s\p{Z}]');

-- Of several lists of labels, the labels that some have and others lack.
CREATE MACRO _ml_disputed(label_lists) AS list_sort(list_filter(
    list_distinct(flatten(label_lists)),
    lambda one: list_contains(list_transform(label_lists, lambda held: list_contains(held, one)), FALSE)
));

CREATE MACRO _ml_duplicates(instances_tbl, text_column, weight_column, loose) AS TABLE
WITH _ml_keyed AS MATERIALIZED (FROM _ml_keyed_texts(instances_tbl, text_column, weight_column, loose)),

_ml_repeated AS (
    SELECT min(txt) AS txt, count(*) AS instances, list(DISTINCT labels) AS variants, list(instance_id) AS ids
    FROM _ml_keyed
    WHERE text_key IN (SELECT counted.text_key FROM _ml_keyed AS counted GROUP BY counted.text_key HAVING count(*) > 1)
    GROUP BY text_key
)

SELECT
    txt AS "text",
    instances,
    len(variants) AS labelsets,
    len(variants) > 1 AS has_conflict,
    _ml_disputed(variants) AS disputed_labels,
    list_sort(ids) AS instance_ids
FROM _ml_repeated
ORDER BY instances DESC, txt;

CREATE MACRO ml_duplicates(tbl, labels, body, id := NULL, separator := NULL, loose := FALSE) AS TABLE
WITH _ml_text_cells AS MATERIALIZED (
    FROM _ml_select(
        tbl,
        _ml_column(labels) || ' AS cell, ' || _ml_column(body) || ' AS words, '
        || _ml_column(id, 'row_number() OVER () - 1') || ' AS instance_id'
    )
),

_ml_with_labels AS MATERIALIZED (FROM _ml_with_label_lists('_ml_text_cells', separator))

FROM _ml_duplicates('_ml_with_labels', 'words', NULL, loose);
