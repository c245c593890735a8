"""Loading who has an answer that stands on each of a study's pairs and outputs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from evaluations.models import Study
from reviews.loading.evidence import bare_ballots, imported_answers, link_ratings
from reviews.loading.rounds import bare_facts, study_rounds
from reviews.stats.current_ratings import can_pool
from reviews.stats.facts import Ballot, RoundFacts
from reviews.stats.identity import known_as, respelt, spellings
from reviews.stats.rating_results import RatedQuestion
from reviews.stats.standing_votes import gather, matchup_of, reviews_asking

Voices = list[str | None]
"""Each named person once, and `None` for each answer by nobody known."""


def in_common(each: Sequence[Voices]) -> Voices:
    """Of several things that are asked together: as many as the one with fewest has, naming those in all."""
    names = set(filter(None, each[0])).intersection(*each[1:])
    return [*names, *[None] * (min(map(len, each)) - len(names))]


def _voices(names: list[str | None]) -> Voices:
    return names if len(names) < 2 else [*set(filter(None, names)), *[None] * names.count(None)]


class StandingVoters:
    """On one main question, such as `report.standings.question`."""

    def __init__(self, study: Study, question: str) -> None:
        self._rounds = {one.id: one for one in study_rounds(study) if one.state == "closed"}
        self._asking = reviews_asking(question, list(map(bare_facts, self._rounds.values())))

    def on(self, case_ids: Collection[str] = ()) -> dict[tuple[str, ...], Voices]:
        """By a case and two candidates. By default, on every case."""
        reviews = ((one, self._votes(one, case_ids)) for one in self._asking)
        standing = gather([(facts, ballots) for facts, ballots in reviews if ballots])
        found: defaultdict[tuple[str, ...], Voices] = defaultdict(list)
        for one in respelt(standing.ballots, standing.spelt):
            found[(one.case, *matchup_of(one))].append(one.reviewer)
        return {pair: _voices(names) for pair, names in found.items()}

    def _votes(self, facts: RoundFacts, case_ids: Collection[str]) -> list[Ballot]:
        votes = facts.counted(bare_ballots(self._rounds[facts.id], case_ids))
        return [one if known_as(facts, one.reviewer) else Ballot(*one[:4]) for one in votes]


class StandingRaters:
    """On some questions about each output. One that was left blank beside another's answer was asked."""

    def __init__(self, study: Study, questions: Iterable[RatedQuestion]) -> None:
        self._keys = {one.key for one in questions}
        self._rounds = {one.id: one for one in study_rounds(study) if self._asks(one.rated_questions())}
        self._asking = list(filter(can_pool, map(bare_facts, self._rounds.values())))

    def on(self, case_ids: Collection[str] = ()) -> dict[tuple[str, ...], Voices]:
        """By a case and a candidate. By default, on every case."""
        reviews = [self._with_ratings(one, case_ids) for one in self._asking]
        spelt = spellings((one, ()) for one in reviews)
        found: dict[object, dict[tuple[str, ...], Voices]] = {key: {} for key in self._keys}
        for facts in reviews:
            replaced, keys = (
                set(facts.replaced or ()),
                {one.question: one.key for one in facts.rated_questions},
            )
            asked, met = self._asks(facts.rated_questions), set()
            for one in respelt(facts.counted_ratings(), spelt):
                output = one.case, one.candidate
                if output in replaced or (one.reviewer, output) in met:
                    continue
                if one.reviewer:
                    met.add((one.reviewer, output))
                for key in asked if one.reviewer else asked & {keys[one.question]}:
                    found[key].setdefault(output, []).append(known_as(facts, one.reviewer))
        each = list(found.values())
        return {output: in_common([_voices(one.get(output, [])) for one in each]) for output in each[0]}

    def _asks(self, questions: Iterable[RatedQuestion]) -> set[object]:
        return self._keys.intersection(one.key for one in questions)

    def _with_ratings(self, facts: RoundFacts, case_ids: Collection[str]) -> RoundFacts:
        round = self._rounds[facts.id]
        is_file = round.source == "imported"
        ratings = imported_answers(round, case_ids)[0] if is_file else link_ratings(round, case_ids)
        return facts.model_copy(update={"given_ratings": ratings})
