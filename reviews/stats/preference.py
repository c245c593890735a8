"""Who leads, and whether the lead is clear enough to be named a preference."""

from collections.abc import Sequence

import numpy as np

from reviews.stats.table import DUST, Bools, Floats, Ints, Items
from reviews.stats.win_rates import win_rates


def find_leader(items: Items) -> int | None:
    """The candidate whose win rate is over a half against every other."""
    margins = items.by_pair(2 * items.mean - 1)
    rivals_beaten = (margins - margins.T > DUST).sum(axis=1)
    leaders = np.flatnonzero(rivals_beaten == items.n_candidates - 1)
    return int(leaders[0]) if len(leaders) and len(items.pair) else None


def against_rivals(
    candidate: int, a: Ints, b: Ints, n_votes: Floats, score: Floats
) -> tuple[Bools, Ints, Floats]:
    """Which rows a candidate is in and, for those, its rival and its own score."""
    own = (a == candidate) | (b == candidate)
    is_a = a[own] == candidate
    return own, np.where(is_a, b[own], a[own]), np.where(is_a, score[own], n_votes[own] - score[own])


def lead_is_clear(items: Items, leader: int, errors: Sequence[int] = ()) -> bool:
    """Whether the leader's interval lies above a half against every rival.

    `errors` gives, for each rival, the number of further cases that each count as one lost vote.
    """
    a, b = np.divmod(items.pair, items.n_candidates)
    own, rival, score = against_rivals(leader, a, b, items.n_votes, items.score)
    lost = np.repeat(np.arange(len(errors)), np.array(errors, dtype=np.int64))
    rates = win_rates(
        np.concatenate([rival, lost]),
        np.concatenate([items.n_votes[own], np.ones(len(lost))]),
        np.concatenate([score, np.zeros(len(lost))]),
    )
    return all(rate.interval is not None and rate.interval[0] > 0.5 for rate in rates.values())
