-- Helpers for findings, which are rows of (finding, number, message, advice).

CREATE MACRO _ml_counted(amount, one, several) AS format('{:,} {}', round(amount)::BIGINT, CASE WHEN amount = 1 THEN one ELSE several END);

CREATE MACRO _ml_percent(share) AS format('{:.0f}%', 100 * share::DOUBLE);

CREATE MACRO _ml_shown(txt) AS '"' || left(txt::VARCHAR, 60) || '"';

-- An aggregate: the first few texts in order.
CREATE MACRO _ml_examples(txt) AS list_aggregate(min(txt, 3), 'string_agg', '; ') || CASE WHEN count(*) > 3 THEN '; …' ELSE '' END;
