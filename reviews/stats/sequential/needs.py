"""The votes and cases that it takes to show a difference, by normal approximations.

They suppose the hardest field for that difference: the best candidate has just that lead over every rival,
and nobody votes a tie.
"""

from bisect import bisect_left
from collections.abc import Callable
from math import ceil, log, sqrt
from statistics import NormalDist
from typing import NamedTuple

from reviews.stats.sequential.betting import EVEN, goal, log_wealth

POWER = 0.8
# The correlation between two votes on one pair. The more alike they are, the less the second adds.
LIKENESS = 0.5
# The standard deviation of reviewers' own win rates, which comes of their differing tastes.
TASTE = 0.1

_MOST_CASES = 10**12
# Fewer cases than this show no preference even by a clean sweep.
_SHORTEST_SWEEP = 7
# What Student's quantile costs, next to the normal one.
_STUDENT_CASES = 3
# A round that may stop at any moment has more chances than the last: as much as this many standard errors.
_EARLY_LUCK = 0.2
# The votes that go to candidates who prove not to be the best, as a share of those that the proof takes.
_SEARCH = 0.15

_quantile = NormalDist().inv_cdf


class Need(NamedTuple):
    votes: int
    cases: int


def least(holds: Callable[[int], bool], most: int) -> int | None:
    """The least number from 1 to `most` at which, and from which on, something holds."""
    found = bisect_left(range(most + 1), True, lo=1, key=holds)
    return found if found <= most else None


def fixed_need(difference: float, n_candidates: int, votes_per_pair: int, n_matchups: int) -> Need:
    rate = EVEN + difference
    spread = _quantile(0.975) * EVEN + _sureness_of_each(n_candidates - 1) * sqrt(rate * (1 - rate))
    cases = ceil((spread / difference) ** 2 * _variance_left(votes_per_pair)) + _STUDENT_CASES
    cases = max(_SHORTEST_SWEEP, cases)
    return Need(cases * votes_per_pair * n_matchups, cases)


def adaptive_need(difference: float, n_candidates: int, votes_per_pair: int, n_cases: int) -> Need:
    rate, n_rivals = EVEN + difference, n_candidates - 1
    needed = goal(0.95) + log(min(2, votes_per_pair))
    # Every matchup must fit in the cases, but in the total of votes their luck evens out.
    each, overall = _sureness_of_each(n_rivals), _quantile(POWER) / sqrt(n_rivals)
    cases = _cases_to_win(rate, votes_per_pair, each, needed)
    # Repeats are dealt only when a matchup has run out of cases.
    by_first_votes = _cases_to_win(rate, 1, overall, needed)
    per_rival = (
        by_first_votes if by_first_votes <= max(n_cases, cases) else max(n_cases, cases) * votes_per_pair
    )
    # A total is the sum of skewed parts, so it lies above the sum of their medians.
    return Need(ceil(n_rivals * per_rival * (1 + _SEARCH * (1 - 1 / n_rivals))), cases)


def reviewers_matter_more(n_reviewers: int, n_cases: int, votes_per_pair: int) -> bool:
    """Whether the choice of reviewers adds more to a win rate's variance than the choice of cases."""
    return n_cases * TASTE**2 > n_reviewers * EVEN**2 * _variance_left(votes_per_pair)


def _cases_to_win(rate: float, n_votes: int, sureness: float, needed: float) -> int:
    """After how many cases, of `n_votes` each, a run of luck `sureness` below the mean has still won."""
    shrink = sqrt(_variance_left(n_votes))
    low, high = rate - shrink * rate, rate + shrink * (1 - rate)

    def has_won(n: int) -> bool:
        wins = min(n, max(0, n * rate - (sureness - _EARLY_LUCK) * sqrt(n * rate * (1 - rate))))
        return log_wealth(((low, n - wins), (high, wins)), EVEN) >= needed

    return least(has_won, _MOST_CASES) or _MOST_CASES


def _sureness_of_each(n_rivals: int) -> float:
    return _quantile(POWER ** (1 / n_rivals))


def _variance_left(n_votes: int) -> float:
    """The variance of a case's mean vote, as a share of one vote's."""
    return LIKENESS + (1 - LIKENESS) / n_votes
