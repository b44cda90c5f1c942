-- Measures of how two labels x and y go together. a counts instances with both, b those with x only, c those with
-- y only, d those with neither, and n is their sum.
--
-- The comment above each gives its kind, range, whether x and y may be swapped, and other names. From these the
-- loader (mlsql/measures.py) makes the aliases and ml_measures(), and makes each formula compute in DOUBLE and give
-- NULL where it is undefined.

-- similarity, 0 to 1, symmetric, also tanimoto
CREATE MACRO ml_jaccard(a, b, c, d) AS a / (a + b + c);

-- similarity, 0 to 1, symmetric, also czekanowski nei_li sorensen
CREATE MACRO ml_dice(a, b, c, d) AS 2 * a / (2 * a + b + c);

-- similarity, 0 to 0.5, symmetric
CREATE MACRO ml_dice_2(a, b, c, d) AS a / (2 * a + b + c);

-- similarity, 0 to 1, symmetric
CREATE MACRO ml_jaccard_3w(a, b, c, d) AS 3 * a / (3 * a + b + c);

-- similarity, 0 to 1, symmetric
CREATE MACRO ml_sokal_sneath_1(a, b, c, d) AS a / (a + 2 * (b + c));

-- similarity, 0 to 1, symmetric, also simple_matching
CREATE MACRO ml_sokal_michener(a, b, c, d) AS (a + d) / n;

-- similarity, 0 to 1, symmetric, also gower_legendre
CREATE MACRO ml_sokal_sneath_2(a, b, c, d) AS 2 * (a + d) / (n + a + d);

-- similarity, 0 to 1, symmetric
CREATE MACRO ml_rogers_tanimoto(a, b, c, d) AS (a + d) / (n + b + c);

-- similarity, 0 to 1, symmetric
CREATE MACRO ml_faith(a, b, c, d) AS (a + d / 2) / n;

-- similarity, 0 to inf, symmetric
CREATE MACRO ml_intersection(a, b, c, d) AS a;

-- similarity, 0 to inf, symmetric
CREATE MACRO ml_inner_product(a, b, c, d) AS a + d;

-- similarity, 0 to 1, symmetric
CREATE MACRO ml_russell_rao(a, b, c, d) AS a / n;

-- distance, 0 to inf, symmetric, also manhattan cityblock squared_euclidean
CREATE MACRO ml_hamming(a, b, c, d) AS b + c;

-- distance, 0 to inf, symmetric
CREATE MACRO ml_euclidean(a, b, c, d) AS sqrt(b + c);

-- distance, 0 to 1, symmetric
CREATE MACRO ml_mean_manhattan(a, b, c, d) AS (b + c) / n;

-- distance, 0 to 0.25, symmetric
CREATE MACRO ml_vari(a, b, c, d) AS (b + c) / (4 * n);

-- distance, 0 to 1, symmetric
CREATE MACRO ml_size_difference(a, b, c, d) AS ((b + c) / n) ^ 2;

-- distance, 0 to 1, symmetric
CREATE MACRO ml_shape_difference(a, b, c, d) AS (n * (b + c) - (b - c) ^ 2) / n ^ 2;

-- distance, 0 to 1, symmetric
CREATE MACRO ml_pattern_difference(a, b, c, d) AS 4 * b * c / n ^ 2;

-- distance, 0 to 1, symmetric, also bray_curtis
CREATE MACRO ml_lance_williams(a, b, c, d) AS (b + c) / (2 * a + b + c);

-- distance, 0 to 2, symmetric
CREATE MACRO ml_hellinger(a, b, c, d) AS 2 * sqrt(1 - a / sqrt((a + b) * (a + c)));

-- distance, 0 to 1.4142, symmetric
CREATE MACRO ml_chord(a, b, c, d) AS sqrt(2 * (1 - a / sqrt((a + b) * (a + c))));

-- similarity, 0 to 1, symmetric, also ochiai otsuka
CREATE MACRO ml_cosine(a, b, c, d) AS a / sqrt((a + b) * (a + c));

-- similarity, -inf to inf, symmetric, also pmi
CREATE MACRO ml_gilbert_wells(a, b, c, d) AS ln(n * a / ((a + b) * (a + c)));

-- similarity, 0 to inf, symmetric, also lift mozley
CREATE MACRO ml_forbes_1(a, b, c, d) AS n * a / ((a + b) * (a + c));

-- similarity, 0 to inf, symmetric
CREATE MACRO ml_fossum(a, b, c, d) AS n * (a - 0.5) ^ 2 / ((a + b) * (a + c));

