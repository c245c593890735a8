"""This process's picture of a round's assignments and votes.

The database is the only truth. `RoundState` learns everything, this process's own writes included, by
reading the rows added since it last looked. So a rollback cannot mislead it, and any number of servers
agree. Writers hold the round's row, which makes its rows commit in the order of their ids.
"""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from django.utils import timezone

from core.db import fetch
from core.keeping import KeptWhileUsed
from evaluations.copies import load_copies
from reviews.check_pairs import check_schedule
from reviews.dealing.adaptive import AdaptivePool
from reviews.dealing.allowances import Allowances
from reviews.dealing.pool import Pool, Sides
from reviews.dealing.quotas import QuotaPool, RoutedPool
from reviews.dealing.singles import NOBODY
from reviews.loading.counting import standing_exclusions
from reviews.models import Link
from reviews.planning.routing import barred_by_link
from reviews.reviewing.round_contents import load_contents
from reviews.stats.identity import name_key

# One statement, so that no vote is read before its assignment.
_NEWS = """
    SELECT 0, id, pair_number, link_id, case_id, a, b, dealt_at
    FROM reviews_assignment WHERE round_id = %s AND id > %s
    UNION ALL
    SELECT 1, id, assignment_id, choice, NULL, NULL, NULL, cast_at
    FROM reviews_vote WHERE round_id = %s AND id > %s
"""


@dataclass(slots=True)
class Turn:
    """An assignment, and how it has been answered."""

    assignment_id: int
    link_id: str
    pair_number: int
    case_id: str
    a: str
    b: str
    dealt_at: float
    position: int = 0
    """1 for the link's first."""
    first_answered_at: float = math.inf
    sides_read: str = ""
    """In a round that stays on its cases, those whose output the link had been dealt before."""
    n_answers: int = 0
    counts: bool = False

    @property
    def is_check(self) -> bool:
        return self.pair_number < 0

    @property
    def hold(self) -> tuple[str, int]:
        return self.link_id, self.pair_number

    def candidate_on(self, side: str) -> str | None:
        return {"a": self.a, "b": self.b}.get(side)


class RoundState:
    def __init__(self, round_id: str, pool: Pool | AdaptivePool, excluded: Collection[str]) -> None:
        self.round_id = round_id
        self.pool = pool
        self.tournament = pool.tournament if isinstance(pool, AdaptivePool) else None
        self.sides, self.check_sides = Sides(), Sides()
        self.turns: defaultdict[str, list[Turn]] = defaultdict(list)
        """Each link's turns in order. Only the last is unanswered, unless a workbook was dealt ahead."""
        self._open: defaultdict[str, dict[int, Turn]] = defaultdict(dict)
        self.lock = threading.Lock()
        self._excluded = excluded
        self._stays = load_contents(round_id).layout.stays
        self._read: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        self._checks: dict[str, list[tuple[int, int]]] = {}
        self._by_assignment: dict[int, Turn] = {}
        self._last_assignment = self._last_vote = 0

    def open_turn(self, link_id: str) -> Turn | None:
        return next(iter(self._open[link_id].values()), None)

    def open_positions(self, link_id: str) -> list[int]:
        return list(self._open[link_id])

    def answered_positions(self, link_id: str) -> Sequence[int]:
        n_answered, first = self.n_answered(link_id), self.open_turn(link_id)
        if first is None or first.position > n_answered:
            return range(1, n_answered + 1)
        return [turn.position for turn in self.turns[link_id] if turn.n_answers]

    def was_dealt_ahead(self, turn: Turn) -> bool:
        """Its reviewer had other pairs in hand, so the time since it was dealt measures nothing."""
        turns = self.turns[turn.link_id]
        return turn is not turns[-1] or (len(turns) > 1 and turns[-2].first_answered_at > turn.dealt_at)

    def n_answered(self, link_id: str) -> int:
        return len(self.turns[link_id]) - len(self._open[link_id])

    def new_outputs(self, turn: Turn) -> str:
        """The sides whose output the reviewer had not met before this turn. A check pair's are always new."""
        before = (one for one in self.turns[turn.link_id] if one.assignment_id < turn.assignment_id)
        met = {name for one in before if one.case_id == turn.case_id for name in (one.a, one.b)} | {NOBODY}
        contents = load_contents(self.round_id)
        met.update([twin for name in met for twin in contents.layout.twins(turn.case_id, name)])
        if (rated := contents.earlier.rated_cases) and turn.case_id in rated.get(_person(turn.link_id), ()):
            met.update((turn.a, turn.b))
        return "ab" if turn.is_check else "a" * (turn.a not in met) + "b" * (turn.b not in met)

    def n_left(self, link_id: str) -> int:
        """The most turns that the link may yet be dealt."""
        n_pairs = self.pool.n_left(link_id)
        last = self.pool.n_dealt[link_id] + n_pairs
        return n_pairs and n_pairs + sum(after < last for after, _ in self._checks_to_come(link_id))

    def choose(self, link_id: str) -> int | None:
        """The number of the link's next pair. A check pair only ever comes before a real one."""
        number, checks = self.pool.choose(link_id), self._checks_to_come(link_id)
        is_due = number is not None and checks and checks[0][0] <= self.pool.n_dealt[link_id]
        return checks[0][1] if is_due else number

    def pair(self, number: int) -> tuple[str, str, str]:
        """The case and the two candidates of a real pair."""
        numbering = self.pool if isinstance(self.pool, AdaptivePool) else load_contents(self.round_id).layout
        return numbering.pair(number)

    def as_counted(self, turn: Turn, choice: str) -> str:
        """An excluded reviewer's answers are as skips, so that their pairs go to someone else."""
        return "skip" if turn.link_id in self._excluded else choice

    def gain(self, turn: Turn, choice: str) -> int:
        """What the pair's count of votes would gain by this answer."""
        return 0 if turn.link_id in self._excluded else (choice != "skip") - turn.counts

    def catch_up(self) -> None:
        news = fetch(_NEWS, [self.round_id, self._last_assignment, self.round_id, self._last_vote])
        for is_vote, id, number, text, *details in sorted(news):
            if is_vote:
                self._note_answer(self._by_assignment[number], text, details[-1])
                self._last_vote = id
            else:
                self._note_turn(Turn(id, text, number, *details))
                self._last_assignment = id
        self.pool.lapse(timezone.now().timestamp())

    def _checks_to_come(self, link_id: str) -> list[tuple[int, int]]:
        if link_id not in self._checks:
            contents = load_contents(self.round_id)
            n_pairs = self.pool.share(link_id)
            self._checks[link_id] = check_schedule(link_id, len(contents.checks), n_pairs)
        return self._checks[link_id]

    def _note_turn(self, turn: Turn) -> None:
        self._by_assignment[turn.assignment_id] = turn
        self.turns[turn.link_id].append(turn)
        turn.position = len(self.turns[turn.link_id])
        self._open[turn.link_id][turn.position] = turn
        if turn.is_check:
            self.check_sides.note(turn.a, turn.b)
            checks = self._checks_to_come(turn.link_id)
            self._checks[turn.link_id] = [one for one in checks if one[1] != turn.pair_number]
            return
        self.sides.note(turn.a, turn.b)
        if self._stays and turn.b != NOBODY:
            read = self._read[turn.link_id, turn.case_id]
            turn.sides_read = "a" * (turn.a in read) + "b" * (turn.b in read)
            read.update((turn.a, turn.b))
        if self.tournament:
            round = load_contents(self.round_id).round
            copies = load_copies(round.study_id, round.dataset_version)
            case = copies.original(turn.case_id, turn.a, turn.b) or turn.case_id
            self.tournament.deal(turn.hold, case, turn.a, turn.b)
        self.pool.deal(turn.link_id, turn.pair_number, turn.dealt_at)

    def _note_answer(self, turn: Turn, choice: str, at: float) -> None:
        if self._open[turn.link_id].pop(turn.position, None):
            turn.first_answered_at = at
        if not turn.is_check:
            self.pool.answer(turn.link_id, turn.pair_number, self.gain(turn, choice))
            if self.tournament:
                self.tournament.answer(turn.hold, self.as_counted(turn, choice))
            turn.counts = choice != "skip"
        turn.n_answers += 1


