"""Checks that stored single-label predictions have one class on each side."""

from mlsql.engine import Engine
from mlsql.errors import InputError, counted
from mlsql.messages import note
from mlsql.quoting import identifier


def check_single_classes(engine: Engine, schema: str, has_predictions: bool) -> None:
    schema = identifier(schema)
    if not engine.value(f"SELECT count(*) FROM {schema}._labelsets WHERE len(label_ids) <> 1"):
        return

    def rows_with(column: str, size: str) -> list[tuple[int, object]]:
        """How many rows have a labelset of some size in a column, and the first of them."""
        sets = f"SELECT set_id FROM {schema}._labelsets WHERE len(label_ids) {size}"
        return engine.rows(
            f"SELECT count(*), min(instance_id) FROM {schema}._instances WHERE {column} IN ({sets}) HAVING count(*) > 0"
        )

    for column in ["_set_id", *["_predicted"] * has_predictions]:
        for _, instance in rows_with(column, "> 1"):
            raise InputError(
                f"Instance {instance} has several classes, but these predictions are single-label. See --multilabel."
            )
    for rows, instance in rows_with("_set_id", "= 0"):
        raise InputError(
            f"No actual class for {counted(rows, 'row')}, the first being instance {instance}. Leave them out, "
            "or pass --multilabel."
        )
    for rows, _ in rows_with("_predicted", "= 0") if has_predictions else ():
        note(f"No prediction for {counted(rows, 'row')}: each counts as an error, under NULL.")