-- similarity, 0 to 1, symmetric
CREATE MACRO ml_sorgenfrei(a, b, c, d) AS a * a / ((a + b) * (a + c));

-- similarity, 0 to inf, symmetric
CREATE MACRO ml_mountford(a, b, c, d) AS 2 * a / (a * (b + c) + 2 * b * c);

-- similarity, -1 to 1, symmetric
CREATE MACRO ml_mcconnaughey(a, b, c, d) AS (a * a - b * c) / ((a + b) * (a + c));

-- similarity, -1 to 1, symmetric
CREATE MACRO ml_tarwid(a, b, c, d) AS (a * d - b * c) / (n * a + (a + b) * (a + c));

-- similarity, 0 to 1, symmetric, also driver_kroeber
CREATE MACRO ml_kulczynski_2(a, b, c, d) AS (a / (a + b) + a / (a + c)) / 2;

-- similarity, 0 to 2, symmetric
CREATE MACRO ml_johnson(a, b, c, d) AS a / (a + b) + a / (a + c);

-- similarity, -inf to inf, symmetric
CREATE MACRO ml_dennis(a, b, c, d) AS (a * d - b * c) / sqrt(n * (a + b) * (a + c));

-- similarity, 0 to 1, symmetric, also overlap
CREATE MACRO ml_simpson(a, b, c, d) AS a / (a + least(b, c));

-- similarity, 0 to 1, symmetric
CREATE MACRO ml_braun_blanquet(a, b, c, d) AS a / (a + greatest(b, c));

-- similarity, -0.5 to 1, symmetric
CREATE MACRO ml_fager_mcgowan(a, b, c, d) AS a / sqrt((a + b) * (a + c)) - 1 / (2 * sqrt(a + greatest(b, c)));

-- similarity, -inf to 1, symmetric
CREATE MACRO ml_forbes_2(a, b, c, d) AS (a * d - b * c) / ((a + least(b, c)) * (d + least(b, c)));

-- similarity, 0 to 1, symmetric
CREATE MACRO ml_sokal_sneath_4(a, b, c, d) AS (a / (a + b) + a / (a + c) + d / (b + d) + d / (c + d)) / 4;

-- similarity, 0 to 2, symmetric
CREATE MACRO ml_gower(a, b, c, d) AS (a + d) / sqrt((a + b) * (a + c) * (b + d) * (c + d));

-- similarity, 0 to inf, symmetric, also chi_square
CREATE MACRO ml_pearson_1(a, b, c, d) AS n * (a * d - b * c) ^ 2 / ((a + b) * (a + c) * (b + d) * (c + d));

-- similarity, 0 to 0.7071, symmetric
CREATE MACRO ml_pearson_2(a, b, c, d) AS sqrt(ml_pearson_1(a, b, c, d) / (n + ml_pearson_1(a, b, c, d)));

-- similarity, 0 to 1, symmetric
CREATE MACRO ml_pearson_3(a, b, c, d) AS sqrt(ml_phi(a, b, c, d) / (n + ml_phi(a, b, c, d)));

-- similarity, -1 to 1, symmetric, also pearson_heron_1 matthews
CREATE MACRO ml_phi(a, b, c, d) AS (a * d - b * c) / sqrt((a + b) * (a + c) * (b + d) * (c + d));

-- similarity, -1 to 1, symmetric
CREATE MACRO ml_pearson_heron_2(a, b, c, d) AS cos(pi() * sqrt(b * c) / (sqrt(a * d) + sqrt(b * c)));

-- similarity, 0 to inf, symmetric
CREATE MACRO ml_sokal_sneath_3(a, b, c, d) AS (a + d) / (b + c);

-- similarity, 0 to 1, symmetric, also ochiai_2
CREATE MACRO ml_sokal_sneath_5(a, b, c, d) AS a * d / sqrt((a + b) * (a + c) * (b + d) * (c + d));

-- similarity, -1 to 1, symmetric
CREATE MACRO ml_cole(a, b, c, d) AS (a * d - b * c) / CASE
    WHEN a * d >= b * c THEN least((a + b) * (b + d), (a + c) * (c + d))
    ELSE least((a + b) * (a + c), (b + d) * (c + d))
END;

-- similarity, -inf to inf, symmetric
CREATE MACRO ml_stiles(a, b, c, d) AS
ln(n * (abs(a * d - b * c) - n / 2) ^ 2 / ((a + b) * (a + c) * (b + d) * (c + d))) / ln(10);

-- similarity, -1 to 1, symmetric
CREATE MACRO ml_yule_q(a, b, c, d) AS (a * d - b * c) / (a * d + b * c);

