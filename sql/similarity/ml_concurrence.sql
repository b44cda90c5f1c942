-- Which rare labels ride along with which frequent ones. A label is rare if its IRLbl is above MeanIR.
-- One row per rare and frequent label seen together; the rare labels with the highest SCUMBLE come first.
--
--   FROM ml_concurrence('movies', 'genres');

CREATE MACRO _ml_concurrence(sets_tbl, names_tbl, pairs_tbl) AS TABLE
WITH _ml_rarity AS MATERIALIZED (
    SELECT *, irlbl > avg(irlbl) OVER (PARTITION BY grp) AS is_rare FROM _ml_label_stats(sets_tbl, names_tbl)
)

SELECT
    pair.grp,
    x AS rare_label,
    y AS frequent_label,
    a AS together,
    rare.frequency AS rare_frequency,
    frequent.frequency AS frequent_frequency,
    ml_confidence(a, b, c, d) AS share_of_rare,
    rare.irlbl AS rare_irlbl,
    rare.scumble AS rare_scumble
FROM _ml_chosen_pairs(pairs_tbl, names_tbl, NULL, NULL, 1e-300) AS pair
INNER JOIN _ml_rarity AS rare ON x = rare.label AND pair.grp IS NOT DISTINCT FROM rare.grp
INNER JOIN _ml_rarity AS frequent ON y = frequent.label AND pair.grp IS NOT DISTINCT FROM frequent.grp
WHERE rare.is_rare AND NOT frequent.is_rare
ORDER BY pair.grp, round(rare.scumble, 12) DESC, x, a DESC, y;

CREATE MACRO ml_concurrence(tbl, labels, separator := NULL, weight := NULL, "by" := NULL) AS TABLE
FROM _ml_on_labels('_ml_concurrence', ['_ml_pairs'], tbl, labels, separator, weight, "by");
