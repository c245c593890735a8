"""A review's pairs, seen from the side of one candidate or the other."""

from typing import NamedTuple

from core.figures import Interval
from reviews.stats.judges.results import VerdictRanking
from reviews.stats.results import PairResult, Rank, Review


class Matchup(NamedTuple):
    candidate: str
    rival: str
    wins: int
    losses: int
    win_rate: float | None
    interval: Interval | None
    pair: PairResult

    @property
    def neither(self) -> int:
        return self.pair.ties + self.pair.both_bad

    @property
    def interval_any_reviewers(self) -> Interval | None:
        ends = self.pair.interval_any_reviewers
        return ends if self.candidate == self.pair.a else _turned(ends)

    @property
    def favoured_by(self) -> tuple[int, int]:
        """How many named reviewers lean to the candidate, and how many to its rival."""
        if self.pair.reviewers is None:
            return 0, 0
        for_a, for_b = self.pair.reviewers.for_a, self.pair.reviewers.for_b
        return (for_a, for_b) if self.candidate == self.pair.a else (for_b, for_a)

    @property
    def others_might_differ(self) -> bool:
        """Its lead is clear for these reviewers, and not for others like them."""
        theirs, others = self.interval, self.interval_any_reviewers
        return bool(theirs and others and others[0] <= 0.5 < theirs[0])


def _turned(ends: Interval | None) -> Interval | None:
    return ends and (1 - ends[1], 1 - ends[0])


def _both_sides(pair: PairResult) -> tuple[Matchup, Matchup]:
    rate = None if pair.win_rate is None else 1 - pair.win_rate
    return (
        Matchup(pair.a, pair.b, pair.a_wins, pair.b_wins, pair.win_rate, pair.interval, pair),
        Matchup(pair.b, pair.a, pair.b_wins, pair.a_wins, rate, _turned(pair.interval), pair),
    )


def seen_by(candidate: str, pair: PairResult) -> Matchup:
    return _both_sides(pair)[candidate == pair.b]


def matchups(review: Review) -> dict[str, dict[str, Matchup]]:
    """`[candidate][rival]`, both in the ranking's order. Each pair is there from both sides."""
    place = {rank.candidate: index for index, rank in enumerate(review.ranking)}
    found: dict[str, dict[str, Matchup]] = {name: {} for name in place}
    sides = (side for pair in review.pairs for side in _both_sides(pair))
    for side in sorted(sides, key=lambda side: place[side.rival]):
        found[side.candidate][side.rival] = side
    return found


def closest_matchup(review: Review, candidate: str) -> Matchup:
    """Of those with votes, the one that the candidate is least sure to win."""
    met = (one for one in matchups(review)[candidate].values() if one.pair.n_votes)
    return min(met, key=lambda one: one.interval[0] if one.interval else -1)


def each_pair_once(review: Review) -> list[Matchup]:
    """Every pair from the side of its higher-ranked candidate, the top of the ranking first."""
    done: set[str] = set()
    found: list[Matchup] = []
    for name, against in matchups(review).items():
        found += (matchup for rival, matchup in against.items() if rival not in done)
        done.add(name)
    return found


def groups(review: Review | VerdictRanking) -> list[list[Rank]]:
    """The ranked candidates, in groups that no vote links. Those without votes are in none."""
    found: dict[int, list[Rank]] = {}
    for rank in review.ranking:
        if rank.strength is not None:
            found.setdefault(rank.group, []).append(rank)
    return list(found.values())
