"""The command that evaluates predictions."""

from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Parameter

from mlsql.cli.options import Choice, Flags, LabelCells, Output, Reading, Resources, Source, merged, open_dataset
from mlsql.cli.printing import emit, print_findings, section
from mlsql.confusion import ConfusionMatrix
from mlsql.errors import counted
from mlsql.output import text
from mlsql.predictions import Predictions
from mlsql.quoting import identifier

_SINGLE = {"balanced accuracy": "balanced_accuracy", "macro F1": "f1_macro", "kappa": "kappa", "MCC": "mcc"}
_MULTI = {"Hamming loss": "hamming_loss", "micro F1": "f1_micro", "macro F1": "f1_macro", "sample F1": "f1_samples"}
_SCORED = {"ROC AUC": "roc_auc", "average precision": "average_precision", "log loss": "log_loss"}


@Parameter(name="*", group="Predictions")
@dataclass(frozen=True, kw_only=True)
class Truth(Flags):
    actual: Annotated[str | None, Parameter(help="The column, or 0/1 columns, of true classes.")] = None
    predicted: Annotated[str | None, Parameter(help="The column, or 0/1 columns, of predicted classes.")] = None
    predictions: Annotated[str | None, Parameter(help="A separate file of predictions.")] = None
    scores: Annotated[str | None, Parameter(help="The score column or columns, or a separate file of scores.")] = None
    positive: Annotated[str | None, Parameter(help="The class that a lone score is for.")] = None
    threshold: Annotated[float | None, Parameter(help="Predict from the scores, at this threshold.")] = None
    multilabel: Annotated[
        bool | None, Parameter(negative="--single-label", help="Whether cells hold lists of labels.")
    ] = None


def evaluate_command(
    source: Source,
    /,
    *,
    show: Annotated[str | None, Parameter(help="Print one view, such as confusion_matrix or class_metrics.")] = None,
    by: Annotated[list[str] | None, Parameter(help="Answer for each value of a column.")] = None,
    normalize: Annotated[Literal["true", "pred", "all"] | None, Parameter(help="Show the matrix as shares.")] = None,
    method: Annotated[
        Literal["heydarian", "krstinic"], Parameter(help="The rule for a multi-label matrix.")
    ] = "heydarian",
    zero_division: Annotated[
        Literal["0", "1", "skip"], Parameter(help="What averages count an undefined value as.")
    ] = "0",
    truth: Truth = Truth(),
    cells: LabelCells = LabelCells(),
    reading: Reading = Reading(),
    choice: Choice = Choice(),
    output: Output = Output(),
    resources: Resources = Resources(),
) -> None:
    """Show how good predictions are, and where they err."""
    predictions: Predictions = open_dataset("predictions", source, choice, resources, merged(truth, cells, reading))
    matrix = predictions.confusion_matrix(normalize, by, method=method)
    if show == "confusion_matrix" or (show is None and output.is_chart):
        if not (output.is_for_reading and _print_matrix(matrix)):
            emit(matrix.described(caption=matrix.meaning()), output)
    elif show not in (None, "summary"):
        emit(predictions.view(str(show), by), output)
    elif show or not output.is_for_reading:
        emit(predictions.summary(by, zero_division), output)
    elif by:
        columns = ["instances", "accuracy", *_headline_figures(predictions).values()]
        emit(predictions.summary(by, zero_division).select(", ".join(map(identifier, by + columns))), output)
    else:
        with predictions.counted_once() as held:
            _print_evaluation(held, held.confusion_matrix(normalize, method=method), zero_division)


def _headline_figures(predictions: Predictions) -> dict[str, str]:
    return (_MULTI if predictions.is_multilabel else _SINGLE) | (_SCORED if predictions.has_scores else {})


def _print_matrix(matrix: ConfusionMatrix, title: str = "") -> bool:
    """As a square, if that fits the terminal."""
    square = matrix.small_square()
    if square is None or text.cell_len(text.terminal_table(square).splitlines()[1]) > text.terminal_width():
        return False
    print(title + text.terminal_table(square, matrix.meaning()))
    return True


def _print_evaluation(predictions: Predictions, matrix: ConfusionMatrix, zero_division: str) -> None:
    [summary] = predictions.summary(zero_division=zero_division).rows()
    classes = counted(summary["labels"], *(("label",) if predictions.is_multilabel else ("class", "classes")))
    print(f"{predictions.name}: {counted(summary['instances'], 'instance')}, {classes}")
    if not summary["instances"]:
        return
    name = "Subset accuracy" if predictions.is_multilabel else "Accuracy"
    print(
        f"\n{name} {summary['accuracy']:.4f} (95% interval {summary['accuracy_low']:.4f} to "
        f"{summary['accuracy_high']:.4f})."
    )
    figures = ", ".join(
        f"{title} {text.cell_text(summary[column], 'undefined')}"
        for title, column in _headline_figures(predictions).items()
    )
    print(text.paragraph(f"{figures[0].upper()}{figures[1:]}."))
    print_findings(predictions.findings())
    if not _print_matrix(matrix, "\nConfusion matrix\n"):
        section(
            "Most confused",
            predictions.most_confused().select("actual, predicted, count, share_of_actual"),
            10,
            "--show most_confused",
        )
    weakest = predictions.class_metrics().select(
        "label, support, precision, recall, f1", "ORDER BY f1, support DESC, label"
    )
    section("Classes, the weakest first", weakest, 12, "--show class_metrics")
