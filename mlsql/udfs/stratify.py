"""Iterative stratification (Sechidis, Tsoumakas and Vlahavas 2011), a label at a time and not an instance at a time.

A unit is what must stay whole: an instance, or a group of them. Units are dealt out by their rarest label, and then
swapped between parts while that improves the balance. A seed fixes the outcome, whatever the thread count.
"""

import itertools
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, hstack, vstack

from mlsql.arrays import offsets_of

_VISITS = 120  # how many times two parts are searched for swaps
_SAMPLE = 2000  # units of a part that one visit looks at
_CANDIDATES = 128  # and how many of those it tries against each other
_SIZE_PRIORITY = 4  # of a part's size over its labels, where units differ in size
_COVER_PRIORITY = 20  # of a part's first instance of a label over any other
_SCARCE = 6  # a part that is due fewer units with a label than this may come to lack it


class Units(NamedTuple):
    amounts: csr_matrix  # how much of each label each unit holds
    sizes: np.ndarray
    likeness: np.ndarray  # a sort key that brings similar units together
    labels: int  # how many of the columns are labels; the rest are pairs

    @property
    def are_equal(self) -> bool:
        return bool((self.sizes == self.sizes[0]).all())


def _pair_columns(sets: csr_matrix, rows: np.ndarray) -> csr_matrix:
    """A 0/1 column for each pair of labels that more than one instance has."""
    lengths = np.diff(sets.indptr)
    later = np.repeat(sets.indptr[1:], lengths) - np.arange(sets.nnz) - 1
    firsts = np.repeat(np.arange(sets.nnz), later)
    seconds = firsts + 1 + np.arange(len(firsts)) - offsets_of(later)[firsts]
    keys, codes = np.unique(sets.indices[firsts] * np.int64(sets.shape[1]) + sets.indices[seconds], return_inverse=True)
    pairs = csr_matrix((np.ones(len(codes)), codes, offsets_of(later)[sets.indptr]), (sets.shape[0], len(keys)))
    return pairs[:, pairs.T @ np.bincount(rows, minlength=sets.shape[0]) > 1]


