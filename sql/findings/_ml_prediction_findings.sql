-- Where a classifier fails, in plain words.
-- One row per finding that applies: its number, a message, and what to do.
CREATE MACRO _ml_prediction_findings(class_metrics_tbl, confusions_tbl) AS TABLE
WITH _ml_per_class AS MATERIALIZED (FROM query_table(class_metrics_tbl)),

_ml_found AS (
    SELECT
        1 AS place, 'never_predicted' AS finding, count(*)::DOUBLE AS number,
        _ml_counted(count(*), 'class is', 'classes are') || ' never predicted: ' || _ml_examples(_ml_shown(label)) AS message,
        'Their recall is 0. Check the training data and the thresholds, or weight these classes up.' AS advice
    FROM _ml_per_class
    WHERE support > 0 AND tp + fp = 0
    UNION ALL
    SELECT
        2, 'never_actual', count(*),
        _ml_counted(count(*), 'predicted class is', 'predicted classes are') || ' never true: ' || _ml_examples(_ml_shown(label)),
        'Check that the truth and the predictions spell their classes alike.'
    FROM _ml_per_class
    WHERE support = 0 AND fp > 0
    UNION ALL
    SELECT
        2 + row_number() OVER (ORDER BY "count" DESC, actual, predicted), 'worst_confusion', "count",
        format(
            '{} is taken for {} {}, {} of its row.',
            _ml_shown(actual), _ml_shown(predicted), _ml_counted("count", 'time', 'times'), _ml_percent(share_of_actual)
        ),
        'Read those instances with errors(): the classes may overlap, or the truth may be wrong.'
    FROM (FROM query_table(confusions_tbl) WHERE actual IS NOT NULL AND predicted IS NOT NULL ORDER BY "count" DESC, actual, predicted LIMIT 3)
)

SELECT * EXCLUDE (place) FROM _ml_found WHERE number > 0 ORDER BY place;
