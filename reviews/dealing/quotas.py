"""Dealing to personal links, so that every quota can be filled.

Always dealing the least-voted pair strands people: near the end, all that is left for the slowest
reviewer are pairs that they have seen. So the pool keeps one way of finishing the round, as pairs reserved
for each reviewer, and deals a pair only if the reservations can be rearranged around it. That is a
bipartite matching, kept whole by augmenting paths.

A pair that nobody has seen is always safe to deal, so nothing is reserved until there are none.
"""

from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence

from reviews.dealing.allowances import Allowances
from reviews.dealing.pool import Pool, StayOf, first, pairs_in

# For each reviewer reached: the pair they would take, and who would give it up (`None`: a spare place).
_Moves = dict[str, tuple[int, str | None]]


class QuotaPool(Pool):
    def __init__(
        self, n_pairs: int, votes_per_pair: int, allowances: Allowances, stay_of: StayOf | None = None
    ) -> None:
        super().__init__(n_pairs, votes_per_pair, stay_of)
        self._allowances = allowances
        self._reserved = dict.fromkeys(allowances.active, 0)
        self._n_reserved: Counter[str] = Counter()
        # For each pair, the places that no vote, hold or reservation takes. An abandoned pair keeps its
        # place, as its reviewer will find it again on coming back.
        self._free: list[int] = []
        self._spare = 0

    def deal(self, reviewer: str, pair: int, at: float) -> None:
        super().deal(reviewer, pair, at)
        self._allowances.use(reviewer)
        if reviewer not in self._reserved:
            super().answer(reviewer, pair, 0)  # A link that is out of the round holds nothing.
            return
        if self._reserved[reviewer] >> pair & 1:
            self._cancel(reviewer, pair)
        elif self._n_reserved[reviewer] > self._allowances.own_left(reviewer):
            self._cancel(reviewer, first(self._reserved[reviewer]))
        self._take_places(pair, 1)

    def answer(self, reviewer: str, pair: int, gain: int) -> None:
        had_place = (reviewer, pair) in self.held or (reviewer, pair) in self.abandoned
        super().answer(reviewer, pair, gain)
        self._take_places(pair, gain - had_place)

    def choose(self, reviewer: str) -> int | None:
        if not self._allowances.left(reviewer):
            return None
        if self._n_fresh or self._untouched:
            return self._left_for(reviewer, or_else=self._new_pair(reviewer))
        self._reserve_all()
        for wanted in self._by_preference(reviewer):
            if (pair := self._claim(reviewer, wanted)) is not None:
                return pair
        return self._abandoned_pair(reviewer)

    def n_left(self, reviewer: str) -> int:
        return min(self._allowances.left(reviewer), super().n_left(reviewer))

    def share(self, reviewer: str) -> int:
        return self._allowances.quotas[reviewer]

    def total_is_exact(self) -> bool:
        return not self._allowances.has_spare()

    def is_complete_after(self, reviewer: str, pair: int, gain: int) -> bool:
        last = super().is_complete_after(reviewer, pair, gain)
        return last or self.is_exhausted(apart_from=(reviewer, pair))

    def is_exhausted(self, apart_from: tuple[str, int] | None = None) -> bool:
        """Whether every reviewer has finished. Skips may have left some pairs short of votes."""
        if apart_from is None and super().is_exhausted():
            return True
        if any(hold != apart_from for holds in (self.held, self.abandoned) for hold in holds):
            return False
        if self._allowances.awaits_release():
            return False
        return all(self.choose(reviewer) is None for reviewer in self._reserved)

    def _open(self, numbers: range) -> None:
        super()._open(numbers)
        self._free += [self.votes_per_pair] * len(numbers)
        self._spare |= pairs_in(numbers)

    def _is_short(self, reviewer: str) -> bool:
        return self._n_reserved[reviewer] < self._allowances.own_left(reviewer)

    def _takeable(self, reviewer: str, pairs: int) -> int:
        return pairs & ~(self.seen[reviewer] | self._reserved[reviewer])

    def _reserve_all(self) -> None:
        """Reserve a pair for each unit of quota, as far as that can be done."""
        short = [reviewer for reviewer in self._reserved if self._is_short(reviewer)] if self._spare else []
        for reviewer in short:
            while self._is_short(reviewer) and (pairs := self._takeable(reviewer, self._spare)):
                self._reserve(reviewer, first(pairs))
        while any(map(self._is_short, short)) and self._rearrange(None, self._is_short):
            pass

    def _claim(self, reviewer: str, wanted: int) -> int | None:
        """A wanted pair that the reviewer can take without costing anyone else a reservation."""
        pairs = wanted & self._reserved[reviewer] or wanted & self._spare
        if pairs:
            return self._pick(pairs)
        owner = self._rearrange(reviewer, lambda other: bool(self._reserved[other] & wanted))
        if owner is None:
            return None
        # The owner may just have been given a wanted pair too, and either will do.
        pair = first(self._reserved[owner] & wanted)
        self._cancel(owner, pair)
        return pair

    def _rearrange(self, donor: str | None, is_goal: Callable[[str], bool]) -> str | None:
        """Find one more reservation for a reviewer who meets the goal, and say who got it.

        It comes from the spare places or from the donor, through as many swaps as it takes.
        """
        moves: _Moves = {}
        unreached = [reviewer for reviewer in self._reserved if reviewer != donor]
        givers: deque[str | None] = deque([None] if donor is None else [None, donor])
        while givers:
            giver = givers.popleft()
            offered = self._spare if giver is None else self._reserved[giver]
            for reviewer in unreached if offered else ():
                if pairs := self._takeable(reviewer, offered):
                    moves[reviewer] = first(pairs), giver
                    if is_goal(reviewer):
                        self._follow(moves, reviewer)
                        return reviewer
                    givers.append(reviewer)
            unreached = [reviewer for reviewer in unreached if reviewer not in moves]
        return None

    def _follow(self, moves: _Moves, taker: str | None) -> None:
        while taker is not None and taker in moves:
            pair, giver = moves[taker]
            if giver is not None:
                self._cancel(giver, pair)
            self._reserve(taker, pair)
            taker = giver

    def _left_for(self, reviewer: str, *, or_else: int) -> int:
        """A left pair goes first if everyone is to see it anyway. Otherwise it would take another's place."""
        everyone_sees_all = self.votes_per_pair == len(self._allowances.quotas)
        pair = self.left_pair(reviewer) if everyone_sees_all else None
        return or_else if pair is None else pair

    def _abandoned_pair(self, reviewer: str) -> int | None:
        for pair, places in sorted(Counter(pair for _, pair in self.abandoned).items()):
            if self._free[pair] + places > 0 and not self.seen[reviewer] >> pair & 1:
                return pair
        return None

    def _reserve(self, reviewer: str, pair: int) -> None:
        self._reserved[reviewer] |= 1 << pair
        self._n_reserved[reviewer] += 1
        self._add_places(pair, -1)

    def _cancel(self, reviewer: str, pair: int) -> None:
        self._reserved[reviewer] ^= 1 << pair
        self._n_reserved[reviewer] -= 1
        self._add_places(pair, +1)

    def _take_places(self, pair: int, count: int) -> None:
        """A vote or a hold comes before a reservation."""
        self._add_places(pair, -count)
        for reviewer, reserved in self._reserved.items() if self._free[pair] < 0 else ():
            if self._free[pair] < 0 and reserved >> pair & 1:
                self._cancel(reviewer, pair)

    def _add_places(self, pair: int, count: int) -> None:
        was_spare = self._free[pair] > 0
        self._free[pair] += count
        if was_spare != (self._free[pair] > 0):
            self._spare ^= 1 << pair


class RoutedPool(QuotaPool):
    """Some reviewers may take only some pairs. Then no pair is safe to deal, so all are reserved at once."""

    def bar(self, barred: Mapping[str, int]) -> None:
        """Before any deal: the pairs that each reviewer may not take. They count as seen."""
        self._open_all()
        self.seen.update(barred)
        self.n_missing = sum(self._allowances.quotas.values())

    def carry_over(self, n_votes: Sequence[int], answered_by: Callable[[str], int]) -> None:
        super().carry_over(n_votes, answered_by)
        self.n_missing = sum(self._allowances.quotas.values())
        for pair, n in enumerate(n_votes):
            self._add_places(pair, -n)