def _likeness(amounts: csr_matrix, totals: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    """The commonest labels in the high bits, and a hash of the others in the low ones."""
    marks = chance.integers(1 << 16, size=len(totals))
    commonest = np.argsort(-totals, kind="stable")[:32]
    marks[commonest] = 1 << 61 - np.arange(len(commonest))
    return np.asarray(
        csr_matrix((np.ones(amounts.nnz, np.int64), amounts.indices, amounts.indptr), amounts.shape) @ marks
    )


def _quotas(count: int, needs: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """How many of `count` units each part gets, if each goes to the neediest part that has room."""
    offers = np.minimum(limits, np.maximum(needs + 2, 0)).astype(np.int64)
    if offers.sum() < count:
        offers = np.minimum(limits, count)
    bidders = np.repeat(np.arange(len(needs)), offers)
    bids = np.arange(len(bidders)) - (offers.cumsum() - offers + needs)[bidders]
    return np.bincount(bidders[bids.argsort(kind="stable")[:count]], minlength=len(needs))


def _interleaved(quotas: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    """A run of parts in which each is evenly spread, so that every stretch of similar units is shared out."""
    parts = np.repeat(np.arange(len(quotas)), quotas)
    turns = np.arange(len(parts)) - (quotas.cumsum() - quotas - chance.random(len(quotas)))[parts]
    return np.asarray(parts[(turns / quotas[parts]).argsort(kind="stable")])


def _deal(units: Units, totals: np.ndarray, targets: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    """Label by label from the rarest, share out the units not yet placed to the parts that most lack that label."""
    amounts, sizes, count = units.amounts, units.sizes, len(targets)
    by_rarity = np.lexsort((chance.random(len(totals)), totals))
    ranks = np.argsort(by_rarity)
    turn, is_labelled = np.full(len(sizes), len(totals)), np.diff(amounts.indptr) > 0
    turn[is_labelled] = np.minimum.reduceat(ranks[amounts.indices], amounts.indptr[:-1][is_labelled])
    magnitude = np.frexp(sizes)[1]  # heavy units go first, and lighter ones make up for them
    order = np.lexsort((chance.permutation(len(sizes)), units.likeness, -magnitude, turn))
    ends = np.flatnonzero(np.diff(turn[order], append=-1) | np.diff(magnitude[order], append=0)) + 1

    columns, shares = amounts.tocsc(), targets / targets.sum()
    parts, filled = np.full(len(sizes), count), np.zeros(count)  # one past the last part stands for none yet
    for start, end in itertools.pairwise([0, *ends.tolist()]):
        batch = order[start:end]
        mass, rank = sizes[batch].sum(), turn[batch[0]]
        size = mass / len(batch)
        lag = ((filled.sum() + mass) * shares - filled) / size
        needs = lag + chance.random(count) * 1e-6
        if rank < len(totals):
            span = slice(*columns.indptr[by_rarity[rank] : by_rarity[rank] + 2])
            parts[batch] = count + 1
            held = np.bincount(parts[columns.indices[span]], columns.data[span], count + 2)
            lack = (held[:count].sum() + held[-1]) * shares - held[:count]
            # The parts that lag in size win the roundings.
            needs = lack * (len(batch) / held[-1]) + 0.49 * needs / (1 + np.abs(needs))
        room = np.ceil(np.minimum(np.maximum(targets - filled, 0) / size, len(batch))).astype(np.int64)
        room[room.argmax()] += max(0, len(batch) - room.sum())  # fractional sizes may not add up exactly
        parts[batch] = chosen = _interleaved(_quotas(len(batch), needs, room), chance)
        filled += np.bincount(chosen, sizes[batch], count)
    return parts


def _risks(held: np.ndarray, prices: np.ndarray) -> np.ndarray:
    """For each of two parts and each label, the cost of handing the other a unit with it: a last one, or a first."""
    return np.asarray(((held == 1).astype(float) - (held[::-1] == 0)) * prices)


class _Cover:
    """What swaps between two parts cost in labels that a part loses altogether, or gain in labels that it lacked."""

    def __init__(self, marks: csr_matrix, middle: int, held: np.ndarray, prices: np.ndarray) -> None:
        matters = (marks.getnnz(axis=0) > 0) & (held.sum(axis=0) > 1) & (held.min(axis=0) < _SCARCE)
        self.leaving, self.arriving = np.split(marks[:, matters].toarray(), [middle])
        self.held, self.prices = held[:, matters], prices[matters]
        self.risks, self.costs = np.zeros(self.held.shape), np.zeros((len(self.leaving), len(self.arriving)))
        self._update()

    def _update(self) -> None:
        change = _risks(self.held, self.prices) - self.risks
        self.risks += change
        if len(changed := np.flatnonzero(change.any(axis=0))):
            leaving, arriving, (out, back) = self.leaving[:, changed], self.arriving[:, changed], change[:, changed]
            self.costs += (leaving * out) @ (1 - arriving).T + (1 - leaving) @ (arriving * back).T

    def swap(self, out: int, back: int) -> None:
        self.held += np.outer([-1, 1], self.leaving[out] - self.arriving[back])
        self._update()


class _Swapper:
    """Lowers the sum, over parts and labels, of (amount held - amount due)² × the label's weight / the part's share,
    plus a price for each label that a part lacks."""

    def __init__(
        self, units: Units, weights: np.ndarray, shares: np.ndarray, parts: np.ndarray, chance: np.random.Generator
    ) -> None:
        self.likeness, self.shares, self.parts, self.chance = units.likeness, shares, parts, chance
        self.may_move = not units.are_equal  # equal units already fill each part exactly, and are only swapped
        self.points = points = units.amounts.copy()
        points.data *= np.sqrt(weights)[points.indices]
        holders = points.getnnz(axis=0)[: units.labels]
        scarce = np.flatnonzero((holders > 1) & (holders * shares.min() < _SCARCE))
        self.marks, self.holders = points[:, scarce].sign(), holders[scarce]
        self.prices = _COVER_PRIORITY * (points[:, scarce].power(2).T @ np.ones(len(parts))) / self.holders
        if self.may_move:
            scale = np.sqrt(_SIZE_PRIORITY * (np.square(points.data).sum() or 1) / np.square(units.sizes).sum())
            self.points = points = hstack([points, csr_matrix(units.sizes[:, None] * scale)], format="csr")
        self.norms = points.power(2) @ np.ones(points.shape[1])
        membership = csr_matrix((np.ones(len(parts)), (parts, np.arange(len(parts)))), (len(shares), len(parts)))
        self.held, self.marks_held = membership @ points, membership @ self.marks

    def _candidates(self, members: np.ndarray, surplus: np.ndarray, risks: np.ndarray) -> np.ndarray:
        """Those of a part's units that hold most of what it has too much of."""
        members = self.chance.choice(members, min(_SAMPLE, len(members)), replace=False)
        if not self.may_move:
            members = members[np.unique(self.likeness[members], return_index=True)[1]]
        costs = self.chance.random() * self.norms[members] - 2 * (self.points[members] @ surplus)
        costs += self.marks[members] @ risks
        return np.asarray(members[costs.argsort(kind="stable")[:_CANDIDATES]])

    def visit(self, one: int, other: int) -> bool:
        """Make the best swaps between two parts, and say whether there were any."""
        mine, theirs = self.shares[[one, other]]
        surplus = (self.held[one] * theirs - self.held[other] * mine).toarray()[0] / (mine + theirs)
        members = [np.flatnonzero(self.parts == part) for part in (one, other)]
        held = self.marks_held[[one, other]].toarray()
        prices = self.prices * np.minimum(self.holders * min(mine, theirs), 1) ** 3
        prices = np.round(prices * 2**24) / 2**24  # sums of these are exact, in whatever order BLAS adds them
        leaving, arriving = map(self._candidates, members, (surplus, -surplus), _risks(held, prices))

        def stacked(rows: csr_matrix) -> csr_matrix:
            nothing = csr_matrix((int(self.may_move), rows.shape[1]))  # a swap with nothing is a move
            return vstack([nothing, rows[leaving], -rows[arriving], nothing], format="csr")

        steps, middle = stacked(self.points), self.may_move + len(leaving)
        marks = stacked(self.marks)
        cover, products = _Cover(abs(marks), middle, held, prices), (steps @ steps.T).toarray()
        is_real = np.pad(np.ones(len(leaving) + len(arriving), bool), int(self.may_move))
        costs, together = products.diagonal() - 2 * (steps @ surplus), 2 * products[:middle, middle:]
        tolerance, taken = 1e-9 * products.max(initial=0), np.zeros(len(costs), bool)
        for _ in range(len(costs) if together.size else 0):
            changes = together + cover.costs + costs[:middle, None] + costs[middle:]
            out, back = divmod(int(changes.argmin()), changes.shape[1])
            if changes[out, back] >= -tolerance:
                break
            costs += 2 * (products[out] + products[middle + back])
            cover.swap(out, back)
            taken[[out, middle + back]] = True
            costs[taken & is_real] = np.inf
        if not taken.any():
            return False
        moved = np.concatenate([leaving, arriving])[taken[is_real]]
        self.parts[moved] = one + other - self.parts[moved]
        direction = csr_matrix(([-1.0, 1.0], ([one, other], [0, 0])), (len(self.shares), 1))
        transfer = direction @ csr_matrix(taken.astype(float))
        self.held, self.marks_held = self.held + transfer @ steps, self.marks_held + transfer @ marks
        return True

    def run(self) -> None:
        count, idle = len(self.shares), 0
        meetings = [
            (one, one + gap) for gap in range(1, min(count, _VISITS)) for one in range(min(count - gap, _VISITS))
        ]
        for one, other in itertools.islice(itertools.cycle(meetings), _VISITS):
            idle = 0 if self.visit(one, other) else idle + 1
            if idle > len(meetings) + 2:
                break


def _part_sizes(count: int, shares: np.ndarray) -> np.ndarray:
    return _quotas(count, count * shares, np.full(len(shares), count))


def _fill_empty_parts(parts: np.ndarray, sizes: np.ndarray, count: int) -> None:
    for empty in np.flatnonzero(np.bincount(parts, minlength=count) == 0):
        spare = np.flatnonzero(np.bincount(parts)[parts] > 1)
        parts[spare[sizes[spare].argmin()]] = empty


def _assign(
    amounts: csr_matrix,
    sizes: np.ndarray,
    labels: int,
    pair_weight: float,
    shares: np.ndarray,
    chance: np.random.Generator,
) -> np.ndarray:
    amounts.data /= sizes.max()
    totals = amounts.T @ np.ones(len(sizes))
    units = Units(amounts, sizes / sizes.max(), _likeness(amounts, totals, chance), labels)
    targets = _part_sizes(len(sizes), shares) if units.are_equal else shares * units.sizes.sum()
    parts = _deal(units, totals, targets, chance)
    weights = np.where(np.arange(len(totals)) < labels, 1, pair_weight) / np.sqrt(np.where(totals > 0, totals, 1))
    _Swapper(units, weights, targets / targets.sum() if targets.all() else shares, parts, chance).run()
    return parts


def stratify(
    sets: csr_matrix,
    rows: np.ndarray,
    weights: np.ndarray,
    groups: np.ndarray,
    shares: np.ndarray,
    pairs: bool,
    seed: int,
) -> np.ndarray:
    """The part of each instance, given its row of the 0/1 labelset matrix, its weight and its group from 0."""
    chance, labels, pair_weight = np.random.default_rng(seed), sets.shape[1], 1.0
    if pairs:
        extra, counts = _pair_columns(sets, rows), np.bincount(rows, minlength=sets.shape[0])
        ratio = (counts * np.diff(sets.indptr)).sum() / max((counts * np.diff(extra.indptr)).sum(), 1)
        pair_weight = min(ratio, 1)  # pairs must not drown the labels
        sets = hstack([sets, extra], format="csr")
    sizes = np.bincount(groups, weights)
    amounts = csr_matrix((weights, (groups, rows)), (len(sizes), sets.shape[0])) @ sets
    amounts.sort_indices()
    parts, counts_for = np.zeros(len(sizes), np.int64), sizes > 0
    if counts_for.any():
        parts[counts_for] = _assign(amounts[counts_for], sizes[counts_for], labels, pair_weight, shares, chance)
    parts[~counts_for] = chance.permutation(_interleaved(_part_sizes(int((~counts_for).sum()), shares), chance))
    _fill_empty_parts(parts, sizes, len(shares))
    return np.asarray(parts[groups])
