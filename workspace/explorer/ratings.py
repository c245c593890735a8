"""The ratings on a study's cases, and the votes that files brought on further questions."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import Study
from reports.loading.judges import changed_outputs
from reports.sections.rated_output import Said
from reviews.loading.counting import reviewer_labels, standing_exclusions
from reviews.loading.evidence import imported_answers, link_ratings
from reviews.loading.rounds import study_rounds
from reviews.models import Round
from workspace.explorer.votes import FurtherVote


class ShownRating(NamedTuple):
    candidate: str
    said: Said
    round_id: str
    dataset_version: int
    same_text: bool


def further_answers(
    study: Study, version: int, case_ids: Sequence[str]
) -> tuple[dict[str, list[ShownRating]], dict[str, list[FurtherVote]]]:
    """By case, those that count."""
    ratings: dict[str, list[ShownRating]] = defaultdict(list)
    votes: dict[str, list[FurtherVote]] = defaultdict(list)
    wanted, few = set(case_ids), case_ids if len(case_ids) <= IDS_PER_QUERY else ()
    for round in rating_rounds(study) if case_ids else ():
        is_file = round.source == "imported"
        given, more = imported_answers(round, few) if is_file else (link_ratings(round, few), [])
        labels = reviewer_labels(round)
        excluded = {labels.get(who, who) for who in standing_exclusions(round.id)}
        changed = changed_outputs(study, round.dataset_version, version)
        asked = {one.question: one for one in round.rated_questions()}
        source = round.id, round.dataset_version
        for one in given:
            if one.case in wanted and one.reviewer not in excluded:
                said = Said(asked[one.question], one.reviewer, one.value)
                same = (one.case, one.candidate) not in changed
                ratings[one.case].append(ShownRating(one.candidate, said, *source, same))
        for question, ballots in zip(round.more_questions, more, strict=False):
            for case, a, b, choice, who, reason in (ballot[:6] for ballot in ballots):
                if case in wanted and who not in excluded and choice != "skip":
                    same = (case, a) not in changed and (case, b) not in changed
                    votes[case].append(FurtherVote(a, b, choice, reason, *source, same, question, who))
    return ratings, votes


def rating_rounds(study: Study) -> list[Round]:
    """Those that asked about single outputs, and files with further questions."""
    return [one for one in study_rounds(study) if one.n_imported_answers or one.rated_questions()]


def rated_formats(study: Study) -> list[str]:
    """Which of the exports `ratings` and `rewrites` are worth offering."""
    kinds = {one.type for round in rating_rounds(study) for one in round.rated_questions()}
    return [name for name, has in (("ratings", bool(kinds)), ("rewrites", "rewrite" in kinds)) if has]
