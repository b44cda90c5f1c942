-- How a pair of labelsets is spread over a confusion matrix; id 0 stands for no label. Each rule gives the labels that go
-- on the diagonal, and a block of rows × columns, with what each cell gets. On single classes both give the usual matrix.

CREATE MACRO _ml_set_differences(pairs_tbl) AS TABLE
SELECT
    *,
    _ml_shared_ids(actual_ids, predicted_ids) AS hit_ids,
    _ml_other_ids(actual_ids, predicted_ids) AS missed,
    _ml_other_ids(predicted_ids, actual_ids) AS extra
FROM query_table(pairs_tbl);

-- Heydarian, Doyle and Samavi 2022. The diagonal holds the true positives.
CREATE MACRO _ml_heydarian_blocks(pairs_tbl) AS TABLE
SELECT
    grp,
    hit_ids,
    amount AS hit_amount,
    CASE WHEN len(hit_ids) > 0 AND actual_ids = predicted_ids THEN [] ELSE _ml_ids_or(missed, _ml_ids_or(actual_ids, [0])) END AS row_ids,
    _ml_ids_or(extra, [0]) AS column_ids,
    amount AS block_amount
FROM _ml_set_differences(pairs_tbl);

-- Krstinić, Braović, Šerić and Božić-Štulić 2020. Each row sums to its label's support.
CREATE MACRO _ml_krstinic_blocks(pairs_tbl) AS TABLE
WITH _ml_never_empty AS (
    SELECT grp, amount, _ml_ids_or(actual_ids, [0]) AS actual_ids, _ml_ids_or(predicted_ids, [0]) AS predicted_ids
    FROM query_table(pairs_tbl)
)

SELECT
    grp,
    hit_ids,
    amount * CASE WHEN len(missed) = 0 THEN len(actual_ids) / len(predicted_ids) ELSE 1 END AS hit_amount,
    CASE WHEN actual_ids = predicted_ids THEN [] ELSE _ml_ids_or(missed, actual_ids) END AS row_ids,
    _ml_ids_or(extra, predicted_ids) AS column_ids,
    amount / len(CASE WHEN len(missed) > 0 THEN column_ids ELSE predicted_ids END) AS block_amount
FROM _ml_set_differences('_ml_never_empty');

-- The cells that are not zero.
CREATE MACRO _ml_confusion_cells(pairs_tbl, rule_name) AS TABLE
WITH _ml_blocks AS MATERIALIZED (
    FROM query(_ml_call_text(
        CASE rule_name
            WHEN 'heydarian' THEN '_ml_heydarian_blocks'
            WHEN 'krstinic' THEN '_ml_krstinic_blocks'
            ELSE error('method must be heydarian or krstinic, not ' || _ml_quote_text(rule_name) || '.')
        END,
        [pairs_tbl]
    ))
)

SELECT grp, actual_id, predicted_id, _ml_total(amount) AS amount
FROM (
    SELECT grp, id AS actual_id, id AS predicted_id, hit_amount AS amount
    FROM (SELECT grp, unnest(hit_ids) AS id, hit_amount FROM _ml_blocks)
    UNION ALL
    SELECT grp, id, unnest(column_ids), block_amount FROM (SELECT grp, unnest(row_ids) AS id, column_ids, block_amount FROM _ml_blocks)
)
GROUP BY grp, actual_id, predicted_id;
