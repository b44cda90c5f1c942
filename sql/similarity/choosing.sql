-- Choosing a measure by name. The loader makes _ml_built_in_measures() from measures.sql.

-- Replaced on a connection by Database.register_measure.
CREATE MACRO _ml_registered_measures(of_kind) AS []::VARCHAR[];

CREATE MACRO _ml_measure_names(of_kind) AS _ml_built_in_measures(of_kind) || _ml_registered_measures(of_kind);

CREATE MACRO _ml_is_distance(measure) AS list_contains(_ml_measure_names('distance'), lower(measure));

-- A relation of a, b, c and d, with the measure added as `value`.
CREATE MACRO _ml_measured(cells_tbl, measure) AS TABLE
FROM _ml_select(
    cells_tbl,
    '*, ml_' || _ml_one_of('measure', lower(measure), _ml_measure_names('similarity') || _ml_measure_names('distance'))
    || '(a, b, c, d) AS value'
);
