-- The size and balance of each part of a split.
-- One row per part. A label's deviation is the distance between its share of the part and its share of all instances;
-- missing_labels counts the labels that occur, but not in this part.
--
--   FROM ml_split_summary('movies', 'genres', 'year');

CREATE MACRO _ml_split_summary(sets_tbl, names_tbl) AS TABLE
WITH _ml_balance AS (
    SELECT
        grp,
        avg(abs(share - overall_share)) AS mean_deviation,
        max(abs(share - overall_share)) AS max_deviation,
        count(*) FILTER (is_missing) AS lacking
    FROM _ml_split_quality(sets_tbl, names_tbl)
    GROUP BY grp
)

SELECT
    sizes.grp,
    instances,
    _ml_div(instances, sum(instances) OVER ()) AS share,
    mean_deviation,
    max_deviation,
    coalesce(lacking, 0) AS missing_labels
FROM (SELECT grp, _ml_total(frequency) AS instances FROM query_table(sets_tbl) GROUP BY grp) AS sizes
LEFT JOIN _ml_balance AS balance ON sizes.grp IS NOT DISTINCT FROM balance.grp
ORDER BY sizes.grp;

CREATE MACRO ml_split_summary(tbl, labels, part, separator := NULL, weight := NULL) AS TABLE
FROM _ml_on_labels('_ml_split_summary', [], tbl, labels, separator, weight, part);
