"""Stratified splits. `python -m benchmarks.splits` sets their quality beside iterative-stratification's."""

from functools import partial

import numpy as np

from benchmarks.harness import Case, Job
from benchmarks.inputs import SHARED, tags_file

_SEEDS = range(3)


def peer_parts(labels: np.ndarray, shares: np.ndarray, seed: int) -> np.ndarray:
    from iterstrat.ml_stratifiers import IterativeStratification

    order = np.random.RandomState(seed).permutation(len(labels))  # as its splitters do when asked to shuffle
    return IterativeStratification(labels[order], shares, np.random.RandomState(seed))[np.argsort(order)]


medium = partial(tags_file, 200_000, 100, 4, 1.0)
folds = Case("split", "5 folds of 200,000 instances with 100 labels, from a 0/1 matrix", inputs=medium)


def _matrix() -> np.ndarray:
    import mlsql

    return mlsql.load_labels(medium(), "tags").indicator()[0].astype(bool).toarray()


@folds.add("mlsql, with the load")
def load_and_split() -> Job:
    import mlsql

    labels = _matrix()
    return lambda: len(mlsql.load_labels(labels).split(5).arrow())


@folds.add("iterative-stratification", 5)
def with_peer() -> Job:
    from iterstrat.ml_stratifiers import MultilabelStratifiedKFold

    labels, splitter = _matrix(), MultilabelStratifiedKFold(5, shuffle=True, random_state=0)
    return lambda: sum(len(test) for _, test in splitter.split(labels, labels))


large = partial(tags_file, 1_000_000, 30_000, 5, 1.0)
sparse = Case("split-sparse", "5 folds of 1 million instances with 30,000 labels", repeats=1, inputs=large)


@sparse.add("mlsql")
def split_sparse() -> Job:
    import mlsql

    dataset = mlsql.load_labels(large(), "tags")
    return lambda: len(dataset.split(5).arrow())


def figures(labels: np.ndarray, parts: np.ndarray, shares: np.ndarray) -> list[float]:
    """Sechidis et al.'s LD (× 1,000), ED and FLZ: label balance, size error, and labels that a part lacks."""
    labels = labels[:, labels.any(axis=0)]
    held = np.array([labels[parts == part].sum(axis=0) for part in range(len(shares))])
    sizes, totals = np.bincount(parts)[:, None], held.sum(axis=0)
    odds = held / np.maximum(sizes - held, 1) - totals / np.maximum(len(labels) - totals, 1)
    return [1000 * np.abs(odds).mean(), np.abs(sizes[:, 0] - shares * len(labels)).mean(), (held == 0).sum()]


def compare_quality() -> None:
    import mlsql

    print("| File | Parts | LD × 1,000 | Peer | ED | Peer | FLZ | Peer | As good |\n|---|---|" + "--:|" * 6 + "---|")
    for path in sorted((SHARED / "mulan").glob("*.arff")):
        dataset = mlsql.load_labels(path)
        labels = dataset.indicator()[0].astype(bool).toarray()
        for title, shares in {
            "5": np.full(5, 0.2),
            "10": np.full(10, 0.1),
            "80/10/10": np.array([0.8, 0.1, 0.1]),
        }.items():
            sizes = {str(part): share for part, share in enumerate(shares)}
            ours = [dataset.split(sizes=sizes, seed=seed).arrow()["part"].cast("int64").to_numpy() for seed in _SEEDS]
            theirs = [peer_parts(labels, shares, seed) for seed in _SEEDS]
            means = np.array(
                [np.mean([figures(labels, parts, shares) for parts in runs], 0) for runs in (ours, theirs)]
            )
            worse = [name for name, (own, peer) in zip(("LD", "ED", "FLZ"), means.T, strict=True) if own > peer + 1e-9]
            cells = " | ".join(f"{value:.2f}" for value in means.T.flat)
            print(f"| {path.stem} | {title} | {cells} | {'not ' + ', '.join(worse) if worse else 'yes'} |", flush=True)


if __name__ == "__main__":
    compare_quality()
