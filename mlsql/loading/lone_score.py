"""Decides which class a single column of scores is for."""

from mlsql.engine import Engine
from mlsql.errors import InputError, one_of
from mlsql.messages import note
from mlsql.quoting import identifier


def _by_prediction(engine: Engine, schema: str) -> list[tuple[str, float, float]]:
    """Each predicted class with its lowest and highest score, the class with the lower mean first."""
    return engine.rows(
        f"SELECT label, min(_score), max(_score) FROM {schema}._instances "
        f"JOIN {schema}._labelsets ON _predicted = set_id JOIN {schema}._labels ON label_id = label_ids[1] "
        "GROUP BY label ORDER BY avg(_score), label"
    )


def positive_class(
    engine: Engine, schema: str, told: object, is_multilabel: bool, has_predictions: bool, is_optional: bool
) -> str | None:
    """As told, or the class predicted at the higher scores, or else the last.

    An optional column, which was found and not named, is left out if it is plainly something else.
    """
    schema = identifier(schema)
    labels = [label for (label,) in engine.rows(f"SELECT label FROM {schema}._labels ORDER BY label_id")]
    if is_multilabel or not 0 < len(labels) <= 2:
        if not is_optional:
            raise InputError(
                f"One score column suits two classes, and there are {len(labels)}. Name a column for each class."
            )
        note("The score column is left out: one score suits two classes.")
        return None
    if told is not None:
        return one_of("positive class", str(told).lower() if isinstance(told, bool) else str(told), labels)
    positive = labels[-1]
    if has_predictions and len(ranked := _by_prediction(engine, schema)) == 2:
        (_, lowest, top_of_lower), (positive, bottom_of_higher, _) = ranked
        if is_optional and min(lowest, bottom_of_higher) >= 0.5 and bottom_of_higher < top_of_lower:
            note(
                "The score column is left out: it looks like confidence in the prediction. To use it, "
                "name it with --scores."
            )
            return None
    note(f'The score is taken to be for class "{positive}" (see --positive).')
    return str(positive)
