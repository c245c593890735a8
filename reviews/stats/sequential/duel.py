"""One matchup's deals and answers, and what can be said of its win rate at any moment.

Why it is safe to look at any time, whatever the reviewers' timing:

1. Cases are dealt in a random order. Give each the answer that its *first* reviewer gives, or would give.
   In the order of dealing these scores are independent draws, as no answer can affect its own place. So
   with the stated confidence, no beginning of that list, of any length, rules out the true win rate.
2. In the order of arrival that would be false: votes for one side may come sooner. So a deal that is still
   out keeps its place, and counts as a loss for whichever side is being tested. The wealth of any beginning
   is then at most what it would be with the missing answers, so it rules out no more than in step 1.
3. A pair that is left goes first to the next reviewer, and the vote that it then gets fills its place. That
   supposes that people stop for reasons of their own, and not because of which side would have won. Any
   beginning may be used, so the deals that are out at the end of the list cost nothing.
4. Later votes on a case are not new evidence about new cases. A round that plans `depth` votes on each
   also keeps a second list, of the mean of each case's first `depth` votes. The lists share the risk.
5. A skip is no vote, so its deal leaves the list: the win rate is that of the pairs people can judge. A
   changed vote corrects the score in its place.
6. A rate counts as ruled out only if all the votes now in, as one mean for each case, rule it out too. That
   can only widen the interval. It keeps a lucky start from outweighing what came after.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from math import log
from typing import Literal

from reviews.stats.sequential.betting import EVEN, Scores, best_lower_end, goal, log_wealth, lower_end

Side = Literal[0, 1]
Score = float | None
"""For side 0. `None` while the deal is out."""
Worth = tuple[float, float]
"""The least that a case can turn out to be worth to each side."""

SIDES: tuple[Side, Side] = (0, 1)
SKIPPED = -1.0


@lru_cache(maxsize=4096)
def _worth(votes: tuple[float, ...], n_wanted: int) -> Worth:
    return sum(votes) / n_wanted, (len(votes) - sum(votes)) / n_wanted


def _for_side(counts: Mapping[Worth, int], side: Side, losses: int) -> Scores:
    scores = {0.0: losses}
    for worth, n in counts.items():
        if n:
            scores[worth[side]] = scores.get(worth[side], 0) + n
    return tuple(sorted(scores.items()))


class _Cases:
    """Each case's worth, at the place of its first deal that was not skipped."""

    __slots__ = ("counts", "unsettled", "worths")

    def __init__(self) -> None:
        self.worths: list[Worth | None] = []
        self.counts: dict[Worth, int] = {}
        self.unsettled: set[int] = set()

    def put(self, place: int, worth: Worth | None, *, settled: bool = True) -> None:
        if old := self.worths[place]:
            self.counts[old] -= 1
            self.unsettled.discard(place)
        self.worths[place] = worth
        if worth:
            self.counts[worth] = self.counts.get(worth, 0) + 1
            if not settled:
                self.unsettled.add(place)

    def beginnings(self, side: Side, losses: int) -> Iterator[Scores]:
        """The whole list, then each beginning that ends just before a gap."""
        yield _for_side(self.counts, side, losses)
        counts, end = Counter(self.counts), len(self.worths)
        for place in sorted(self.unsettled, reverse=True):
            if place - 1 not in self.unsettled:
                counts.subtract(Counter(filter(None, self.worths[place:end])))
                end = place
                yield _for_side(counts, side, losses)


class Duel:
    """`losses` below are further cases that each count as a vote against the side in question."""

    __slots__ = ("_by_case", "_changed", "_lists", "_means", "_scores")

    def __init__(self, depth: int = 1) -> None:
        self._scores: list[Score] = []
        self._by_case: dict[str, list[int]] = {}
        self._changed: set[str] = set()
        self._means = _Cases()
        self._lists = {n_deals: _Cases() for n_deals in {1, depth}}

    @property
    def n_lists(self) -> int:
        """How many lists share the risk."""
        return len(self._lists)

    @property
    def n_gaps(self) -> int:
        """How many cases were dealt and have no vote."""
        self._catch_up()
        return len(self._lists[1].unsettled)

    def deal(self, case: str, score: Score = None) -> int:
        """Note the next deal, and give its place."""
        place = len(self._scores)
        self._scores.append(score)
        self._by_case.setdefault(case, []).append(place)
        self._changed.add(case)
        return place

    def answer(self, case: str, place: int, score: Score) -> None:
        self._scores[place] = score
        self._changed.add(case)

    def scores(self, side: Side, losses: int = 0) -> Scores:
        """The mean vote of each case that has one."""
        self._catch_up()
        return _for_side(self._means.counts, side, losses)

    def is_above(self, side: Side, rate: float = EVEN, *, confidence: float = 0.95, losses: int = 0) -> bool:
        """Whether this side's interval lies above `rate`."""
        needed = goal(confidence)
        if log_wealth(self.scores(side, losses), rate) < needed:
            return False
        needed += log(self.n_lists)
        return any(log_wealth(scores, rate) >= needed for scores in self._beginnings(side, losses))

    def interval(
        self, confidence: float = 0.95, losses: tuple[int, int] = (0, 0)
    ) -> tuple[float, float] | None:
        """For side 0's win rate. `None` with votes on fewer than two cases."""
        if sum(n for _, n in self.scores(0)) < 2:
            return None
        return self._lower_end(0, confidence, losses[0]), 1 - self._lower_end(1, confidence, losses[1])

    def gaps_in_the_way(self, side: Side, rate: float, losses: int) -> int:
        """How many cases without a vote need one like the rest, for some beginning to be above `rate`."""
        scores, cases, needed = self.scores(0), self._lists[1], goal(0.95) + log(self.n_lists)
        usual = sum(score * n for score, n in scores) / max(1, sum(n for _, n in scores))
        counts: Counter[Worth] = Counter()
        gaps = sorted(cases.unsettled)
        for n_gaps, (after, gap) in enumerate(pairwise([-1, *gaps])):
            counts.update(filter(None, cases.worths[after + 1 : gap]))
            if log_wealth(_for_side(counts, side, losses), rate) >= needed:
                return n_gaps
            counts[usual, 1 - usual] += 1
        return len(gaps)

    def _lower_end(self, side: Side, confidence: float, losses: int) -> float:
        needed = goal(confidence)
        safe = best_lower_end(self._beginnings(side, losses), needed + log(self.n_lists))
        return min(safe, lower_end(self.scores(side, losses), needed))

    def _beginnings(self, side: Side, losses: int) -> Iterator[Scores]:
        for cases in self._lists.values():
            yield from cases.beginnings(side, losses)

    def _catch_up(self) -> None:
        """Work is put off until a question is asked, so that replaying a round visits each case once."""
        if not self._changed:
            return
        everything = (self._means, *self._lists.values())
        for cases in everything:
            cases.worths += [None] * (len(self._scores) - len(cases.worths))
        for case in self._changed:
            places = self._by_case[case]
            for place in places:
                if self._lists[1].worths[place]:
                    for cases in everything:
                        cases.put(place, None)
            if kept := [place for place in places if self._scores[place] != SKIPPED]:
                scores = (self._scores[place] for place in kept)
                self._put(kept[0], tuple([score for score in scores if score is not None]))
        self._changed.clear()

    def _put(self, place: int, votes: tuple[float, ...]) -> None:
        if votes:
            self._means.put(place, _worth(votes, len(votes)))
        for n_wanted, cases in self._lists.items():
            cases.put(place, _worth(votes[:n_wanted], n_wanted), settled=len(votes) >= n_wanted)
