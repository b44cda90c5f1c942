-- The combinations of labels that occur only once.
-- One row per labelset, with the columns of ml_labelsets.
--
--   FROM ml_unique_labelsets('movies', 'genres');

CREATE MACRO _ml_unique_labelsets(sets_tbl, names_tbl) AS TABLE
FROM _ml_labelsets(sets_tbl, names_tbl) WHERE frequency <= 1;

CREATE MACRO ml_unique_labelsets(tbl, labels, separator := NULL, weight := NULL, "by" := NULL) AS TABLE
FROM _ml_on_labels('_ml_unique_labelsets', [], tbl, labels, separator, weight, "by");
