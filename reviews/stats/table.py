"""Votes as columns of integers, and their tallies by item: one case and one pair."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reviews.stats.columns import Columns, numbered

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

A_WINS, B_WINS, TIE, BOTH_BAD, SKIP = range(5)
CHOICES = {"a": A_WINS, "b": B_WINS, "tie": TIE, "both_bad": BOTH_BAD, "skip": SKIP}

# Sums of floats that differ by less than this differ by rounding.
DUST = 1e-9


class VoteTable(NamedTuple):
    """One row per ballot, skips too, turned so that `a` is the lower of the two candidates' numbers."""

    n_candidates: int
    case: Ints
    a: Ints
    b: Ints
    choice: Ints
    turned: Bools
    """The ballot had its candidates the other way round."""

    def where(self, rows: Bools | Ints) -> "VoteTable":
        size, case, a, b, choice, turned = self
        if rows.dtype == bool:
            if rows.all():
                return self
            rows = np.flatnonzero(rows)
        return VoteTable(size, case[rows], a[rows], b[rows], choice[rows], turned[rows])

    @property
    def pair(self) -> Ints:
        return self.a * self.n_candidates + self.b

    @property
    def score(self) -> Floats:
        """What each ballot gives `a`. A skip has none."""
        return np.array([1.0, 0.0, 0.5, 0.5, np.nan])[self.choice]


class Items(NamedTuple):
    """One row per item with a vote, in order of case. Both-bad votes are among the `ties`."""

    n_candidates: int
    case: Ints
    pair: Ints
    """`a * n_candidates + b`: a cell of the upper triangle of a square of candidates."""
    a_wins: Ints
    b_wins: Ints
    ties: Ints
    n_votes: Floats
    score: Floats

    @property
    def n_cases(self) -> int:
        return int(np.count_nonzero(np.bincount(self.case)))

    @property
    def mean(self) -> Floats:
        return self.score / self.n_votes

    def places(self, table: VoteTable) -> Ints:
        """Each vote's item. The table must be the one that was tallied, without its skips."""
        cells = self.n_candidates**2
        return np.searchsorted(self.case * cells + self.pair, table.case * cells + table.pair)

    def by_pair(self, values: Floats) -> Floats:
        """Sum a value of each item into the square of candidates."""
        size = self.n_candidates
        return totals(self.pair, values, size * size).reshape(size, size)


def totals(keys: Ints, values: ArrayLike, size: int = 0) -> Floats:
    return np.bincount(keys, weights=values, minlength=size).astype(np.float64, copy=False)


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """The keys that occur, in order, and each row's place among them. None may be negative."""
    size = int(keys.max(initial=0)) + 1
    if size > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    # Ticking off keys that lie close together is several times quicker than sorting them.
    occurs, places = np.zeros(size, dtype=bool), np.empty(size, dtype=np.int32)
    occurs[keys] = True
    found = np.flatnonzero(occurs)
    places[found] = np.arange(len(found))
    return found, places[keys].astype(np.int64)


def tabulate(columns: Columns, candidates: Iterable[str] = ()) -> tuple[list[str], list[str], VoteTable]:
    """The candidates' names, in order of code point, the cases', and the ballots as numbers for both."""
    (firsts, a), (seconds, b) = columns.numbered("a"), columns.numbered("b")
    names = sorted({*candidates, *firsts, *seconds})
    places = {name: place for place, name in enumerate(names)}
    cases, case = columns.numbered("case")
    a, b = _renumbered(firsts, a, places), _renumbered(seconds, b, places)
    return names, cases, orient(len(names), case, a, b, _renumbered(*columns.numbered("choice"), CHOICES))


def _renumbered(values: list[str], places: Ints, numbers: Mapping[str, int]) -> Ints:
    return numbered(values, numbers)[places]


def orient(n_candidates: int, case: Ints, a: Ints, b: Ints, choice: Ints) -> VoteTable:
    turned = a > b
    return VoteTable(n_candidates, case, np.minimum(a, b), np.maximum(a, b), turn(choice, turned), turned)


def turn(choice: Ints, turned: Bools) -> Ints:
    return choice ^ (turned & (choice <= B_WINS))


def tally(table: VoteTable) -> Items:
    # Sorting one packed integer per vote is several times faster than sorting rows by a key.
    pair_bits = (table.n_candidates**2).bit_length()
    packed = table.case << pair_bits
    packed |= table.pair
    packed <<= 2
    packed |= np.minimum(table.choice, TIE)
    packed = packed[table.choice != SKIP]
    packed.sort()

    outcome = packed & 3
    packed >>= 2
    starts_item = np.ones(len(packed), dtype=bool)
    starts_item[1:] = packed[1:] != packed[:-1]
    keys = packed[starts_item]
    outcome *= len(keys)
    outcome += np.cumsum(starts_item) - 1
    a_wins, b_wins, ties = np.bincount(outcome, minlength=3 * len(keys)).reshape(3, -1)
    return Items(
        n_candidates=table.n_candidates,
        case=keys >> pair_bits,
        pair=keys & ((1 << pair_bits) - 1),
        a_wins=a_wins,
        b_wins=b_wins,
        ties=ties,
        n_votes=(a_wins + b_wins + ties).astype(np.float64),
        score=a_wins + ties / 2,
    )
