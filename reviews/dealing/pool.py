"""Which pair a reviewer gets next, and which way round.

Pairs, or stays on a case, are opened in the order of their numbers, so only those opened so far take any
memory. A set of pairs is an integer with one bit for each, which makes "the least-voted pair that this
reviewer has not seen" a few machine operations.
"""

import random
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

MAX_LEAD = 2

# After this long without an answer, a pair may be dealt to someone else.
HOLD_SECONDS = 600

StayOf = Callable[[int], range]


def first(pairs: int) -> int:
    """The lowest number in a set of pairs."""
    return (pairs & -pairs).bit_length() - 1


def pairs_in(numbers: range) -> int:
    return (1 << len(numbers)) - 1 << numbers.start


def lapsed(held: dict[tuple[str, int], float], now: float) -> Iterator[tuple[str, int]]:
    """Take out and give the holds that have lasted too long. `held` has the oldest first."""
    while held:
        hold, dealt_at = next(iter(held.items()))
        if now - dealt_at < HOLD_SECONDS:
            break
        del held[hold]
        yield hold


class _Seen(dict[str, int]):
    """Reviewers may join at any time, so each is looked up when first met."""

    def __init__(self, at_first: Callable[[str], int]) -> None:
        self._at_first = at_first

    def __missing__(self, reviewer: str) -> int:
        return self.setdefault(reviewer, self._at_first(reviewer))


