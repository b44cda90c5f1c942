-- From labelsets to the 2 × 2 table of each pair of labels. Two relations stand between them:
--   pairs   (grp, x_id, y_id, a)   the pairs that occur, with x_id <= y_id. The pair (0, 0) counts all instances
--   margins (grp, label_id, label, frequency, instances, irlbl, name_rank)

CREATE MACRO _ml_pair_limit() AS 64000000;

CREATE MACRO _ml_cooccurrences(sets_tbl) AS TABLE
SELECT grp, x_id, y_id, _ml_total(frequency) AS a
FROM (
    SELECT grp, x_id, unnest(label_ids) AS y_id, frequency
    FROM (
        SELECT grp, unnest(label_ids) AS x_id, label_ids, frequency
        FROM query_table(sets_tbl)
        WHERE len(label_ids) ^ 2 <= _ml_pair_limit() OR error(
            'One instance has ' || len(label_ids) || ' labels, which make too many pairs even with top_k or min_cooccurrence.'
        )
    )
    UNION ALL
    SELECT grp, 0, 0, frequency FROM query_table(sets_tbl)
)
WHERE x_id <= y_id
GROUP BY grp, x_id, y_id;

CREATE MACRO _ml_margins(pairs_tbl, names_tbl) AS TABLE
WITH _ml_diagonal AS (SELECT grp, x_id AS label_id, a AS frequency FROM query_table(pairs_tbl) WHERE x_id = y_id)

SELECT *, row_number() OVER (ORDER BY label)::INTEGER AS name_rank FROM _ml_frequencies_of('_ml_diagonal', names_tbl);

CREATE MACRO _ml_both_ways(pairs_tbl, least_count) AS TABLE
SELECT grp, x_id, y_id, a FROM query_table(pairs_tbl) WHERE x_id > 0 AND a >= least_count::DOUBLE
UNION ALL
SELECT grp, y_id, x_id, a FROM query_table(pairs_tbl) WHERE x_id < y_id AND a >= least_count::DOUBLE;

CREATE MACRO _ml_pair_grid(margins_tbl) AS TABLE
WITH _ml_sides AS MATERIALIZED (
    SELECT grp, label_id
    FROM (SELECT *, sum(siblings) OVER () AS pair_total FROM (SELECT *, count(*) OVER (PARTITION BY grp) AS siblings FROM query_table(margins_tbl)))
    WHERE pair_total <= _ml_pair_limit() OR error(format(
        'These labels make {:,} pairs, past the limit of {:,}. Ask for fewer with top_k or min_cooccurrence.',
        pair_total::BIGINT, _ml_pair_limit()
    ))
)

SELECT down.grp, down.label_id AS x_id, across.label_id AS y_id
FROM _ml_sides AS down
INNER JOIN _ml_sides AS across ON down.grp IS NOT DISTINCT FROM across.grp;

-- The grid is held so that all threads can scan it: its few labels would make work for only one.
CREATE MACRO _ml_every_pair(pairs_tbl, margins_tbl) AS TABLE
WITH _ml_grid AS MATERIALIZED (FROM _ml_pair_grid(margins_tbl))

SELECT every.grp, every.x_id, every.y_id, coalesce(a, 0) AS a
FROM _ml_grid AS every
LEFT JOIN query_table(pairs_tbl) AS seen
    ON least(every.x_id, every.y_id) = seen.x_id AND greatest(every.x_id, every.y_id) = seen.y_id
    AND every.grp IS NOT DISTINCT FROM seen.grp;

-- Rows of (grp, x_id, y_id, a) with the labels' names and the other three cells.
CREATE MACRO _ml_two_by_two(chosen_tbl, margins_tbl) AS TABLE
SELECT
    chosen.*,
    of_x.label AS x,
    of_y.label AS y,
    of_y.name_rank AS y_rank,
    greatest(of_x.frequency - a, 0) AS b,
    greatest(of_y.frequency - a, 0) AS c,
    greatest(of_x.instances - of_x.frequency - of_y.frequency + a, 0) AS d
FROM query_table(chosen_tbl) AS chosen
INNER JOIN _ml_few(margins_tbl) AS of_x ON x_id = of_x.label_id AND chosen.grp IS NOT DISTINCT FROM of_x.grp
INNER JOIN _ml_few(margins_tbl) AS of_y ON y_id = of_y.label_id AND chosen.grp IS NOT DISTINCT FROM of_y.grp;

-- The 2 × 2 tables that the options ask for: all, those seen together, or each label's closest.
CREATE MACRO _ml_chosen_pairs(pairs_tbl, names_tbl, measure, top_k, least_count) AS TABLE
WITH _ml_counted AS MATERIALIZED (FROM query_table(pairs_tbl)),

_ml_label_margins AS MATERIALIZED (FROM _ml_margins('_ml_counted', names_tbl)),

_ml_chosen AS (
    FROM query(_ml_call_text(
        CASE
            WHEN top_k::DOUBLE < 1 THEN error('top_k must be 1 or more.')
            WHEN top_k IS NOT NULL THEN '_ml_closest_pairs'
            WHEN least_count::DOUBLE > 0 THEN '_ml_both_ways'
            ELSE '_ml_every_pair'
        END,
        CASE
            WHEN top_k IS NOT NULL THEN ['_ml_counted', '_ml_label_margins', measure, top_k::VARCHAR, least_count::VARCHAR]
            WHEN least_count::DOUBLE > 0 THEN ['_ml_counted', least_count::VARCHAR]
            ELSE ['_ml_counted', '_ml_label_margins']
        END
    ))
)

FROM _ml_two_by_two('_ml_chosen', '_ml_label_margins');

-- Every 2 × 2 table that there is: those of the pairs seen together, and one for each two frequencies, since the tables
-- of the other pairs depend on nothing else.
CREATE MACRO _ml_distinct_tables(sets_tbl, names_tbl, pairs_tbl) AS TABLE
WITH _ml_counted AS MATERIALIZED (FROM query_table(pairs_tbl)),

_ml_label_margins AS MATERIALIZED (FROM _ml_margins('_ml_counted', names_tbl)),

_ml_by_frequency AS (SELECT grp, min(label_id) AS label_id FROM _ml_label_margins GROUP BY grp, frequency),

_ml_chosen AS (
    FROM _ml_both_ways('_ml_counted', 0)
    UNION ALL
    SELECT *, 0 FROM _ml_pair_grid('_ml_by_frequency')
)

FROM _ml_two_by_two('_ml_chosen', '_ml_label_margins');
