"""An adaptive round: which matchup to ask about next, and when to stop.

The favourite is the candidate that the votes speak least against. It meets the rival that it is least sure
to beat, which is the quickest way both to finish its proof and to unseat it. The guarantee does not rest on
this choice: `duel` holds for any way of choosing matchups, as long as their cases come in a random order.

Everything here follows from the deals and their present answers, so every process that replays them agrees.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter

from core.figures import count, listed
from reviews.stats.sequential.contest import Contest
from reviews.stats.sequential.duel import SIDES, SKIPPED, Duel, Score
from reviews.stats.sequential.live import Matchup, OnlyErrored, orient
from reviews.stats.sequential.results import Stop

# How much surer a matchup is taken to be for each deal that is out, so that reviewers spread over rivals.
_LEAD_PER_DEAL_OUT = 0.15


@dataclass(slots=True)
class Entrant:
    name: str
    contests: dict[str, Contest] = field(default_factory=dict)
    """By rival."""
    doubt: int = 0
    n_won: int = 0
    n_equal: int = 0
    wanted: dict[str, float] = field(default_factory=dict)
    """The rivals whose matchup is undecided and has a pair to deal, with this candidate's lead."""
    spare: dict[str, float] = field(default_factory=dict)
    """Likewise for matchups that are decided, with their number of votes."""


@dataclass(slots=True)
class _Turn:
    contest: Contest
    case: str
    place: int
    score_of: Mapping[str | None, Score]
    score: Score = None
    held: bool = True


