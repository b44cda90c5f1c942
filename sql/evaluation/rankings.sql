-- Where an instance's true labels stand among its scores.

-- `spots` has an entry for each true label: how many labels score `above` it, how many at least as high (`through`), and
-- how many tie with it and come later in the labels' order.
CREATE MACRO _ml_true_places(rankings_tbl, names_tbl) AS TABLE
SELECT
    grp,
    amount,
    label_total,
    list_contains(actual_ids, _ml_top_id(score_ids, score_list)) AS is_top_true,
    list_transform(
        list_transform(actual_ids, lambda id: struct_pack(id := id, score := score_list[list_position(score_ids, id)])),
        lambda own: struct_pack(
            id := own.id,
            listed := own.score IS NOT NULL,
            above := len(list_filter(score_list, lambda other: other > own.score)),
            through := CASE
                WHEN own.score IS NULL THEN label_total ELSE len(list_filter(score_list, lambda other: other >= own.score))
            END,
            tied_later := len(list_filter(
                range(1, len(score_ids) + 1), lambda place: score_list[place] = own.score AND score_ids[place] > own.id
            ))
        )
    ) AS spots
FROM query_table(rankings_tbl), (SELECT count(*) AS label_total FROM query_table(names_tbl));

-- As in scikit-learn, a tie counts against the true label, and coverage counts places from 1.
CREATE MACRO _ml_ranking_summary(rankings_tbl, names_tbl) AS TABLE
SELECT
    grp,
    _ml_mean(coalesce(list_max(places), 0), amount) AS coverage,
    _ml_mean(
        coalesce(_ml_div(list_sum(places) - list_sum(true_places), len(places) * (label_total - len(places))), 0), amount
    ) AS ranking_loss,
    _ml_mean(is_top_true IS NOT TRUE, amount) AS one_error,
    _ml_mean(
        coalesce(list_avg(list_transform(range(1, len(places) + 1), lambda place: true_places[place] / places[place])), 1), amount
    ) AS label_ranking_average_precision
FROM (
    SELECT *, list_transform(places, lambda own: len(list_filter(places, lambda other: other <= own))) AS true_places
    FROM (SELECT *, list_transform(spots, lambda spot: spot.through) AS places FROM _ml_true_places(rankings_tbl, names_tbl))
)
WHERE _ml_positive_id(names_tbl) IS NULL
GROUP BY grp;
