"""A classifier's predictions beside the truth, single-label or multi-label."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from mlsql.catalog import Entry
from mlsql.confusion import MEANINGS, ConfusionMatrix
from mlsql.dataset import By
from mlsql.engine import Engine
from mlsql.errors import InputError, one_of
from mlsql.prediction_rows import PredictionRows
from mlsql.quoting import Sql, call, literal, with_relations
from mlsql.result import Axes, Result

if TYPE_CHECKING:
    from mlsql.labels import LabelDataset

_ANY: Any = object()
_METHODS = ("heydarian", "krstinic")


def _class_text(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return (
        None
        if value is None
        else str(value).lower()
        if str(value) in ("True", "False") and not isinstance(value, str)
        else str(value)
    )


class Predictions(PredictionRows):
    """Methods that take `by` answer for each value of those columns: each model, fold, day or segment."""

    KIND = "predictions"
    VIEWS = (
        "summary",
        "confusion_matrix",
        "class_metrics",
        "classification_report",
        "most_confused",
        "findings",
        "instances",
    )
    MULTILABEL_VIEWS = ("label_difficulty", "errors_by_label_count")
    SCORE_VIEWS = (
        "score_metrics",
        "roc_curve",
        "precision_recall_curve",
        "threshold_counts",
        "best_thresholds",
        "calibration",
        "top_k",
    )
    NEED_ROWS = ("instances", "errors", "compare")

    @staticmethod
    def load(engine: Engine, entry: Entry, source: Any, given: Mapping[str, Any]) -> None:
        from mlsql.loading.predictions import load_predictions

        load_predictions(engine, entry, source, given)

    def view_names(self) -> list[str]:
        scored = [
            name
            for name in self.SCORE_VIEWS
            if self.has_scores and (name != "top_k" or not self.settings.get("positive"))
        ]
        return [*super().view_names(), *(self.MULTILABEL_VIEWS if self.is_multilabel else ()), *scored]

    def summary(self, by: By = None, zero_division: int | str = 0) -> Result:
        """One row of overall metrics. Averages count an undefined value as `zero_division`: 0, 1 or "skip"."""
        arguments = "_ml_pairs", "_ml_names", str(zero_division), not by
        if not self.has_scores:
            return self._evaluation("_ml_prediction_summary", by, *arguments)
        ranked = {"_ml_ranked": "FROM _ml_rankings" + " WHERE false" * bool(self.settings.get("positive"))}
        return self._evaluation("_ml_scored_summary", by, *arguments, "_ml_ranked", "_ml_pooled", relations=ranked)

    def confusion_matrix(
        self,
        normalize: str | None = None,
        by: By = None,
        sparse: bool = False,
        labels: Sequence[Any] | None = None,
        method: str = "heydarian",
    ) -> ConfusionMatrix:
        """Rows are actual and columns predicted. `normalize` is "true", "pred" or "all"; `labels` picks classes."""
        if normalize is not None:
            one_of("normalization", normalize, filter(None, MEANINGS))
        shown = None if labels is None else list(map(_class_text, labels))
        keys = with_relations(self._relations(), call("_ml_confusion_axis", "_ml_pairs", "_ml_names"))
        keys = keys if shown is None else Sql(f"SELECT unnest({literal(shown)}::VARCHAR[])")
        rule = f" by {one_of('method', method, _METHODS).title()}'s rule" * self.is_multilabel
        caption = f"Rows are actual and columns predicted{rule}. {MEANINGS[normalize][0]}."
        axes = Axes("actual", "predicted", "value", keys, keys)
        cells = partial(
            self._evaluation,
            "_ml_confusion_matrix",
            by,
            "_ml_pairs",
            "_ml_names",
            method,
            normalize,
            axes=axes,
            caption=caption,
        )
        return ConfusionMatrix(**vars(cells(sparse, shown)), without_zeros=cells(True, shown), normalization=normalize)

    def _known(self, classes: list[Any]) -> list[str | None]:
        known = [label for (label,) in self._engine.rows(f"SELECT label FROM {self._table('_labels')}")]
        return [text and one_of("class", text, known) for text in map(_class_text, classes)]

    def _confusion_matrix_view(self, by: By = None) -> Result:
        cells = self.confusion_matrix(by=by)
        return cells.select("* EXCLUDE (value)").described(axes=cells.axes and replace(cells.axes, value="count"))

    def class_metrics(self, by: By = None, beta: float = 1) -> Result:
        """Each class against the rest: its 2 × 2 table, precision, recall, F1 and more."""
        return self._evaluation("_ml_class_metrics", by, "_ml_pairs", "_ml_names", beta)

    def classification_report(self, by: By = None, zero_division: int | str = 0) -> Result:
        """Precision, recall and F1 for each class, and then their averages."""
        return self._evaluation("_ml_classification_report", by, "_ml_pairs", "_ml_names", str(zero_division), not by)

    def most_confused(self, by: By = None, method: str = "heydarian") -> Result:
        """The cells off the diagonal, the largest first."""
        return self._evaluation("_ml_most_confused", by, "_ml_pairs", "_ml_names", method)

    def findings(self) -> Result:
        """Classes never predicted and the worst confusions, in plain words."""
        relations = self._relations() | {
            "_ml_each_class": call("_ml_class_metrics", "_ml_pairs", "_ml_names", 1),
            "_ml_confusions": call("_ml_most_confused", "_ml_pairs", "_ml_names", "heydarian"),
        }
        return self._result(relations, "_ml_prediction_findings", "_ml_each_class", "_ml_confusions")

    def _each_instance(self, macro: str, weight: str | None, *options: object) -> Result:
        """Given a weight column, the rows in which it is 0 are left out."""
        relations = self._relations_of(self._rows(), weight, "instance_id")
        return self._result(
            relations, macro, "_ml_rows", "_ml_pairs", "_ml_names", self.is_multilabel, *options, order="instance_id"
        )

    def instances(self) -> Result:
        """The rows as loaded: actual, predicted, whether they agree, and the source's other columns."""
        return self._each_instance("_ml_prediction_instances", None)

    def errors(self, actual: Any = _ANY, predicted: Any = _ANY, method: str = "heydarian") -> Result:
        """The instances behind a cell of the confusion matrix, or behind all errors. None is the class NULL."""
        is_fixed, weight = [side is not _ANY for side in (actual, predicted)], self._weight_column()
        if not any(is_fixed):
            one_of("method", method, _METHODS)
            counted = self._each_instance("_ml_prediction_instances", weight)
            return counted.select(rest="WHERE NOT correct").described(order="instance_id")
        classes = self._known([None if side is _ANY else side for side in (actual, predicted)])
        return self._each_instance("_ml_errors", weight, method, *classes, is_fixed)

    def score_metrics(self, by: By = None) -> Result:
        """Each label's areas under its ROC and precision-recall curves."""
        return self._of_scores("_ml_score_metrics", by, "_ml_curves", "_ml_names")

    def roc_curve(self, by: By = None) -> Result:
        """Each label's ROC curve."""
        return self._of_scores(
            "_ml_roc_curve", by, "_ml_curves", "_ml_names", order="label, true_positive_rate, false_positive_rate"
        )

    def precision_recall_curve(self, by: By = None) -> Result:
        """Each label's precision and recall at every threshold."""
        return self._of_scores(
            "_ml_precision_recall_curve", by, "_ml_curves", "_ml_names", order="label, threshold DESC"
        )

    def threshold_counts(self, by: By = None) -> Result:
        """Each label's 2 × 2 table at every threshold."""
        return self._of_scores("_ml_threshold_counts", by, "_ml_curves", "_ml_names", order="label, threshold DESC")

    def best_thresholds(self, metric: str = "f1", by: By = None) -> Result:
        """The threshold at which each label does best by f1, youden, mcc or accuracy."""
        return self._of_scores("_ml_best_thresholds", by, "_ml_curves", "_ml_names", metric)

    def calibration(self, bins: int = 10, by: By = None) -> Result:
        """In each bin of scores, the mean score beside how often the label was true."""
        return self._of_scores("_ml_calibration", by, "_ml_rankings", "_ml_names", bins)

    def top_k(
        self,
        k: int | Sequence[int] = (1, 3, 5),
        by: By = None,
        train: "LabelDataset | None" = None,
        a: float = 0.55,
        b: float = 1.5,
    ) -> Result:
        """Top-k accuracy, and precision, recall, nDCG and propensity-scored precision at k.

        Propensities come from the labels of `train`, or else from the truth.
        """
        if self.settings.get("positive"):
            raise InputError("top_k needs a score for each class, and these predictions have one in all.")
        frequencies = call("_ml_training_frequencies", "_ml_truth", "_ml_names")
        columns = "label, frequency, frequency / share AS instances"
        kept = train and train.label_stats().select(columns, "WHERE frequency > 0").readable_in(self._engine)
        relations = {"_ml_training": kept.sql if kept else frequencies}
        depths = list(k) if isinstance(k, Sequence) else [k]
        return self._of_scores(
            "_ml_top_k",
            by,
            "_ml_rankings",
            "_ml_names",
            "_ml_training",
            depths,
            a,
            b,
            relations=relations,
            keeps=(kept,),
        )

    def label_difficulty(self, by: By = None) -> Result:
        """Each label's F1 beside its frequency, IRLbl and SCUMBLE."""
        return self._evaluation("_ml_label_difficulty", by, "_ml_pairs", "_ml_names", "_ml_truth", "_ml_names")

    def errors_by_label_count(self, by: By = None) -> Result:
        """Error rates by the number of actual labels."""
        return self._evaluation("_ml_errors_by_label_count", by, "_ml_pairs")

    def errors_by_novelty(self, train: "LabelDataset", by: By = None) -> Result:
        """Error rates for the labelsets that a training set has, and for those that it lacks."""
        seen = train.labelsets().select("labels").readable_in(self._engine)
        return self._evaluation(
            "_ml_errors_by_novelty",
            by,
            "_ml_pairs",
            "_ml_names",
            "_ml_seen_sets",
            relations={"_ml_seen_sets": seen.sql},
            keeps=(seen,),
        )

    def compare(self, other: "Predictions", samples: int = 1000, seed: int = 0, key: str = "instance_id") -> Result:
        """Each metric of two models on the same instances, with a paired-bootstrap interval, and McNemar's test.

        `key` is the column that pairs their rows.
        """
        from mlsql.model_comparison import compare_models

        return compare_models(self, other, samples, seed, key)
