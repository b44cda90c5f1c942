"""The command that clusters labels or documents."""

from typing import Annotated, Literal

from cyclopts import Parameter

from mlsql.cli.kinds import open_any
from mlsql.cli.options import Choice, Labels, Output, Reading, Resources, Source
from mlsql.cli.printing import emit
from mlsql.cli.text import Texts, Weighting
from mlsql.errors import InputError, counted
from mlsql.output.files import write_chart
from mlsql.output.text import paragraph
from mlsql.tree import Tree

_DRAWN_LEAVES = 100
_LISTED_MEMBERS = 30


def cluster_command(
    source: Source,
    /,
    *,
    distance: Annotated[
        str | None, Parameter(help="For labels, any measure; for documents, a matrix distance.")
    ] = None,
    linkage: Annotated[
        str | None, Parameter(help="ward.D, ward.D2, single, complete, average, mcquitty, median or centroid.")
    ] = None,
    k: Annotated[
        int | None, Parameter(name=["--k", "-k"], help="How many clusters; by default the best silhouette's.")
    ] = None,
    height: Annotated[float | None, Parameter(help="Cut at this height instead.")] = None,
    show: Annotated[Literal["cut", "merges", "silhouette", "newick"] | None, Parameter(help="Print one thing.")] = None,
    items: Annotated[Literal["documents", "terms"] | None, Parameter(help="What to cluster in a corpus.")] = None,
    p: Annotated[float | None, Parameter(help="Minkowski's power.")] = None,
    names: Annotated[str | None, Parameter(help="A document column to name a chart's leaves by.")] = None,
    color: Annotated[str | None, Parameter(help="A document column to colour them by.")] = None,
    labels: Labels = Labels(),
    weighting: Weighting = Weighting(),
    texts: Texts = Texts(),
    reading: Reading = Reading(),
    choice: Choice = Choice(),
    output: Output = Output(),
    resources: Resources = Resources(),
) -> None:
    """Cluster the labels of a dataset, or the documents of a corpus, and print the tree and a cut."""
    dataset = open_any(source, {"labels": [labels], "corpus": [texts, weighting]}, reading, choice, resources)
    for_corpus = {"items": items, "p": p, **weighting.given()}
    choices = {name: value for name, value in {"distance": distance, "linkage": linkage, **for_corpus}.items() if value}
    if dataset.KIND == "labels" and (stray := [name for name in choices if name in for_corpus]):
        raise InputError(
            f"--{stray[0]} is for a corpus, and this is a label dataset. To read a column of text, pass --text."
        )
    tree = dataset.cluster(**choices)
    is_chosen = k is None and height is None
    if output.output and output.is_chart:
        count = tree.best_k() if is_chosen else max(row["cluster"] for row in tree.cut(k, height).rows())
        write_chart(tree.chart(count, names, color), output.output)
    elif show == "newick":
        print(tree.newick())
    elif show in ("merges", "silhouette"):
        emit(getattr(tree, show)(), output)
    elif show or not output.is_for_reading:
        emit(tree.cut(tree.best_k() if is_chosen else k, height), output)
    else:
        _print_tree(tree, tree.best_k() if is_chosen else k, height, is_chosen)


def _print_tree(tree: Tree, k: int | None, height: float | None, is_chosen: bool) -> None:
    clusters: dict[int, list[str]] = {}
    cut = tree.cut(k, height).rows()
    for row in cut:
        clusters.setdefault(row["cluster"], []).append(str(row["item"]))
    print(
        tree.text([row["cluster"] for row in cut])
        if len(cut) <= _DRAWN_LEAVES
        else f"{tree.caption} Too many to draw here: try -o tree.html."
    )
    print(f"\n{counted(len(clusters), 'cluster')}{', the number with the best silhouette (see --k)' * is_chosen}:")
    for number, members in clusters.items():
        rest = f" and {len(members) - _LISTED_MEMBERS:,} more" if len(members) > _LISTED_MEMBERS else ""
        print(paragraph(", ".join(members[:_LISTED_MEMBERS]) + rest, f"{number:>3}: "))
