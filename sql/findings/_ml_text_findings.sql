-- What to know about a multi-label dataset and its texts before modelling it, in plain words.
-- One row per finding that applies: its number, a message, and what to do.
CREATE MACRO _ml_text_findings(label_findings_tbl, duplicates_tbl) AS TABLE
FROM query_table(label_findings_tbl)
UNION ALL
SELECT
    'duplicate_texts',
    count(*),
    _ml_counted(count(*), 'text occurs', 'texts occur') || ' more than once, '
    || _ml_counted(count(*) FILTER (has_conflict), 'of them', 'of them') || ' with conflicting labels.',
    'See the duplicates view. Split with group= on the text, or copies will leak from training into test data.'
FROM query_table(duplicates_tbl)
HAVING count(*) > 0;
