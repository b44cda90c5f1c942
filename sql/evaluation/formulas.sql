-- The formulas of classifier evaluation. Each is NULL where it is undefined.

CREATE MACRO _ml_f_beta(tp, fp, fn, beta) AS
_ml_div((1 + beta * beta) * tp::DOUBLE, (1 + beta * beta) * tp::DOUBLE + beta * beta * fn::DOUBLE + fp);

CREATE MACRO _ml_f_one(tp, fp, fn) AS _ml_div(2 * tp, 2 * tp + fp + fn);

CREATE MACRO _ml_binary_mcc(tp, fp, fn, tn) AS
_ml_div(tp::DOUBLE * tn - fp::DOUBLE * fn, sqrt((tp + fp)::DOUBLE * (tp + fn) * (tn + fp) * (tn + fn)));

-- What is left of a total, where a remainder at the size of rounding noise is 0.
CREATE MACRO _ml_rest(total, part) AS CASE WHEN total - part > 1e-12 * total THEN total - part ELSE 0 END;

-- An end of the 95% Wilson interval: side is -1 or 1.
CREATE MACRO _ml_wilson_end(hits, misses, side, z := 1.959963984540054::DOUBLE) AS CASE
    WHEN coalesce(hits + misses, 0) = 0 THEN NULL
    WHEN side < 0 AND hits = 0 THEN 0
    WHEN side > 0 AND misses = 0 THEN 1
    ELSE (hits + z * z / 2 + side * z * sqrt(hits::DOUBLE * misses / (hits + misses) + z * z / 4)) / (hits + misses + z * z)
END;

-- An undefined value as an average counts it: 0, 1, or NULL for 'skip'.
CREATE MACRO _ml_filled(x, undefined_as) AS coalesce(x, try_cast(undefined_as AS DOUBLE));

CREATE MACRO _ml_mean_of_defined(x, w) AS _ml_div(sum(x * w), sum(w) FILTER (x IS NOT NULL));

-- The same average, from the sum and the weight of the defined values.
CREATE MACRO _ml_filled_mean(total, defined, everything, undefined_as) AS
coalesce(_ml_div(total + (everything - defined) * try_cast(undefined_as AS DOUBLE), everything), _ml_div(total, defined));

-- A score as a probability. Rounding may carry one just past 0 or 1; a score further out is no probability.
CREATE MACRO _ml_probability(x) AS CASE WHEN x BETWEEN -0.001 AND 1.001 THEN least(greatest(x, 0), 1) END;

-- Clipped at the machine's epsilon, as in scikit-learn.
CREATE MACRO _ml_surprise(p) AS -ln(least(greatest(p, 2.220446049250313e-16), 1 - 2.220446049250313e-16));

CREATE MACRO _ml_shared_ids(ids, others) AS list_filter(ids, lambda id: list_contains(others, id));

CREATE MACRO _ml_other_ids(ids, others) AS list_filter(ids, lambda id: NOT list_contains(others, id));

CREATE MACRO _ml_ids_or(ids, fallback) AS CASE WHEN len(ids) > 0 THEN ids ELSE fallback END;