-- distance, 0 to 2, symmetric
CREATE MACRO ml_yule_q_distance(a, b, c, d) AS 2 * b * c / (a * d + b * c);

-- similarity, -1 to 1, symmetric, also yule_y
CREATE MACRO ml_yule_w(a, b, c, d) AS (sqrt(a * d) - sqrt(b * c)) / (sqrt(a * d) + sqrt(b * c));

-- similarity, 0 to inf, symmetric
CREATE MACRO ml_kulczynski_1(a, b, c, d) AS a / (b + c);

-- similarity, -0.25 to 0.25, symmetric
CREATE MACRO ml_dispersion(a, b, c, d) AS (a * d - b * c) / n ^ 2;

-- similarity, -1 to 1, symmetric
CREATE MACRO ml_hamann(a, b, c, d) AS (a + d - b - c) / n;

-- similarity, -1 to 1, symmetric
CREATE MACRO ml_michael(a, b, c, d) AS 4 * (a * d - b * c) / ((a + d) ^ 2 + (b + c) ^ 2);

-- similarity, 0 to 1, symmetric
CREATE MACRO ml_goodman_kruskal(a, b, c, d) AS
(greatest(a, b) + greatest(c, d) + greatest(a, c) + greatest(b, d) - greatest(a + c, b + d) - greatest(a + b, c + d))
/ (2 * n - greatest(a + c, b + d) - greatest(a + b, c + d));

-- similarity, 0 to 0.5, symmetric
CREATE MACRO ml_anderberg(a, b, c, d) AS
(greatest(a, b) + greatest(c, d) + greatest(a, c) + greatest(b, d) - greatest(a + c, b + d) - greatest(a + b, c + d))
/ (2 * n);

-- similarity, 0 to 1, symmetric
CREATE MACRO ml_baroni_urbani_buser_1(a, b, c, d) AS (sqrt(a * d) + a) / (sqrt(a * d) + a + b + c);

-- similarity, -1 to 1, symmetric
CREATE MACRO ml_baroni_urbani_buser_2(a, b, c, d) AS (sqrt(a * d) + a - b - c) / (sqrt(a * d) + a + b + c);

-- similarity, 0 to 1, asymmetric
CREATE MACRO ml_peirce(a, b, c, d) AS (a + b) * c / (a * c + 2 * b * c + b * d);

-- similarity, -inf to inf, symmetric
CREATE MACRO ml_eyraud(a, b, c, d) AS n ^ 2 * (a * d - b * c) / ((a + b) * (a + c) * (b + d) * (c + d));

-- similarity, 0 to inf, asymmetric
CREATE MACRO ml_tarantula(a, b, c, d) AS a * (b + d) / (b * (a + c));

-- similarity, 0 to inf, asymmetric
CREATE MACRO ml_ample(a, b, c, d) AS abs(ml_tarantula(a, b, c, d));

-- similarity, -1 to 1, symmetric
CREATE MACRO ml_cohen_kappa(a, b, c, d) AS 2 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d));

-- similarity, -1 to 1, symmetric
CREATE MACRO ml_scott_pi(a, b, c, d) AS (4 * a * d - (b + c) ^ 2) / ((2 * a + b + c) * (2 * d + b + c));

-- similarity, -1 to 1, symmetric
CREATE MACRO ml_digby(a, b, c, d) AS ((a * d) ^ 0.75 - (b * c) ^ 0.75) / ((a * d) ^ 0.75 + (b * c) ^ 0.75);

-- similarity, 0 to inf, symmetric
CREATE MACRO ml_odds_ratio(a, b, c, d) AS a * d / (b * c);

-- similarity, 0 to 1, asymmetric, also conditional_probability
CREATE MACRO ml_confidence(a, b, c, d) AS a / (a + b);

-- similarity, -1 to 1, symmetric
CREATE MACRO ml_npmi(a, b, c, d) AS ml_gilbert_wells(a, b, c, d) / ln(n / a);

-- similarity, 0 to 0.6931, symmetric
CREATE MACRO ml_mutual_information(a, b, c, d) AS abs(
    _ml_xlog(a, (a + b) * (a + c) / n) + _ml_xlog(b, (a + b) * (b + d) / n)
    + _ml_xlog(c, (c + d) * (a + c) / n) + _ml_xlog(d, (c + d) * (b + d) / n)
) / n;

-- distance, 0 to 1, symmetric
CREATE MACRO ml_chi_square_p(a, b, c, d) AS _ml_erfc(sqrt(ml_pearson_1(a, b, c, d) / 2));
