"""People's votes and ratings as files that `evenhand votes` reads, and their rewrites for training."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from core.answers import answer_of
from core.db import batches
from core.errors import NotFound
from core.values import Value, as_text
from evaluations.dataset import first_passes
from evaluations.models import Study
from evaluations.readers.columns import ROUND_COLUMN
from reviews.loading.rounds import round_evidence, study_rounds
from reviews.stats.facts import Ballot, RoundFacts
from reviews.stats.rating_results import RatedQuestion, Rating
from reviews.stats.standing_votes import question_of
from workspace.explorer.cases import CASES_AT_ONCE
from workspace.exports.pairs import prompts, version_seen

VOTE_COLUMNS = ("case", "a", "b", "choice", "question", "reviewer", "reason", ROUND_COLUMN)
RATING_COLUMNS = ("case", "candidate", "question", "value", "reviewer", ROUND_COLUMN)
QUESTION_COLUMNS = ("question_text", "question_type", "question_scale", "question_options")


class Answers(NamedTuple):
    """Those that count. Of a file to import again, only those on the study's current text."""

    study: Study
    case_ids: Collection[str] | None
    """`None` for all, in a study that has no cases of its own."""
    round_id: str = ""

    def votes(self) -> Iterator[Sequence[Value]]:
        rounds = self._rounds()
        yield VOTE_COLUMNS
        for facts, ballots in rounds:
            excluded, replaced = facts.excluded_reviewers(), set(facts.replaced or ())
            further = ((text, facts.votes_on(at, ballots)) for at, text in enumerate(facts.more_questions))
            for question, votes in ((question_of(facts), ballots), *further):
                for one in votes:
                    is_current = (one.case, one.a) not in replaced and (one.case, one.b) not in replaced
                    if is_current and one.reviewer not in excluded and self._has(one.case):
                        yield one.case, one.a, one.b, one.choice, question, one.reviewer, one.reason, facts.id

    def ratings(self) -> Iterator[Sequence[Value]]:
        rounds = self._rounds()
        yield RATING_COLUMNS + QUESTION_COLUMNS
        for facts, _ in rounds:
            replaced = set(facts.replaced or ())
            for asked, ratings in self._by_question(facts):
                described = _described(asked)
                for one in ratings:
                    if (one.case, one.candidate) not in replaced:
                        said = one.question, _cell(asked, one.value), one.reviewer
                        yield one.case, one.candidate, *said, facts.id, *described

    def rewrites(self) -> Iterator[dict[str, Value]]:
        """In the text of the dataset version that was rewritten."""
        for facts, _ in self._rounds():
            for asked, ratings in self._by_question(facts):
                for some in batches(ratings if asked.type == "rewrite" else (), CASES_AT_ONCE):
                    yield from self._rewrites(facts, asked, some)

    def _rewrites(
        self, facts: RoundFacts, asked: RatedQuestion, ratings: list[Rating]
    ) -> Iterator[dict[str, Value]]:
        version = version_seen(self.study, facts.dataset_version)
        ids = {one.case for one in ratings}
        starts = prompts(self.study, version, ids)
        outputs = {key: row.value for key, row in first_passes(self.study.id, version, ids).items()}
        for one in ratings:
            if (output := outputs.get((one.case, one.candidate))) is not None:
                yield {
                    **starts[one.case],
                    "chosen": asked.kind.in_words(one.value),
                    "rejected": as_text(answer_of(output)),
                    "rejected_candidate": one.candidate,
                    "question": asked.question,
                    "study_id": self.study.id,
                    "case_id": one.case,
                    "round_id": facts.id,
                    "dataset_version": version,
                }

    def _rounds(self) -> Iterator[tuple[RoundFacts, list[Ballot]]]:
        rounds = [one for one in study_rounds(self.study) if self.round_id in ("", one.id)]
        if self.round_id and not rounds:
            raise NotFound(f"This study has no round {self.round_id!r}.")
        return map(round_evidence, rounds)

    def _by_question(self, facts: RoundFacts) -> Iterator[tuple[RatedQuestion, list[Rating]]]:
        counted = [one for one in facts.counted_ratings() if self._has(one.case)]
        for asked in facts.rated_questions:
            yield asked, [one for one in counted if one.question == asked.question]

    def _has(self, case_id: str) -> bool:
        return self.case_ids is None or case_id in self.case_ids


def _described(asked: RatedQuestion) -> tuple[Value, ...]:
    low, high = (f"{end:.9f}".rstrip("0").removesuffix(".") for end in asked.scale)
    # A spreadsheet would take 1-5 for a date, and -2 to 2 for a formula.
    scale = f"from {low} to {high}" if asked.type == "scale" else None
    return asked.text, asked.type, scale, [*asked.options] or None


def _cell(asked: RatedQuestion, value: Value) -> Value:
    if asked.type == "rewrite":
        return {"text": asked.kind.in_words(value)}
    return asked.kind.in_words(value) if asked.type == "yes_no" else value
