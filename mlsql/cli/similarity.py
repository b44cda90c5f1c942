"""The command that shows which labels go together."""

from typing import Annotated

from cyclopts import Parameter

from mlsql.cli.options import Choice, Labels, Output, Reading, Resources, Source, merged, open_dataset
from mlsql.cli.printing import emit, section
from mlsql.labels import LabelDataset
from mlsql.output import text

_STRONGEST = 25


def similarity_command(
    source: Source,
    /,
    *,
    measure: Annotated[
        str, Parameter(help="Any name in `mlsql query 'FROM ml_measures()'`; jaccard by default.")
    ] = "jaccard",
    top_k: Annotated[int | None, Parameter(help="Keep each label's closest others.")] = None,
    min_cooccurrence: Annotated[float | None, Parameter(help="Keep pairs seen together this often.")] = None,
    by: Annotated[list[str] | None, Parameter(help="Answer for each value of a column.")] = None,
    labels: Labels = Labels(),
    reading: Reading = Reading(),
    choice: Choice = Choice(),
    output: Output = Output(),
    resources: Resources = Resources(),
) -> None:
    """Show which labels go together: the matrix if it fits the terminal, and otherwise the strongest pairs."""
    dataset: LabelDataset = open_dataset("labels", source, choice, resources, merged(labels, reading))
    result = dataset.similarity(measure, min_cooccurrence, top_k, by)
    if top_k or by or not output.is_for_reading:
        emit(result, output)
        return
    names = dataset.label_names()
    if names and not min_cooccurrence and len(names) * 8 < text.terminal_width():
        matrix = text.terminal_table(result.square(names))
        if max(map(text.cell_len, matrix.splitlines())) <= text.terminal_width():
            print(matrix, text.paragraph(result.caption), sep="\n")
            return
    section("", dataset.strongest_pairs(measure, _STRONGEST + 1, min_cooccurrence), _STRONGEST)
