-- How many instances carry each number of labels.
-- One row per label count; instances with no label appear under 0.
--
--   FROM ml_label_count_histogram('movies', 'genres');

CREATE MACRO _ml_label_count_histogram(sets_tbl, names_tbl) AS TABLE
SELECT *, _ml_div(instances, sum(instances) OVER (PARTITION BY grp)) AS share
FROM (SELECT grp, len(label_ids) AS label_count, _ml_total(frequency) AS instances FROM query_table(sets_tbl) GROUP BY ALL)
ORDER BY grp, label_count;

CREATE MACRO ml_label_count_histogram(tbl, labels, separator := NULL, weight := NULL, "by" := NULL) AS TABLE
FROM _ml_on_labels('_ml_label_count_histogram', [], tbl, labels, separator, weight, "by");
