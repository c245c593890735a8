"""All that people have said of a study's present text, for teaching a judge and for checking one.

Unlike the standings, it takes in open rounds and those on chosen cases.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from evaluations.models import Study
from reviews.loading.evidence import imported_ballots, link_answers
from reviews.loading.rounds import bare_facts, round_evidence, study_rounds
from reviews.stats.current_ratings import current_ratings
from reviews.stats.facts import DEFAULT_QUESTION, Ballot, RoundFacts
from reviews.stats.standing_votes import gather, question_of

CHECKING_A_JUDGE = "a taught judge was not taught on them"

Seen = dict[str, list[int | None] | None]
"""By round: the deals that had a vote, or `None` if it had closed."""


class Cast(NamedTuple):
    ballot: Ballot
    round: RoundFacts

    @property
    def is_fair(self) -> bool:
        """Its case was drawn at random."""
        return self.round.sampled or self.round.chosen_because == CHECKING_A_JUDGE

    def is_in(self, seen: Mapping[str, list[int | None] | None]) -> bool:
        deals = seen.get(self.round.id, [])
        return deals is None or self.ballot.deal in deals


class Rated(NamedTuple):
    case: str
    candidate: str
    words: str
    """The question, and one person's answer."""


class CurrentVotes(NamedTuple):
    question: str
    votes: list[Cast]
    ratings: list[Rated]

    def seen(self) -> Seen:
        seen: Seen = {}
        for ballot, round in self.votes:
            if (deals := seen.setdefault(round.id, [] if round.state == "open" else None)) is not None:
                deals.append(ballot.deal)
        return seen


def current_votes(study: Study, question: str | None = None) -> CurrentVotes:
    """By default, on the main question with most votes."""
    rounds = [round_evidence(one) for one in study_rounds(study)]
    asked = [question] if question else dict.fromkeys(question_of(facts) for facts, _ in reversed(rounds))
    by_question = {
        one: _standing([found for found in rounds if question_of(found[0]) == one]) for one in asked
    }
    main = max(by_question, key=lambda one: len(by_question[one]), default=DEFAULT_QUESTION)
    ratings = list(_ratings(facts for facts, _ in rounds))
    return CurrentVotes(main, by_question.get(main, []), ratings)


def votes_since(study: Study, question: str, seen: Seen) -> list[Cast]:
    """Those of `current_votes` that are not among `seen`."""
    rounds: list[tuple[RoundFacts, list[Ballot]]] = []
    for round in study_rounds(study):
        # One that was seen whole matters only where it replaces an earlier round's votes.
        matters = bool(rounds) or seen.get(round.id, []) is not None
        if matters and question_of(facts := bare_facts(round)) == question:
            ballots = imported_ballots(round) if round.source == "imported" else link_answers(round).ballots
            rounds += [(facts, ballots)] if ballots else []
    return [one for one in _standing(rounds) if not one.is_in(seen)]


def fairest(votes: Iterable[Cast]) -> list[Cast]:
    """Those on cases drawn at random, unless there are none."""
    votes = list(votes)
    return [one for one in votes if one.is_fair] or votes


def _standing(rounds: list[tuple[RoundFacts, list[Ballot]]]) -> list[Cast]:
    round_of = {id(ballot): facts for facts, ballots in rounds for ballot in ballots}
    return [Cast(one, round_of[id(one)]) for one in gather(rounds).ballots if one.choice != "skip"]


def _ratings(reviews: Iterable[RoundFacts]) -> Iterator[Rated]:
    for asked, ratings, _ in current_ratings(reviews):
        scale = " (from {:g} to {:g})".format(*asked.scale) if asked.type == "scale" else ""
        for one in ratings:
            yield Rated(one.case, one.candidate, f"“{asked.title}” {asked.kind.in_words(one.value)}{scale}")
