-- How evenly the labels are shared among the parts of a split.
-- One row per label and part, the rarest label first. share is of the part's instances and overall_share of all;
-- expected is the frequency that would make the two equal; is_missing marks a label that the part lacks.
--
--   FROM ml_split_quality('movies', 'genres', 'year');

CREATE MACRO _ml_split_quality(sets_tbl, names_tbl) AS TABLE
WITH _ml_in_parts AS MATERIALIZED (FROM _ml_label_frequencies(sets_tbl, names_tbl)),

_ml_part_sizes AS (
    SELECT grp, _ml_total(frequency) AS instances, sum(sum(frequency)) OVER () AS everything
    FROM query_table(sets_tbl)
    GROUP BY grp
),

_ml_overall AS (
    SELECT label, _ml_total(frequency) AS total_frequency FROM _ml_in_parts GROUP BY label HAVING total_frequency > 0
)

SELECT
    sizes.grp,
    overall.label,
    coalesce(found.frequency, 0) AS frequency,
    _ml_div(coalesce(found.frequency, 0), sizes.instances) AS share,
    total_frequency,
    _ml_div(total_frequency, everything) AS overall_share,
    _ml_div(total_frequency::DOUBLE * sizes.instances, everything) AS expected,
    coalesce(found.frequency, 0) = 0 AS is_missing
FROM _ml_overall AS overall
CROSS JOIN _ml_part_sizes AS sizes
LEFT JOIN _ml_in_parts AS found ON overall.label = found.label AND sizes.grp IS NOT DISTINCT FROM found.grp
ORDER BY total_frequency, overall.label, sizes.grp;

CREATE MACRO ml_split_quality(tbl, labels, part, separator := NULL, weight := NULL) AS TABLE
FROM _ml_on_labels('_ml_split_quality', [], tbl, labels, separator, weight, part);
