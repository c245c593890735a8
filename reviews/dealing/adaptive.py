"""Dealing in an adaptive round. Like `pool`, it needs no database.

The tournament picks the matchup, and never the case: each matchup has a pool of its own, which deals its
cases in an order that was drawn before the first vote. That is what keeps the win rates fair.
"""

from collections import Counter

from reviews.dealing.allowances import Allowances
from reviews.dealing.layout import Layout
from reviews.dealing.pool import Pool, lapsed
from reviews.stats.sequential.results import Stop
from reviews.stats.sequential.tournament import Tournament


class AdaptivePool:
    """Its `tournament` is to be told of each deal before the pool is, under the key `(reviewer, pair)`.

    `allowances` is `None` on a shared link.
    """

    def __init__(
        self,
        layout: Layout,
        *,
        votes_per_pair: int = 1,
        budget: int | None = None,
        margin: float | None = None,
        allowances: Allowances | None = None,
    ) -> None:
        names = layout.candidates
        matchups = [(min(names[a], names[b]), max(names[a], names[b])) for a, b in layout.matchups]
        self.tournament = Tournament(
            names,
            dict(zip(matchups, layout.matchup_sizes, strict=True)),
            votes_per_pair=votes_per_pair,
            budget=budget,
            margin=margin,
            only_errored=layout.only_errored(),
        )
        self.n_dealt: Counter[str] = Counter()
        self._layout, self._allowances = layout, allowances
        self._indexes = {matchup: index for index, matchup in enumerate(matchups)}
        self._pools: dict[int, Pool] = {}
        # A pair's number is its matchup's index times this, plus its place in that matchup.
        self._stride = len(layout.cases)
        self._held: dict[tuple[str, int], float] = {}
        self._unanswered: set[tuple[str, int]] = set()
        self._with_left_pairs: set[int] = set()

    def pair(self, number: int) -> tuple[str, str, str]:
        """The case and the two candidates of a pair."""
        return self._layout.matchup_pair(*divmod(number, self._stride))

    def deal(self, reviewer: str, pair: int, at: float) -> None:
        index, place = divmod(pair, self._stride)
        self._pool(index).deal(reviewer, place, at)
        self.n_dealt[reviewer] += 1
        if self._allowances:
            self._allowances.use(reviewer)
        if self._allowances and reviewer not in self._allowances.active:
            self._abandon(reviewer, pair)  # A link that is out of the round holds nothing.
        else:
            self._held[reviewer, pair] = at
            self._unanswered.add((reviewer, pair))

    def answer(self, reviewer: str, pair: int, gain: int) -> None:
        index, place = divmod(pair, self._stride)
        self._pools[index].answer(reviewer, place, gain)
        self._held.pop((reviewer, pair), None)
        self._unanswered.discard((reviewer, pair))

    def lapse(self, now: float) -> None:
        for hold in lapsed(self._held, now):
            self._abandon(*hold)

    def choose(self, reviewer: str) -> int | None:
        if self._allowances and not self._allowances.left(reviewer):
            return None
        for index in sorted(self._with_left_pairs) if self.tournament.has_room else ():
            if (place := self._pools[index].left_pair(reviewer)) is not None:
                return index * self._stride + place
        for matchup in self.tournament.matchups():
            index = self._indexes[matchup]
            if (place := self._pool(index).choose(reviewer)) is not None:
                return index * self._stride + place
        return None

    def n_left(self, reviewer: str) -> int:
        if not self._held and self.choose(reviewer) is None:
            return 0
        has_pair = any(holder == reviewer for holder, _ in self._held)
        n_votes = self.tournament.budget - self.tournament.n_votes - has_pair
        n_left = max(0, min(n_votes, self._layout.n_pairs - self.n_dealt[reviewer]))
        return min(n_left, self._allowances.left(reviewer)) if self._allowances else n_left

    def share(self, reviewer: str) -> int:
        return self._allowances.quotas[reviewer] if self._allowances else self.tournament.budget

    def total_is_exact(self) -> bool:
        return False

    def is_exhausted(self, apart_from: tuple[str, int] | None = None) -> bool:
        """Whether every personal link has finished. A shared link may always bring someone new."""
        if not self._allowances or self._allowances.awaits_release():
            return False
        if any(hold != apart_from for hold in self._unanswered):
            return False
        return all(self.choose(reviewer) is None for reviewer in self._allowances.active)

    def stop_if_exhausted(self, apart_from: tuple[str, int]) -> Stop | None:
        """Skips use quota, so the reviewers can finish with some of the budget unspent."""
        sentence = "Inconclusive: every reviewer has finished, and no candidate is preferred."
        return Stop(reason="budget", leaders=[], sentence=sentence) if self.is_exhausted(apart_from) else None

    def _abandon(self, reviewer: str, pair: int) -> None:
        index, place = divmod(pair, self._stride)
        self._pools[index].abandon(reviewer, place)
        self._with_left_pairs.add(index)
        self.tournament.lapse((reviewer, pair))

    def _pool(self, index: int) -> Pool:
        if index not in self._pools:
            self._pools[index] = Pool(self._layout.matchup_sizes[index], self.tournament.votes_per_pair)
        return self._pools[index]
