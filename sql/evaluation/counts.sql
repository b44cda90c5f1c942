-- The counts behind every metric of predicted labels. Tallies and totals add up over pairs.

CREATE MACRO _ml_label_tallies(pairs_tbl) AS TABLE
SELECT
    grp,
    label_id,
    _ml_total(CASE WHEN is_actual AND is_predicted THEN amount END) AS tp,
    _ml_total(CASE WHEN NOT is_actual THEN amount END) AS fp,
    _ml_total(CASE WHEN NOT is_predicted THEN amount END) AS fn
FROM (
    SELECT grp, label_id, amount, TRUE AS is_actual, list_contains(predicted_ids, label_id) AS is_predicted
    FROM (SELECT *, unnest(actual_ids) AS label_id FROM query_table(pairs_tbl))
    UNION ALL
    SELECT grp, unnest(_ml_other_ids(predicted_ids, actual_ids)), amount, FALSE, TRUE FROM query_table(pairs_tbl)
)
GROUP BY grp, label_id;

-- For each average over instances, the sum of its defined values and their weight.
CREATE MACRO _ml_instance_totals(pairs_tbl) AS TABLE
SELECT
    grp,
    _ml_total(amount) AS instances,
    _ml_total(CASE WHEN hits = truths AND hits = guesses THEN amount END) AS correct,
    _ml_total(CASE WHEN guesses > 0 THEN amount END) AS with_guess,
    _ml_total(CASE WHEN truths > 0 THEN amount END) AS with_truth,
    _ml_total(CASE WHEN truths + guesses > 0 THEN amount END) AS with_either,
    coalesce(sum(amount * _ml_div(hits, guesses)), 0) AS precision_sum,
    coalesce(sum(amount * _ml_div(hits, truths)), 0) AS recall_sum,
    coalesce(sum(amount * _ml_f_one(hits, guesses - hits, truths - hits)), 0) AS f1_sum,
    coalesce(sum(amount * _ml_div(hits, truths + guesses - hits)), 0) AS jaccard_sum
FROM (
    SELECT grp, amount, len(actual_ids) AS truths, len(predicted_ids) AS guesses, len(_ml_shared_ids(actual_ids, predicted_ids)) AS hits
    FROM query_table(pairs_tbl)
)
GROUP BY grp;

-- Each label's 2 × 2 table and its rates. A group has the labels that it holds or predicts; the whole has declared ones too.
CREATE MACRO _ml_label_rates(tallies_tbl, totals_tbl, names_tbl) AS TABLE
SELECT
    tallied.grp,
    label_id,
    label,
    tp + fn AS support,
    tp,
    fp,
    fn,
    _ml_rest(instances, tp + fp + fn) AS tn,
    _ml_div(tp, tp + fp) AS "precision",
    _ml_div(tp, tp + fn) AS recall,
    _ml_f_one(tp, fp, fn) AS f1,
    _ml_div(tn, tn + fp) AS specificity,
    _ml_div(tp, tp + fp + fn) AS jaccard
FROM (
    SELECT grp, label_id, max(tp) AS tp, max(fp) AS fp, max(fn) AS fn
    FROM (
        SELECT grp, label_id, tp, fp, fn FROM query_table(tallies_tbl)
        UNION ALL
        SELECT grp, label_id, 0, 0, 0 FROM query_table(totals_tbl), query_table(names_tbl) WHERE declared AND _ml_is_whole(grp)
    )
    GROUP BY grp, label_id
) AS tallied
INNER JOIN query_table(names_tbl) USING (label_id)
INNER JOIN _ml_few(totals_tbl) AS sizes ON tallied.grp IS NOT DISTINCT FROM sizes.grp;

CREATE MACRO _ml_rates_of_pairs(pairs_tbl, names_tbl) AS TABLE
WITH _ml_tallied AS (FROM _ml_label_tallies(pairs_tbl)),

_ml_sized AS (SELECT grp, _ml_total(amount) AS instances FROM query_table(pairs_tbl) GROUP BY grp)

FROM _ml_label_rates('_ml_tallied', '_ml_sized', names_tbl);
