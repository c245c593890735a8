"""Win rates, with intervals that take the case as the unit, for a sample whose size was fixed ahead."""

from typing import NamedTuple

import numpy as np

from core.figures import Interval
from core.intervals import clustered_interval
from reviews.stats.results import PairResult
from reviews.stats.table import CHOICES, Floats, Ints, Items, VoteTable, totals


class WinRate(NamedTuple):
    n_cases: int = 0
    rate: float | None = None
    interval: Interval | None = None


def win_rates(pair: Ints, n_votes: Floats, score: Floats) -> dict[int, WinRate]:
    """The win rate of each pair that has a vote, from one row per case and pair. Each case counts once."""
    cases, means = np.bincount(pair), score / n_votes
    centres = totals(pair, means) / np.maximum(cases, 1)
    squares, inverses = totals(pair, (means - centres[pair]) ** 2), totals(pair, 1 / n_votes)
    rates = {}
    for key in np.flatnonzero(cases).tolist():
        n_cases, rate = int(cases[key]), float(centres[key])
        variance = float(squares[key]) / max(1, n_cases - 1) / n_cases
        # As many independent votes would be as sure as these, were no case easier than another.
        n = n_cases**2 / float(inverses[key])
        rates[key] = WinRate(n_cases, rate, clustered_interval(rate, variance, n_cases, max_n=n))
    return rates


def pair_results(names: list[str], table: VoteTable, items: Items) -> list[PairResult]:
    n_pairs = len(names) ** 2
    counts = np.bincount(table.pair * len(CHOICES) + table.choice, minlength=n_pairs * len(CHOICES))
    by_pair = counts.reshape(n_pairs, len(CHOICES))
    rates = win_rates(items.pair, items.n_votes, items.score)
    results = []
    for pair in np.flatnonzero(by_pair.any(axis=1)).tolist():
        a, b = divmod(pair, len(names))
        a_wins, b_wins, ties, both_bad, skipped = by_pair[pair].tolist()
        n_cases, rate, interval = rates.get(pair, WinRate())
        results.append(
            PairResult(
                a=names[a],
                b=names[b],
                a_wins=a_wins,
                b_wins=b_wins,
                ties=ties,
                both_bad=both_bad,
                skipped=skipped,
                n_votes=a_wins + b_wins + ties + both_bad,
                n_cases=n_cases,
                win_rate=rate,
                interval=interval,
            )
        )
    return results
