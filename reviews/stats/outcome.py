"""The result of any part of a round's answers, with the intervals that its way of ending allows."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reviews.stats.agreement import agreement, voices
from reviews.stats.columns import Columns, FollowedColumns
from reviews.stats.facts import Ballot, Deal, RoundFacts
from reviews.stats.following import UNANSWERED, Deals, Followed, FollowedRates
from reviews.stats.other_reviewers import add_other_reviewers
from reviews.stats.preference import find_leader, lead_is_clear
from reviews.stats.ranking import rank
from reviews.stats.results import Outcome, PairResult
from reviews.stats.sequential.live import LiveRates, Turn
from reviews.stats.table import (
    CHOICES,
    SKIP,
    Floats,
    Ints,
    Items,
    VoteTable,
    tabulate,
    tally,
    turn,
)
from reviews.stats.watching import depth_of, rule_for
from reviews.stats.win_rates import pair_results


class Part(NamedTuple):
    """Some of a round's ballots, with their answers to one question."""

    rows: Ints
    table: VoteTable
    items: Items
    pending: Sequence[Deal]
    name: Hashable = None
    """Tells it from the round's other parts, if it is to be followed from one look to the next."""


class Answers:
    def __init__(
        self, facts: RoundFacts, ballots: Sequence[Ballot], followed: Followed | None = None
    ) -> None:
        self._followed, self.columns = followed, Columns(ballots)
        if followed:
            self.columns = followed.columns = FollowedColumns(ballots, followed.columns)
        self.facts, self.ballots, self.rule = facts, ballots, rule_for(facts)
        self.names, self._case_ids, self.table = tabulate(self.columns, facts.candidates)
        self.labels: list[str | None]
        self.labels, self.reviewer = self.columns.numbered("reviewer")

    def part(
        self,
        rows: Ints,
        *,
        further: int | None = None,
        pending: Sequence[Deal] | None = None,
        name: Hashable = None,
    ) -> Part:
        """`further` is a place in `more_questions`."""
        table = self.table.where(rows)
        if further is not None:
            given, places = self.columns.numbered("more_choices")
            codes = [CHOICES[one[further]] if further < len(one) else SKIP for one in given]
            choice = np.array(codes, np.int64)[places]
            table = table._replace(choice=turn(choice[rows], table.turned))
        return Part(rows, table, tally(table), self.facts.pending if pending is None else pending, name)

    def outcome(self, part: Part) -> Outcome:
        live = self._live(part)
        pairs = self._pairs(part, live)
        if self.facts.state == "closed":
            add_other_reviewers(pairs, part.table, self.labels, self.reviewer[part.rows])
        n_votes = sum(pair.n_votes for pair in pairs)
        leader = find_leader(part.items)
        clear, preferred = self._preference(part, live, leader) if self.rule.may_prefer else (None, None)
        return Outcome(
            n_votes=n_votes,
            n_skipped=len(part.rows) - n_votes,
            n_cases=part.items.n_cases,
            preferred=preferred,
            leader=clear or (None if leader is None else self.names[leader]),
            held_back_by_errors=clear != preferred,
            held_back_by_unanswered=not clear and self._clear_without_pending(part),
            both_bad_share=sum(pair.both_bad for pair in pairs) / n_votes if n_votes else None,
            pairs=pairs,
            ranking=rank(self.names, part.items),
            agreement=agreement(voices(part.items, part.table, self.labels, self.reviewer[part.rows])),
        )

    def pairs(self, part: Part) -> list[PairResult]:
        return self._pairs(part, self._live(part))

    def _pairs(self, part: Part, live: LiveRates | None) -> list[PairResult]:
        pairs = pair_results(self.names, part.table, part.items)
        if live is None:
            return pairs
        for pair in pairs:
            ends, rate = live.interval(pair.a, pair.b, confidence=self.rule.confidence), pair.win_rate
            # It goes by each case's first votes, so the mean of all of them could lie outside.
            pair.interval = (min(ends[0], rate), max(ends[1], rate)) if ends and rate is not None else None
        return pairs

    def _preference(
        self, part: Part, live: LiveRates | None, leader: int | None
    ) -> tuple[str | None, str | None]:
        """Who is clearly ahead, and who still is once its errors count as lost votes."""
        errors = self.facts.left_out.only_errored
        if live:
            clear = live.preferred(self.names, {}, confidence=self.rule.confidence)
            return clear, clear and live.preferred(self.names, errors, confidence=self.rule.confidence)
        if leader is None or not lead_is_clear(part.items, leader):
            return None, None
        name = self.names[leader]
        lost = [errors.get(name, {}).get(rival, 0) for rival in self.names]
        return name, name if lead_is_clear(part.items, leader, lost) else None

    def _clear_without_pending(self, part: Part) -> bool:
        live = (
            self._live(part._replace(pending=(), name=None))
            if part.pending and self.rule.may_prefer
            else None
        )
        return bool(live and live.preferred(self.names, {}, confidence=self.rule.confidence))

    def _live(self, part: Part) -> LiveRates | None:
        if self.rule.kind == "fixed":
            return None
        depth = depth_of(self.facts)
        if self._followed is None or part.name is None:
            return LiveRates(self.turns(part), depth=depth)
        # Out of the dictionary while it changes, so that a fault leaves nothing half done.
        live, deals = self._followed.rates.pop(part.name, None), self.deals(part)
        live = live.follow(deals) if live else FollowedRates(deals, depth=depth)
        self._followed.rates[part.name] = live
        return live

    def turns(self, part: Part) -> Iterator[Turn]:
        return self.deals(part).turns()

    def deals(self, part: Part) -> Deals:
        """The part's ballots and unanswered deals."""
        pending, table = part.pending, part.table
        names = sorted({*self.names, *(name for one in pending for name in (one.a, one.b))})
        place = {name: at for at, name in enumerate(names)}
        places = np.array([place[name] for name in self.names], np.int64)
        a, b = np.array([sorted((place[one.a], place[one.b])) for one in pending], np.int64).reshape(-1, 2).T
        pair = np.append(places[table.a], a) * len(names) + np.append(places[table.b], b)
        waiting = np.array([one.same_as or one.case for one in pending], object)
        case = np.append(self._cases[table.case], waiting)
        choice = np.append(table.choice, np.full(len(pending), UNANSWERED))
        # Ballots without a `deal` keep the order in which they were handed in.
        order = np.argsort(np.append(self._deals[part.rows], [one.deal for one in pending]), kind="stable")
        return Deals(names, case[order], pair[order], choice[order])

    @cached_property
    def _cases(self) -> NDArray[np.object_]:
        return np.array(self._case_ids, dtype=object)

    @cached_property
    def _deals(self) -> Floats:
        return self.columns.floats("deal")
