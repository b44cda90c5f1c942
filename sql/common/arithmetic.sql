-- Arithmetic in which an undefined value is NULL, on every DuckDB version.

CREATE MACRO _ml_div(top, bottom) AS top::DOUBLE / nullif(bottom, 0);

CREATE MACRO _ml_ln(x) AS ln(CASE WHEN x > 0 THEN x::DOUBLE END);

CREATE MACRO _ml_sqrt(x) AS sqrt(CASE WHEN x >= 0 THEN x::DOUBLE END);

-- A sum of counts that keeps their type, where `sum` would give HUGEINT.
CREATE MACRO _ml_total(x) AS cast_to_type(coalesce(sum(x), 0), min(x));

CREATE MACRO _ml_mean(x, w) AS _ml_div(sum(x::DOUBLE * w), sum(w));

-- Sample standard deviation from sums. A difference at the size of rounding noise is 0.
CREATE MACRO _ml_sd_of_sums(n, total, squares) AS CASE
    WHEN n <= 1 THEN NULL
    WHEN squares - total * total / n <= 1e-13 * squares THEN 0
    ELSE _ml_sqrt((squares - total * total / n) / (n - 1))
END;

CREATE MACRO _ml_sd(x, w) AS _ml_sd_of_sums(sum(w), sum(x::DOUBLE * w), sum(x::DOUBLE * x * w));

CREATE MACRO _ml_cv(x, w) AS _ml_div(_ml_sd(x, w), _ml_mean(x, w));

-- x ln(x / y), which is 0 at x = 0.
CREATE MACRO _ml_xlog(x, y) AS CASE WHEN x = 0 THEN 0 ELSE x * _ml_ln(_ml_div(x, y)) END;

-- Sort by this and then by the name, and 2 comes before 10.
CREATE MACRO _ml_number(txt) AS CASE WHEN regexp_full_match(txt, '-?[0-9]+(\.[0-9]+)?') THEN txt::DOUBLE END;

CREATE MACRO _ml_finite(x) AS CASE WHEN isfinite(x) THEN x END;

-- The complementary error function for x >= 0, by Chiarella and Reichel's trapezoid sum with step 1/2.
CREATE MACRO _ml_erfc(x) AS CASE
    WHEN x < 0.001 THEN 1 - 2 / sqrt(pi()) * (x - x ^ 3 / 3)
    ELSE
        x / pi() * exp(-x * x)
        * (0.5 / (x * x) + list_sum(list_transform(range(1, 14), lambda k: exp(-k * k / 4) / (k * k / 4 + x * x))))
        + CASE WHEN x < 2 * pi() THEN 2 / (1 - exp(4 * pi() * x)) ELSE 0 END
END;
