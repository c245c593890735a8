"""Win rates over several reviews, in which each pair of candidates has the interval that its history allows.

A pair from one review keeps that review's rule. Adding rounds until one succeeds is looking early, so a pair
from several gets an anytime interval, over each case's mean vote in the order that cases were first dealt.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np

from core.figures import Interval
from reviews.stats.facts import RoundFacts
from reviews.stats.sequential.duel import SKIPPED, Duel, Score
from reviews.stats.sequential.live import LiveRates, Matchup, Turn, orient
from reviews.stats.standing_votes import StandingVotes
from reviews.stats.watching import ADAPTIVE, Rule, depth_of, rule_for
from reviews.stats.win_rates import win_rates


def pair_rule(asked_in: Sequence[RoundFacts]) -> Rule:
    return rule_for(asked_in[0]) if len(asked_in) == 1 else ADAPTIVE


class PooledRates(LiveRates):
    """Each pair has a confidence of its own, so one that a caller names is not used."""

    def __init__(self, turns: Iterable[Turn], standing: StandingVotes) -> None:
        self._standing = standing
        self._scores: defaultdict[Matchup, list[tuple[str, Score]]] = defaultdict(list)
        self._duels = {}
        for case, a, b, choice in turns:
            matchup, score_of = orient(a, b)
            if (score := score_of[choice]) != SKIPPED:
                self._scores[matchup].append((case, score))

    def interval(self, a: str, b: str, *, confidence: float = 0.95) -> Interval | None:
        return self._interval(a, b, (0, 0))

    def beats(self, a: str, b: str, *, confidence: float = 0.95, losses: int = 0) -> bool:
        """Cases that have changed count as lost too."""
        ends = self._interval(a, b, (losses + self._n_changed(a, b), 0))
        return ends is not None and ends[0] > 0.5

    def interval_with_losses(self, a: str, b: str) -> Interval | None:
        errors, n_changed = self._standing.only_errored, self._n_changed(a, b)
        return self._interval(
            a, b, (n_changed + errors.get(a, {}).get(b, 0), n_changed + errors.get(b, {}).get(a, 0))
        )

    def _n_changed(self, a: str, b: str) -> int:
        return self._standing.changed.get(orient(a, b)[0], 0)

    def _interval(self, a: str, b: str, losses: tuple[int, int]) -> Interval | None:
        if a > b:
            ends = self._interval(b, a, (losses[1], losses[0]))
            return ends and (1 - ends[1], 1 - ends[0])
        asked_in = self._standing.asked_in.get((a, b), [])
        rule = pair_rule(asked_in)
        if rule.kind == "anytime":
            return self._duel((a, b), asked_in).interval(rule.confidence, losses)
        cases = [votes for votes in self._by_case((a, b)).values() if votes]
        if len(cases) < 2:
            return None
        low, high = (_fixed(cases + [[lost]] * n) for lost, n in zip((0.0, 1.0), losses, strict=True))
        return low[0], high[1]

    def _by_case(self, matchup: Matchup) -> dict[str, list[float]]:
        cases: defaultdict[str, list[float]] = defaultdict(list)
        for case, score in self._scores[matchup]:
            cases[case] += [] if score is None else [score]
        return cases

    def _duel(self, matchup: Matchup, asked_in: Sequence[RoundFacts]) -> Duel:
        if matchup not in self._duels:
            duel, deals = Duel(), self._scores[matchup]
            if len(asked_in) == 1:
                duel = Duel(depth_of(asked_in[0]))
            else:
                deals = [(case, fmean(own) if own else None) for case, own in self._by_case(matchup).items()]
            for case, score in deals:
                duel.deal(case, score)
            self._duels[matchup] = duel
        return self._duels[matchup]


def _fixed(cases: list[list[float]]) -> Interval:
    n_votes, score = (np.fromiter(map(total, cases), np.float64) for total in (len, sum))
    ends = win_rates(np.zeros(len(cases), np.int64), n_votes, score)[0].interval
    assert ends is not None
    return ends
