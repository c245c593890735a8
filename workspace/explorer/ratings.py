"""The ratings on a study's cases, and the votes that files brought on further questions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db.models import Q

from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import Study
from reports.loading.judges import changed_outputs
from reports.sections.rated_output import Said
from reviews.loading.counting import reviewer_labels, standing_exclusions
from reviews.loading.evidence import imported_answers, link_answers
from reviews.models import Round, review_rounds
from workspace.explorer.votes import outcome_in_words


class ShownRating(NamedTuple):
    candidate: str
    said: Said
    round_id: str
    dataset_version: int
    same_text: bool


class FurtherVote(NamedTuple):
    question: str
    a: str
    b: str
    choice: str
    reviewer: str | None
    reason: str | None
    round_id: str
    dataset_version: int
    same_text: bool

    @property
    def outcome(self) -> str:
        return outcome_in_words(self.choice, self.a, self.b)


def further_answers(
    study: Study, version: int, case_ids: Sequence[str]
) -> tuple[dict[str, list[ShownRating]], dict[str, list[FurtherVote]]]:
    """By case, those that count."""
    ratings: dict[str, list[ShownRating]] = defaultdict(list)
    votes: dict[str, list[FurtherVote]] = defaultdict(list)
    wanted, few = set(case_ids), case_ids if len(case_ids) <= IDS_PER_QUERY else ()
    for round in _asking(study) if case_ids else ():
        is_file = round.source == "imported"
        given, more = imported_answers(round, few) if is_file else (link_answers(round, few).ratings, [])
        labels = reviewer_labels(round)
        excluded = {labels.get(who, who) for who in standing_exclusions(round.id)}
        changed = changed_outputs(study, round.dataset_version, version)
        asked, source = (
            {one.question: one for one in round.rated_questions()},
            (round.id, round.dataset_version),
        )
        for one in given:
            if one.case in wanted and one.reviewer not in excluded:
                said, same = (
                    Said(asked[one.question], one.reviewer, one.value),
                    (one.case, one.candidate) not in changed,
                )
                ratings[one.case].append(ShownRating(one.candidate, said, *source, same))
        for question, ballots in zip(round.more_questions, more, strict=False):
            for case, a, b, choice, who, reason in (ballot[:6] for ballot in ballots):
                if case in wanted and who not in excluded and choice != "skip":
                    same = (case, a) not in changed and (case, b) not in changed
                    votes[case].append(FurtherVote(question, a, b, choice, who, reason, *source, same))
    return ratings, votes


def _asking(study: Study) -> Iterator[Round]:
    rounds = study.rounds.filter(review_rounds(), ~Q(further_questions=[]) | Q(n_imported_answers__gt=0))
    return (
        one for one in rounds.order_by("opened_at", "id") if one.n_imported_answers or one.rated_questions()
    )


def rated_formats(study: Study) -> list[str]:
    """Which of the exports `ratings` and `rewrites` are worth offering."""
    kinds = {one.type for round in _asking(study) for one in round.rated_questions()}
    return [name for name, has in (("ratings", bool(kinds)), ("rewrites", "rewrite" in kinds)) if has]
