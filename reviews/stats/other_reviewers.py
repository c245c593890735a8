"""Whether other reviewers like these would agree: win rates with both the case and the reviewer as units."""

from collections.abc import Sequence

import numpy as np

from core.figures import Interval
from core.intervals import wilson_interval
from reviews.stats.results import Favour, PairResult
from reviews.stats.table import DUST, SKIP, Floats, Ints, VoteTable, totals

FEWEST_REVIEWERS = 3


def add_other_reviewers(
    pairs: Sequence[PairResult], table: VoteTable, labels: Sequence[str | None], reviewer: Ints
) -> None:
    """`pairs` are the table's, in order. Votes that name nobody count together as one more reviewer."""
    named = np.array([label is not None for label in labels], dtype=bool)
    if named.sum() < FEWEST_REVIEWERS or not pairs:
        return
    order = np.argsort(table.pair, kind="stable")
    score, voted = table.score, table.choice != SKIP
    for pair, own in zip(pairs, np.split(order, np.flatnonzero(np.diff(table.pair[order])) + 1), strict=True):
        rows = own[voted[own]]
        people, voter = np.unique(reviewer[rows], return_inverse=True)
        if pair.interval is None or named[people].sum() < FEWEST_REVIEWERS:
            continue
        case = np.unique(table.case[rows], return_inverse=True)[1]
        pair.interval_any_reviewers = any_reviewers_interval(score[rows], case, voter, pair.interval)
        leans = totals(voter, score[rows] - 0.5)[named[people]]
        pair.reviewers = Favour(n=len(leans), for_a=(leans > DUST).sum(), for_b=(leans < -DUST).sum())


def any_reviewers_interval(score: Floats, case: Ints, voter: Ints, first: Interval) -> Interval:
    """From one pair's votes, with cases and voters numbered from 0. It holds the `first` interval."""
    n_votes = np.bincount(case)
    n_cases = len(n_votes)
    weight = 1 / (n_cases * n_votes[case])
    rate = float(weight @ score)
    residual = weight * (score - rate)

    def spread(group: Ints) -> float:
        return float((totals(group, residual) ** 2 / (1 - totals(group, weight))).sum())

    by_reviewer = spread(voter)
    by_case = max(spread(case) - spread(np.arange(len(score))), 0)
    variance = by_reviewer + by_case
    if variance < DUST**2:
        return first
    n_reviewers = 1 / float((totals(voter, weight) ** 2).sum())
    degrees = variance**2 / (by_reviewer**2 / (n_reviewers - 1) + by_case**2 / (n_cases - 1))
    n = min(n_cases**2 / float((1 / n_votes).sum()), rate * (1 - rate) / variance)
    low, high = wilson_interval(rate, n, max(1, degrees))
    return min(low, first[0]), max(high, first[1])
