import mlsql
from benchmarks.survey.shapes import SHAPES
from docs.generate import python_members
from mlsql import library
from mlsql.cli import COMMANDS
from mlsql.measures import MEASURES_FILE

READ_NO_ROWS = {
    "columns", "settings", "title", "caption", "has_texts", "part_paths", "close", "connection", "sample",
    "mlsql macros", "mlsql sample",
}  # fmt: skip
PART_OF_EVERY_ROUTE = {"connect", "sql", "view", "load_labels", "load_corpus", "load_predictions"}
SERVES_OTHER_ROUTES = {"mlsql explore"}


def test_the_speed_survey_takes_in_everything_public():
    label, run = mlsql.LabelDataset, mlsql.Predictions
    views = [*label.VIEWS, *label.TEXT_VIEWS, *mlsql.Corpus.VIEWS, *run.VIEWS, *run.MULTILABEL_VIEWS, *run.SCORE_VIEWS]
    timed = {name for shape in SHAPES.values() for task in shape.tasks for name, _ in task.routes(shape.load, views)}
    public = {
        *(f"view {name}" for name in views),
        *(name for name, macro in library.macros().items() if macro.is_public and macro.file != MEASURES_FILE),
        *(f"{owner}.{name}" for owner, members in python_members().items() for name in members),
        *(f"mlsql {name}" for name in COMMANDS),
    }
    excused = READ_NO_ROWS | PART_OF_EVERY_ROUTE | SERVES_OTHER_ROUTES
    assert {name for name in public - timed if name.rpartition(".")[2] not in excused} == set()
