-- What to know about a multi-label dataset before modelling it, in plain words.
-- One row per finding that applies: its number, a message, and what to do.
--
--   FROM ml_label_findings('movies', 'genres');

-- What is left of a label without case, accents, word breaks and a plural s. Labels with digits keep their marks.
CREATE MACRO _ml_spelling_key(label) AS CASE
    WHEN regexp_matches(label, '[^\p{Latin}\s_.\-]') THEN lower(label)
    ELSE regexp_replace(regexp_replace(lower(strip_accents(label)), '[\s_.\-]', '', 'g'), '(...[^s])s$', '\1')
END;

CREATE MACRO _ml_label_findings(sets_tbl, names_tbl) AS TABLE
WITH _ml_holders AS NOT MATERIALIZED (SELECT unnest(label_ids) AS label_id, set_id, frequency FROM query_table(sets_tbl)),

_ml_uses AS MATERIALIZED (
    SELECT label_id, label, coalesce(uses, 0) AS uses, fingerprint
    FROM query_table(names_tbl)
    LEFT JOIN (SELECT label_id, sum(frequency) AS uses, bit_xor(hash(set_id)) AS fingerprint FROM _ml_holders GROUP BY label_id)
        USING (label_id)
    WHERE declared OR uses > 0
),

-- Equal fingerprints pick the candidates, and their lists of labelsets decide.
_ml_twins AS (
    SELECT string_agg(_ml_shown(label), ' = ' ORDER BY label) AS twins
    FROM (
        SELECT label, list_sort(list(set_id)) AS holders
        FROM _ml_holders
        INNER JOIN (SELECT label_id, label FROM _ml_uses WHERE uses > 1 QUALIFY count(*) OVER (PARTITION BY fingerprint) > 1) USING (label_id)
        GROUP BY label
    )
    GROUP BY holders
    HAVING count(*) > 1
),

_ml_respelt AS (
    SELECT string_agg(_ml_shown(label), ' and ' ORDER BY label) AS spellings FROM _ml_uses GROUP BY _ml_spelling_key(label) HAVING count(*) > 1
),

_ml_shape AS (
    SELECT
        sum(frequency) AS instances,
        sum(frequency) FILTER (len(label_ids) = 0) AS with_none,
        sum(frequency) FILTER (len(label_ids) = 1) AS with_one,
        count(*) AS set_total,
        count(*) FILTER (frequency <= 1) AS unique_total
    FROM _ml_distinct_sets(sets_tbl)
),

_ml_found AS (
    SELECT
        1 AS place, 'rare_labels' AS finding, count(*)::DOUBLE AS number,
        _ml_counted(count(*), 'label is', 'labels are') || ' too rare to split, with fewer than 5 instances: '
        || _ml_examples(_ml_shown(label)) AS message,
        'Five folds cannot each hold one. Merge or drop them, or collect more.' AS advice
    FROM _ml_uses
    WHERE uses > 0 AND uses < 5
    UNION ALL
    SELECT
        2, 'unused_labels', count(*),
        _ml_counted(count(*), 'declared label never occurs: ', 'declared labels never occur: ') || _ml_examples(_ml_shown(label)),
        'They lower the density and cannot be learnt. Leave them out of the model.'
    FROM _ml_uses
    WHERE uses = 0
    UNION ALL
    SELECT
        3, 'always_together', count(*),
        _ml_counted(count(*), 'group of labels always occurs', 'groups of labels always occur') || ' together: ' || _ml_examples(twins),
        'They say the same thing. Keep one of each group.'
    FROM _ml_twins
    UNION ALL
    SELECT
        4, 'spelling_variants', count(*),
        _ml_counted(count(*), 'group of labels differs', 'groups of labels differ') || ' only in spelling: ' || _ml_examples(spellings),
        'If they mean the same, merge them in the source; --ignore-case merges those that differ in case.'
    FROM _ml_respelt
    UNION ALL
    SELECT
        5, 'imbalance', max(uses) / min(uses),
        format('The most frequent label occurs {:,.0f} times as often as the rarest.', max(uses) / min(uses)),
        'Split with stratification, and report macro averages beside micro ones.'
    FROM _ml_uses
    WHERE uses > 0
    HAVING max(uses) >= 10 * min(uses)
    UNION ALL
    SELECT unnest([
        {
            'place': 6, 'finding': 'mostly_single_label', 'number': CASE WHEN with_one >= 0.8 * instances THEN with_one END,
            'message': _ml_counted(with_one, 'instance has', 'instances have') || ' a single label, ' || _ml_percent(with_one / instances) || ' of all.',
            'advice': 'Try a plain multi-class model as a baseline.'
        },
        {
            'place': 7, 'finding': 'many_unique_labelsets', 'number': CASE WHEN unique_total >= 0.4 * set_total THEN unique_total END,
            'message': _ml_counted(unique_total, 'labelset occurs', 'labelsets occur') || ' only once, ' || _ml_percent(unique_total / set_total) || ' of all.',
            'advice': 'Label powerset methods cannot learn those, and subset accuracy will be harsh. Prefer per-label methods.'
        },
        {
            'place': 8, 'finding': 'unlabelled_instances', 'number': with_none,
            'message': _ml_counted(with_none, 'instance has', 'instances have') || ' no label.',
            'advice': 'Check whether they are true negatives or were never labelled.'
        }
    ], recursive := TRUE)
    FROM _ml_shape
)

SELECT _ml_whole() AS grp, * EXCLUDE (place) FROM _ml_found WHERE number > 0 ORDER BY place;

CREATE MACRO ml_label_findings(tbl, labels, separator := NULL, weight := NULL) AS TABLE
FROM _ml_on_labels('_ml_label_findings', [], tbl, labels, separator, weight, NULL);
