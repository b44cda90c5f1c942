-- Each label's top_k closest others as (grp, x_id, y_id, a), without building every pair.
-- A pair never seen together has a value that depends only on the two frequencies, so those pairs are ranked once for
-- each distinct frequency, and only for labels that they could serve. Pairs with no defined value are left out.

CREATE MACRO _ml_ranked_by(cells_tbl, measure) AS TABLE
SELECT *, CASE WHEN _ml_is_distance(measure) THEN value ELSE -value END AS remoteness
FROM _ml_measured(cells_tbl, measure)
WHERE value IS NOT NULL;

-- A heap for each label, where a window would sort every pair.
CREATE MACRO _ml_nearest_few(ranked_tbl, top_k) AS TABLE
SELECT grp, x_id, unnest(best, recursive := TRUE)
FROM (
    SELECT grp, x_id, min({ 'remoteness': remoteness, 'y_rank': y_rank, 'y_id': y_id, 'a': a }, top_k::INTEGER) AS best
    FROM query_table(ranked_tbl)
    GROUP BY grp, x_id
);

CREATE MACRO _ml_closest_pairs(pairs_tbl, margins_tbl, measure, top_k, least_count) AS TABLE
WITH _ml_met AS NOT MATERIALIZED (FROM _ml_both_ways(pairs_tbl, coalesce(least_count, '0')) WHERE x_id <> y_id),

_ml_met_cells AS (FROM _ml_two_by_two('_ml_met', margins_tbl)),

_ml_met_ranked AS (FROM _ml_ranked_by('_ml_met_cells', measure)),

_ml_best_met AS MATERIALIZED (FROM _ml_nearest_few('_ml_met_ranked', top_k)),

_ml_classes AS MATERIALIZED (
    SELECT row_number() OVER () AS class_id, grp, frequency, instances, count(*) AS members
    FROM query_table(margins_tbl)
    WHERE coalesce(least_count::DOUBLE, 0) <= 0
    GROUP BY grp, frequency, instances
),

_ml_class_members AS MATERIALIZED (
    SELECT class_id, held.grp, label_id, name_rank, row_number() OVER (PARTITION BY class_id ORDER BY name_rank) AS place
    FROM query_table(margins_tbl) AS held
    INNER JOIN _ml_classes AS class ON held.frequency = class.frequency AND held.grp IS NOT DISTINCT FROM class.grp
),

_ml_class_cells AS (
    SELECT
        of_x.class_id AS x_class,
        of_y.class_id AS y_class,
        of_y.members,
        0 AS a,
        of_x.frequency AS b,
        of_y.frequency AS c,
        of_x.instances - of_x.frequency - of_y.frequency AS d
    FROM _ml_classes AS of_x
    INNER JOIN _ml_classes AS of_y ON of_x.grp IS NOT DISTINCT FROM of_y.grp
    WHERE of_x.frequency + of_y.frequency <= of_x.instances
),

_ml_class_pairs AS MATERIALIZED (SELECT x_class, y_class, members, remoteness FROM _ml_ranked_by('_ml_class_cells', measure)),

-- The labels whose list a stranger could enter, and how deep to look: past the label itself and all that it has met.
_ml_open_lists AS MATERIALIZED (
    SELECT member.grp, class_id, label_id, top_k::INTEGER + 1 + coalesce(met_total, 0) AS depth
    FROM _ml_class_members AS member
    INNER JOIN (SELECT x_class, min(remoteness) AS nearest FROM _ml_class_pairs GROUP BY x_class) ON class_id = x_class
    LEFT JOIN (SELECT grp, x_id, count(*) AS kept, max(remoteness) AS furthest FROM _ml_best_met GROUP BY ALL) AS best
        ON label_id = best.x_id AND member.grp IS NOT DISTINCT FROM best.grp
    LEFT JOIN (SELECT grp, x_id, count(*) AS met_total FROM _ml_met GROUP BY ALL) AS met
        ON label_id = met.x_id AND member.grp IS NOT DISTINCT FROM met.grp
    WHERE coalesce(kept, 0) < top_k::INTEGER OR nearest <= furthest
),

_ml_near_classes AS (
    SELECT x_class, y_class, remoteness, depth
    FROM _ml_class_pairs
    INNER JOIN (SELECT class_id AS x_class, max(depth) AS depth FROM _ml_open_lists GROUP BY class_id) USING (x_class)
    QUALIFY sum(members) OVER (PARTITION BY x_class ORDER BY remoteness) - sum(members) OVER (PARTITION BY x_class, remoteness) < depth
),

_ml_class_rankings AS (
    SELECT
        x_class,
        remoteness,
        name_rank AS y_rank,
        label_id AS y_id,
        row_number() OVER (PARTITION BY x_class ORDER BY remoteness, name_rank) AS place
    FROM (SELECT *, unnest(range(1, least(depth, members) + 1)) AS place FROM _ml_near_classes INNER JOIN _ml_classes ON y_class = class_id)
    INNER JOIN _ml_class_members USING (class_id, place)
),

_ml_strangers AS (
    SELECT wanted.grp, wanted.label_id AS x_id, remoteness, y_rank, ranked.y_id, 0 AS a
    FROM (SELECT *, unnest(range(1, depth + 1)) AS place FROM _ml_open_lists) AS wanted
    INNER JOIN _ml_class_rankings AS ranked ON class_id = x_class AND wanted.place = ranked.place
    ANTI JOIN query_table(pairs_tbl) AS seen
        ON least(wanted.label_id, ranked.y_id) = seen.x_id AND greatest(wanted.label_id, ranked.y_id) = seen.y_id
        AND wanted.grp IS NOT DISTINCT FROM seen.grp
    WHERE wanted.label_id <> ranked.y_id
),

_ml_candidates AS (
    FROM _ml_best_met
    UNION ALL BY NAME
    FROM _ml_strangers
)

SELECT grp, x_id, y_id, a FROM _ml_nearest_few('_ml_candidates', top_k);
