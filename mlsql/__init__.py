"""mlsql: multi-label statistics, similarity, TF-IDF, clustering and classifier evaluation in DuckDB."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from mlsql.comparison import Comparison
from mlsql.corpus import Corpus
from mlsql.database import Database, connect
from mlsql.errors import DatabaseError, Error, InputError, LimitError, one_of
from mlsql.labels import LabelDataset
from mlsql.predictions import Predictions
from mlsql.result import Result
from mlsql.shortcuts import classification_report, confusion_matrix
from mlsql.split import Split
from mlsql.version import VERSION as __version__

__all__ = [
    "Comparison",
    "Corpus",
    "Database",
    "DatabaseError",
    "Error",
    "InputError",
    "LabelDataset",
    "LimitError",
    "Predictions",
    "Result",
    "Split",
    "__version__",
    "classification_report",
    "confusion_matrix",
    "connect",
    "load_corpus",
    "load_labels",
    "load_predictions",
    "sample",
]

_SAMPLES = {"recipes": "recipes.csv", "documents": "documents", "iris": "iris.csv"}


def sample(name: str) -> Path:
    """The path of a bundled sample: recipes, documents or iris."""
    return Path(str(files("mlsql.datasets") / _SAMPLES[one_of("sample", name, _SAMPLES)]))


def load_corpus(source: Any, text: str | None = None, **options: Any) -> Corpus:
    """Load documents into an in-memory database of their own."""
    return connect().load_corpus(source, text, **options)


def load_labels(source: Any, labels: Any = None, **options: Any) -> LabelDataset:
    """Load a multi-label dataset into an in-memory database of its own."""
    return connect().load_labels(source, labels, **options)


def load_predictions(source: Any, actual: Any = None, predicted: Any = None, **options: Any) -> Predictions:
    """Load predictions into an in-memory database of their own."""
    return connect().load_predictions(source, actual, predicted, **options)