def new_state(round_id: str) -> RoundState:
    """An empty state, under the round's quotas and exclusions as they are now."""
    return RoundState(round_id, _new_pool(round_id), standing_exclusions(round_id))


def _new_pool(round_id: str) -> Pool | AdaptivePool:
    round, layout = load_contents(round_id).round, load_contents(round_id).layout
    allowances = None if round.shared_link else _load_allowances(round_id)
    if round.adaptive:
        return AdaptivePool(
            layout,
            votes_per_pair=round.votes_per_pair,
            budget=round.budget,
            margin=round.margin,
            allowances=allowances,
        )
    stay_of = layout.stay_of if layout.stays else None
    earlier = load_contents(round_id).earlier
    if not allowances:
        pool = Pool(round.n_pairs, round.votes_per_pair, stay_of)
    elif (barred := barred_by_link(round_id)) or earlier.n_votes:
        pool = routed = RoutedPool(round.n_pairs, round.votes_per_pair, allowances, stay_of)
        routed.bar(barred)
    else:
        pool = QuotaPool(round.n_pairs, round.votes_per_pair, allowances, stay_of)
    if earlier.n_votes:
        pool.carry_over(earlier.n_votes, lambda link_id: earlier.answered_by(_person(link_id)))
    return pool


@lru_cache(maxsize=4096)
def _person(link_id: str) -> str:
    return name_key(Link.objects.values_list("name", flat=True).get(id=link_id))


def _load_allowances(round_id: str) -> Allowances:
    links = list(Link.objects.filter(round_id=round_id).order_by("position"))
    return Allowances(
        {link.id: link.quota or 0 for link in links},
        revoked={link.id for link in links if link.revoked_at},
        released={link.id: link.released for link in links if link.released is not None},
    )


@KeptWhileUsed
def _kept_state(round_id: str) -> Callable[[int], RoundState]:
    """By quota version, of which only the last one asked for is kept."""
    return lru_cache(maxsize=1)(lambda _: new_state(round_id))


@contextmanager
def read_state(round_id: str, quota_version: int) -> Iterator[RoundState]:
    """The round's state, up to date. A transaction reads it before it stores an assignment or a vote."""
    state = _kept_state(round_id)(quota_version)
    with state.lock:
        state.catch_up()
        yield state