class Tournament:
    """`n_cases` gives each matchup's number of pairs that can be shown. `budget` is in votes.

    `margin` is how far from a half a win rate may be and still count as equal: 0.1 is 40% to 60%.
    """

    def __init__(
        self,
        candidates: Sequence[str],
        n_cases: Mapping[Matchup, int],
        *,
        votes_per_pair: int = 1,
        budget: int | None = None,
        margin: float | None = None,
        only_errored: OnlyErrored | None = None,
    ) -> None:
        self.votes_per_pair = votes_per_pair
        self.margin = margin
        all_votes = sum(n_cases.values()) * votes_per_pair
        self.budget = all_votes if budget is None else min(budget, all_votes)
        self.n_votes = self.n_held = 0
        self._entrants = {name: Entrant(name) for name in candidates}
        self._turns: dict[Hashable, _Turn] = {}
        self._changed: dict[Matchup, Contest] = {}
        self._finishers: set[str] = set()
        errored = only_errored or {}
        for names, size in n_cases.items():
            if size:
                a, b = matchup = orient(*names)[0]
                errors = errored.get(a, {}).get(b, 0), errored.get(b, {}).get(a, 0)
                contest = Contest(matchup, size * votes_per_pair, errors, Duel(votes_per_pair))
                self._changed[matchup] = contest
                self._entrants[a].contests[b] = self._entrants[b].contests[a] = contest

    def deal(self, key: Hashable, case: str, a: str, b: str) -> None:
        """Note a deal, with `a` shown as A. Deals are told in the order in which they were made."""
        contest = self._entrants[a].contests[b]
        self._turns[key] = _Turn(contest, case, contest.duel.deal(case), orient(a, b)[1])
        contest.n_held += 1
        self.n_held += 1
        self._changed[contest.matchup] = contest

    def answer(self, key: Hashable, choice: str) -> None:
        """Note a vote, a skip or a change of either, however late."""
        turn = self._turns[key]
        self._set(turn, turn.score_of[choice], held=False)

    def lapse(self, key: Hashable) -> None:
        """Free an abandoned deal's place in the budget. As evidence it is out until its pair has a vote."""
        turn = self._turns[key]
        self._set(turn, turn.score, held=False)

    @contextmanager
    def supposing(self, key: Hashable, choice: str) -> Iterator[None]:
        """For the length of the block, act as if this answer had been told."""
        turn = self._turns[key]
        score, held = turn.score, turn.held
        self.answer(key, choice)
        try:
            yield
        finally:
            self._set(turn, score, held=held)

    @property
    def has_room(self) -> bool:
        """Whether the budget allows another deal."""
        return self.n_votes + self.n_held < self.budget

    def matchups(self) -> Iterator[Matchup]:
        """The matchups that have a pair to deal, most helpful first."""
        if not self.has_room:
            return
        entrants = self.standings()
        given: set[Matchup] = set()
        for entrant in entrants:
            yield from self._by_value(entrant, entrant.wanted, given)
        for entrant in entrants:
            yield from self._by_value(entrant, entrant.spare, given)

    def stop(self) -> Stop | None:
        """Why the round should end now, if it should."""
        self._catch_up()
        if self._finishers:
            finishers = (self._entrants[name] for name in self._finishers)
            return self._finish(min(finishers, key=attrgetter("n_equal", "doubt", "name")))
        if self.n_votes < self.budget:
            return None
        sentence = (
            f"Inconclusive: the budget of {count(self.budget, 'vote')} is spent with no clear preference."
        )
        return Stop(reason="budget", leaders=[], sentence=sentence)

    def standings(self) -> list[Entrant]:
        """The candidates, likeliest best first."""
        self._catch_up()
        return sorted(self._entrants.values(), key=attrgetter("doubt"))

    def _finish(self, leader: Entrant) -> Stop:
        opening = f"Stopped after {count(self.n_votes, 'vote')}"
        equals = sorted(rival for rival, contest in leader.contests.items() if contest.equal)
        if self.margin is None or not equals:
            sentence = f"{opening}: {leader.name} is preferred to every other candidate."
            return Stop(reason="preferred", leaders=[leader.name], sentence=sentence)
        sentence = (
            f"{opening}: the leaders are equal within the margin. The win rate of {leader.name} against "
            f"{listed(equals)} is between {50 - 100 * self.margin:g}% and {50 + 100 * self.margin:g}%"
            f"{', and it beats the rest' if leader.n_won else ''}."
        )
        return Stop(reason="equal", leaders=[leader.name, *equals], sentence=sentence)

    @staticmethod
    def _by_value(entrant: Entrant, rivals: Mapping[str, float], given: set[Matchup]) -> Iterator[Matchup]:
        # Names break ties, as the order of a dictionary depends on when it was asked.
        for _, rival in sorted(zip(rivals.values(), rivals, strict=True)):
            if (matchup := entrant.contests[rival].matchup) not in given:
                given.add(matchup)
                yield matchup

    def _set(self, turn: _Turn, score: Score, *, held: bool) -> None:
        contest = turn.contest
        votes = (score not in (None, SKIPPED)) - (turn.score not in (None, SKIPPED))
        contest.n_votes += votes
        self.n_votes += votes
        contest.n_held += held - turn.held
        self.n_held += held - turn.held
        if score != turn.score:
            contest.duel.answer(turn.case, turn.place, score)
        turn.score, turn.held = score, held
        self._changed[contest.matchup] = contest

    def _catch_up(self) -> None:
        for contest in self._changed.values():
            self._enter(contest, -1)
            contest.judge(self.margin)
            self._enter(contest, +1)
            self._offer(contest)
        self._changed.clear()

    def _enter(self, contest: Contest, sign: int) -> None:
        """Add a matchup to its candidates' totals, or take it out."""
        for name, doubt in zip(contest.matchup, contest.doubts, strict=True):
            entrant = self._entrants[name]
            entrant.doubt += sign * doubt
            entrant.n_won += sign * (contest.winner == name)
            entrant.n_equal += sign * contest.equal
            if entrant.n_won + entrant.n_equal == len(self._entrants) - 1:
                self._finishers.add(name)
            else:
                self._finishers.discard(name)

    def _offer(self, contest: Contest) -> None:
        n_taken = contest.n_votes + contest.n_held
        for side in SIDES:
            entrant, rival = self._entrants[contest.matchup[side]], contest.matchup[1 - side]
            entrant.wanted.pop(rival, None)
            entrant.spare.pop(rival, None)
            if n_taken >= contest.capacity:
                continue
            if contest.decided:
                entrant.spare[rival] = n_taken
            else:
                entrant.wanted[rival] = contest.leads[side] + _LEAD_PER_DEAL_OUT * contest.n_held
