"""How often different people who saw the same item chose alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reviews.stats.results import Agreement
from reviews.stats.table import SKIP, TIE, Floats, Ints, Items, VoteTable, distinct, totals


class Voices(NamedTuple):
    """One row per item. A named reviewer is one voice on it, shared among their votes."""

    a_wins: Floats
    b_wins: Floats
    ties: Floats
    n: Floats
    matching: Floats
    """How many ordered pairs of different voices are the same."""


def voices(items: Items, table: VoteTable, labels: Sequence[str | None], reviewer: Ints) -> Voices:
    """`table` is the one that was tallied. `reviewer` is each of its rows' place in `labels`."""
    counts = np.array([items.a_wins, items.b_wins, items.ties], dtype=np.float64)
    n, with_self = items.n_votes, items.n_votes
    named = np.array([label is not None for label in labels], dtype=bool)[reviewer] & (table.choice != SKIP)
    if named.any():
        votes, size, n_people = table.where(named), len(n), len(labels)
        keys, voice = distinct(items.places(votes) * n_people + reviewer[named])
        n_own = np.bincount(voice)
        item = keys // n_people
        own = np.bincount(np.minimum(votes.choice, TIE) * len(keys) + voice, minlength=3 * len(keys))
        cast = own.reshape(3, -1)
        shares = cast / n_own
        counts += [totals(item, change, size) for change in shares - cast]
        n = n + totals(item, 1 - n_own, size)
        with_self = with_self + totals(item, (shares**2).sum(axis=0) - n_own, size)
    return Voices(counts[0], counts[1], counts[2], n, (counts**2).sum(axis=0) - with_self)


def agreement(heard: Voices) -> Agreement:
    shared = heard.n >= 2
    if not shared.any():
        return Agreement()
    n, ties, agreeing = heard.n[shared], heard.ties[shared], heard.matching[shared]
    vote_pairs = n * (n - 1)

    # Krippendorff's alpha with each item counted in both orientations. That doubles every total, and
    # makes `a` and `b` equally common, so the order of the candidates' names cannot matter.
    n_values, n_ties = 2 * float(n.sum()), 2 * float(ties.sum())
    n_each_side = (n_values - n_ties) / 2
    observed = 2 * float(((vote_pairs - agreeing) / (n - 1)).sum())
    by_chance = (n_values**2 - 2 * n_each_side**2 - n_ties**2) / (n_values - 1)
    return Agreement(
        alpha=1 - observed / by_chance if by_chance else None,
        raw=float(agreeing.sum() / vote_pairs.sum()),
        n_items=len(n),
    )
