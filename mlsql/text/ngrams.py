"""Operations on coded token lists: replacing each token by others, n-grams, and counting."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql.arrays import CodedLists, encode, offsets_of, to_numpy


def replaced(tokens: CodedLists, replacements: CodedLists) -> CodedLists:
    """Each token replaced by the list, perhaps empty, that its code has in `replacements`."""
    sizes = np.diff(replacements.offsets)
    if (sizes == 1).all():
        return CodedLists(tokens.offsets, replacements.codes[tokens.codes], replacements.names)
    taken = pa.LargeListArray.from_arrays(replacements.offsets, replacements.codes).take(tokens.codes)
    return CodedLists(to_numpy(taken.offsets)[tokens.offsets], to_numpy(taken.values), replacements.names)


def renamed(tokens: CodedLists, names: pa.Array) -> CodedLists:
    """Under new names, which may merge several tokens into one."""
    codes, merged = encode(names)
    return CodedLists(tokens.offsets, codes[tokens.codes], merged)


def characters(tokens: CodedLists) -> CodedLists:
    """Each document as its characters, with one space between words."""
    words = pa.LargeListArray.from_arrays(tokens.offsets, tokens.names.take(tokens.codes))
    texts = pc.binary_join(words, pa.scalar(" ", pa.large_string()))
    codes, points = encode(pa.array(np.frombuffer("".join(texts.to_pylist()).encode("utf-32-le"), np.uint32)))
    names = pa.array(map(chr, points.to_pylist()), pa.large_string())
    return CodedLists(offsets_of(to_numpy(pc.utf8_length(texts))), codes, names)


def ngrams(tokens: CodedLists, shortest: int, longest: int, joiner: str) -> CodedLists:
    """Runs of neighbouring tokens. Each length is coded from the one before, so only distinct runs are spelt out."""
    owners, width = tokens.rows(), max(1, len(tokens.names))
    starts, codes, names = np.arange(len(owners)), tokens.codes, tokens.names
    found: list[tuple[np.ndarray, np.ndarray, pa.Array]] = []
    for length in range(1, longest + 1):
        if length > 1:
            fits = starts + length <= tokens.offsets[owners[starts] + 1]
            starts = starts[fits]
            codes, runs = encode(pa.array(codes[fits].astype(np.int64) * width + tokens.codes[starts + length - 1]))
            heads, tails = np.divmod(to_numpy(runs), width)
            names = pc.binary_join_element_wise(
                names.take(heads), tokens.names.take(tails), pa.scalar(joiner, names.type)
            )
        if length >= shortest:
            found.append((owners[starts], codes + sum(len(earlier) for *_, earlier in found), names))
    rows, all_codes = (np.concatenate([part[column] for part in found]) for column in (0, 1))
    offsets = offsets_of(np.bincount(rows, minlength=len(tokens.offsets) - 1))
    every_name = pa.concat_arrays([part[2] for part in found])
    return renamed(CodedLists(offsets, all_codes[np.argsort(rows, kind="stable")], every_name), every_name)


def counted(tokens: CodedLists) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Documents, codes and counts, for each token that occurs in a document."""
    keys, shift = tokens.keys()
    keys.sort()
    is_first = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    starts = np.flatnonzero(is_first)
    distinct = keys[starts]
    return (
        (distinct >> shift).astype(np.int32),
        (distinct & ((1 << shift) - 1)).astype(np.int32),
        np.diff(starts, append=len(keys)).astype(np.int32),
    )
