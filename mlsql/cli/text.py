"""The command that weights terms, and the flags that say how a corpus is read."""

import sys
from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter

from mlsql.cli.options import Choice, Flags, Output, Reading, Resources, Source, merged, open_dataset
from mlsql.cli.printing import emit
from mlsql.corpus import Corpus
from mlsql.errors import InputError, counted
from mlsql.messages import printable
from mlsql.output.text import paragraph
from mlsql.quoting import identifier

_SHOWN_DOCUMENTS = 200


@Parameter(name="*", group="Corpus")
@dataclass(frozen=True, kw_only=True)
class Texts(Flags):
    text: Annotated[str | None, Parameter(help="A table's column of text.")] = None
    term: Annotated[str | None, Parameter(help="The term column of ready (document, term, count) rows.")] = None
    count: Annotated[str | None, Parameter(help="Their count column.")] = None
    metadata: Annotated[str | None, Parameter(help="A table of document properties, joined by name.")] = None
    tokenizer: Annotated[str | None, Parameter(help="auto, words or japanese.")] = None
    pattern: Annotated[str | None, Parameter(help="A regular expression that matches a token.")] = None
    keep_case: Annotated[bool | None, Parameter(help="Do not lower-case.")] = None
    keep_contractions: Annotated[bool | None, Parameter(help="Keep don't as one word.")] = None
    lemmas: Annotated[bool | None, Parameter(help="Japanese words in their dictionary form.")] = None
    pos: Annotated[str | None, Parameter(help="Japanese parts of speech to keep: noun,verb.")] = None
    ngrams: Annotated[str | None, Parameter(help="Runs of words: 2, or 1-2.")] = None
    char_ngrams: Annotated[str | None, Parameter(help="Runs of characters: 3, or 2-4.")] = None
    stop_words: Annotated[str | None, Parameter(help="english, portuguese, or a file with a word on each line.")] = None
    stem: Annotated[str | None, Parameter(help="A Snowball language, such as english.")] = None
    min_df: Annotated[
        str | None, Parameter(help="Keep terms in at least this many documents, or this share (0.1).")
    ] = None
    max_df: Annotated[str | None, Parameter(help="Keep terms in at most this many documents, or this share (0.9).")] = (
        None
    )
    max_terms: Annotated[int | None, Parameter(help="Keep this many of the most frequent terms.")] = None

    def given(self) -> dict[str, Any]:
        options = super().given()
        for name in {"min_df", "max_df"} & set(options):
            try:
                options[name] = int(options[name]) if options[name].isdigit() else float(options[name])
            except ValueError:
                raise InputError(f'{name} must be a number, not "{options[name]}".') from None
        return options


@Parameter(name="*", group="Weighting")
@dataclass(frozen=True, kw_only=True)
class Weighting(Flags):
    scheme: Annotated[
        str | None, Parameter(help="plain, plus_one, count, relative, sklearn, tidytext, quanteda or bm25.")
    ] = None
    sublinear: Annotated[bool | None, Parameter(help="Use 1 + ln(tf).")] = None
    norm: Annotated[str | None, Parameter(help="l1, l2 or none.")] = None
    min_total: Annotated[int | None, Parameter(help="Hide terms that occur less often in all.")] = None
    max_total: Annotated[int | None, Parameter(help="Hide terms that occur more often in all.")] = None


def tfidf_command(
    source: Source,
    /,
    *,
    k: Annotated[
        int, Parameter(name=["--k", "-k"], help="How many top terms, neighbours or matches; 10 by default.")
    ] = 10,
    show: Annotated[str | None, Parameter(help="Print one view, or neighbors.")] = None,
    search: Annotated[str | None, Parameter(help="Rank the documents for these words.")] = None,
    keyness: Annotated[str | None, Parameter(help="The terms typical of each value of this column.")] = None,
    weighting: Weighting = Weighting(),
    texts: Texts = Texts(),
    reading: Reading = Reading(),
    choice: Choice = Choice(),
    output: Output = Output(),
    resources: Resources = Resources(),
) -> None:
    """Weight the terms of a folder of texts, or of a text column. A terminal gets each document's top terms."""
    corpus: Corpus = open_dataset("corpus", source, choice, resources, merged(texts, reading))
    if search is not None:
        emit(corpus.search(search, k, weighting.scheme or "bm25"), output)
    elif keyness:
        terms = corpus.keyness(keyness)
        typical = (
            f"QUALIFY row_number() OVER (PARTITION BY {identifier(keyness)} ORDER BY log_likelihood DESC, term) <= {k}"
        )
        shown = terms.select(rest=f"WHERE direction = 'more' {typical}").described(order="log_likelihood DESC, term")
        emit(shown if output.is_for_reading else terms, output)
    elif show in ("top_terms", "neighbors"):
        emit(getattr(corpus, show)(k, **weighting.given()), output)
    elif show not in (None, "tfidf"):
        emit(corpus.view(str(show)), output)
    elif show or not output.is_for_reading:
        emit(corpus.tfidf(**weighting.given()), output)
    else:
        _print_top_terms(corpus, k, weighting)


def _print_top_terms(corpus: Corpus, k: int, weighting: Weighting) -> None:
    [size] = corpus.summary().rows()
    is_terminal = sys.stdout.isatty()
    most, space = (_SHOWN_DOCUMENTS, "\u00a0") if is_terminal else (size["documents"], " ")
    columns = corpus.top_terms(k, **weighting.given()).head(most * k).arrow().select(["document", "term", "weight"])
    by_document = defaultdict(list)
    for document, term, weight in zip(*columns.to_pydict().values(), strict=True):
        by_document[document].append(f"{term}{space}{weight:.2f}" if weight >= 1 else f"{term}{space}{weight:.4f}")
    print(f"{corpus.name}: {', '.join(counted(size[noun + 's'], noun) for noun in ('document', 'term', 'token'))}")
    print(f"Top terms by {weighting.scheme or 'plain'} weights:\n")
    for document in corpus.documents().select("document", f"ORDER BY document LIMIT {most}").arrow()[0].to_pylist():
        lead, terms = f"{document}: ", ", ".join(by_document[document]) or "(no term has any weight)"
        print(paragraph(terms, lead).replace(space, " ") if is_terminal else printable(lead + terms))
    if most < size["documents"]:
        print(f"\nThe first {most} documents are shown; --show top_terms --format csv gives all.")