class Pool:
    """The pool of a shared link, where anyone may take any pair that still needs a vote."""

    def __init__(self, n_pairs: int, votes_per_pair: int, stay_of: StayOf | None = None) -> None:
        """With `stay_of`, a reviewer is kept on a case as far as the other rules allow."""
        self.n_pairs = n_pairs
        self.votes_per_pair = votes_per_pair
        self.n_missing = n_pairs * votes_per_pair
        self.n_dealt: Counter[str] = Counter()
        self.seen: dict[str, int] = defaultdict(int)
        self.held: dict[tuple[str, int], float] = {}
        """When each unanswered (reviewer, pair) was dealt, oldest first."""
        self.abandoned: set[tuple[str, int]] = set()
        self._votes: list[int] = []
        self._wanting = self._left = 0
        # A pair's level is its votes and the reviewers who hold it now.
        self._levels: list[int] = []
        self._at_level: defaultdict[int, int] = defaultdict(int)
        self._stay_of = stay_of
        self._stays: dict[str, range] = {}
        # Opened with their stay, and not dealt yet.
        self._untouched = 0

    def carry_over(self, n_votes: Sequence[int], answered_by: Callable[[str], int]) -> None:
        """Before any deal: each pair's earlier votes. A reviewer's own count as seen."""
        self._open_all()
        barred = self.seen
        self.seen = _Seen(lambda reviewer: barred[reviewer] | answered_by(reviewer))
        self.n_missing -= sum(n_votes)
        self._votes = list(n_votes)
        for pair, n in enumerate(n_votes):
            self._move(pair, n)

    def deal(self, reviewer: str, pair: int, at: float) -> None:
        if self._stay_of:
            self._stays[reviewer] = self._stay_of(pair)
        if pair >= len(self._votes):
            self._open(range(len(self._votes), self._stays[reviewer].stop if self._stay_of else pair + 1))
        self._untouched &= ~(1 << pair)
        self.n_dealt[reviewer] += 1
        self.seen[reviewer] |= 1 << pair
        self.held[reviewer, pair] = at
        self._move(pair, +1)

    def answer(self, reviewer: str, pair: int, gain: int) -> None:
        """`gain` is 1 for a vote, 0 for a skip, and -1 for a vote changed into a skip."""
        was_held = self.held.pop((reviewer, pair), None) is not None
        if (reviewer, pair) in self.abandoned:
            self.abandoned.remove((reviewer, pair))
            self._left &= ~(1 << pair)
        self._move(pair, gain - was_held)
        self.n_missing = self._missing_after(pair, gain)
        was_wanting = self._votes[pair] < self.votes_per_pair
        self._votes[pair] += gain
        if was_wanting != (self._votes[pair] < self.votes_per_pair):
            self._wanting ^= 1 << pair

    def lapse(self, now: float) -> None:
        """Take back the pairs that have been held too long."""
        for hold in lapsed(self.held, now):
            self._take_back(*hold)

    def abandon(self, reviewer: str, pair: int) -> None:
        """Take a pair back at once."""
        del self.held[reviewer, pair]
        self._take_back(reviewer, pair)

    def choose(self, reviewer: str) -> int | None:
        """The pair to deal next. Asking deals nothing."""
        if (pair := self.left_pair(reviewer)) is not None:
            return pair
        if self._n_fresh or self._untouched:
            return self._new_pair(reviewer)
        return next(map(self._pick, self._by_preference(reviewer)), None)

    def left_pair(self, reviewer: str) -> int | None:
        """One that someone else left, and that has no vote and no holder. It holds up the result."""
        pairs = self._left and self._left & self._at_level[0] & ~self.seen[reviewer]
        return first(pairs) if pairs else None

    def n_left(self, reviewer: str) -> int:
        """The most pairs that the reviewer may yet be dealt."""
        return self._n_fresh + (self._wanting & ~self.seen[reviewer]).bit_count()

    def share(self, reviewer: str) -> int:
        """The most pairs that the reviewer was to be dealt when the round opened."""
        return self.n_pairs

    def total_is_exact(self) -> bool:
        return False

    def is_complete_after(self, reviewer: str, pair: int, gain: int) -> bool:
        """Whether this answer, which the pool has not had yet, is the round's last."""
        return self._missing_after(pair, gain) == 0

    def is_exhausted(self) -> bool:
        return self.n_missing == 0

    @property
    def _n_fresh(self) -> int:
        return self.n_pairs - len(self._votes)

    def _open(self, numbers: range) -> None:
        pairs = pairs_in(numbers)
        self._votes += [0] * len(numbers)
        self._levels += [0] * len(numbers)
        self._wanting |= pairs
        self._at_level[0] |= pairs
        self._untouched |= pairs

    def _open_all(self) -> None:
        self._open(range(len(self._votes), self.n_pairs))
        self._untouched = 0

    def _new_pair(self, reviewer: str) -> int:
        """One that nobody was dealt: of the reviewer's stay, a deserted one, the next, or another's."""
        if not self._stay_of:
            return len(self._votes)
        pairs = self._untouched & self._own_stay(reviewer) or self._untouched & ~self._others_stays(reviewer)
        if not pairs and self._n_fresh:
            return random.choice(self._stay_of(len(self._votes)))
        return self._pick(pairs or self._untouched)

    def _by_preference(self, reviewer: str) -> Iterator[int]:
        """Sets of pairs that the reviewer may take. A stay never comes before a pair with fewer votes."""
        for pairs in self._unseen_by_level(reviewer):
            if self._stay_of and (own := pairs & self._own_stay(reviewer)):
                yield own
            if self._stay_of and (free := pairs & ~self._others_stays(reviewer)):
                yield free
            yield pairs

    def _pick(self, pairs: int) -> int:
        """Any of those in the first stay."""
        if not self._stay_of:
            return first(pairs)
        stay = self._stay_of(first(pairs))
        there = (pairs & pairs_in(stay)) >> stay.start
        return random.choice([pair for place, pair in enumerate(stay) if there >> place & 1])

    def _own_stay(self, reviewer: str) -> int:
        return pairs_in(self._stays.get(reviewer, range(0)))

    def _others_stays(self, reviewer: str) -> int:
        pairs = 0
        for other in {holder for holder, _ in self.held} - {reviewer}:
            pairs |= self._own_stay(other)
        return pairs

    def _take_back(self, reviewer: str, pair: int) -> None:
        self.abandoned.add((reviewer, pair))
        self._left |= 1 << pair
        self._move(pair, -1)

    def _missing_after(self, pair: int, gain: int) -> int:
        votes, needed = self._votes[pair], self.votes_per_pair
        return self.n_missing + min(votes, needed) - min(votes + gain, needed)

    def _unseen_by_level(self, reviewer: str) -> Iterator[int]:
        for level in sorted(self._at_level):
            if level < self.votes_per_pair and (pairs := self._at_level[level] & ~self.seen[reviewer]):
                yield pairs

    def _move(self, pair: int, step: int) -> None:
        if step:
            self._at_level[self._levels[pair]] ^= 1 << pair
            self._levels[pair] += step
            self._at_level[self._levels[pair]] |= 1 << pair


class Sides:
    """Which candidate is A: a coin toss, unless that would put one there three times more than its rival."""

    def __init__(self) -> None:
        self._shown: Counter[tuple[str, str]] = Counter()

    def note(self, a: str, b: str) -> None:
        self._shown[a, b] += 1

    def draw(self, one: str, other: str) -> tuple[str, str]:
        lead = self._shown[one, other] - self._shown[other, one]
        one_first = secrets.randbits(1) if abs(lead) < MAX_LEAD else lead < 0
        return (one, other) if one_first else (other, one)
