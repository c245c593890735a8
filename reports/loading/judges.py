"""A study's judges: how imported ones rank, and each against the people where both saw the same text."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial

from core.schema import Result
from evaluations.judging import Judge
from evaluations.judging.related_models import shared_labs
from evaluations.models import Candidate, Evaluation, Study
from evaluations.selectors import evaluation_result
from evaluations.versioning.comparing import replaced_since
from reports.figures.scorers import against_each_question, against_people
from reports.loading.cache import stored
from reports.loading.rounds import ReportedRound
from reports.loading.voted_scores import voted_scorers
from reviews.loading.evidence import imported_ballots
from reviews.models import Round
from reviews.stats.facts import Ballot
from reviews.stats.judges.results import ImportedJudge, JudgeResult, QuestionAgreement, Scorer, VerdictRanking
from reviews.stats.results import Review


class Comparisons(Result):
    results: list[JudgeResult]


class ByQuestion(Result):
    results: list[QuestionAgreement]


class Rankings(Result):
    rankings: list[VerdictRanking]


def verdict_rankings(study: Study) -> list[VerdictRanking]:
    files = [file.id for file in _verdict_files(study)]
    if not files:
        return []
    made_from = (study.dataset_version, files)
    return stored(Rankings, partial(_rank, study), study=study, name="verdicts", made_from=made_from).rankings


def judges_against_people(
    study: Study, evaluation: Evaluation | None, rounds: Sequence[ReportedRound]
) -> list[JudgeResult]:
    """Reviews are never pooled, so all are held to one: sampled if possible, with most votes standing."""
    files = [file.id for file in _verdict_files(study)]
    if evaluation is None and not files:
        return []
    scored = evaluation and (evaluation.id, evaluation.finished_at)
    newest_first = reversed(rounds)
    for one in sorted(newest_first, key=lambda one: _unfitness(one.summary.review)):
        if not one.summary.review.n_votes:
            continue
        compared = stored(
            Comparisons,
            partial(_compare, study, evaluation, one),
            study=study,
            evaluation=evaluation,
            name=f"judges {one.round.id} {evaluation.id if evaluation else ''}",
            made_from=(one.made_from, scored, files),
        )
        if compared.results:
            return compared.results
    return []


def judges_by_question(
    study: Study, evaluation: Evaluation | None, rounds: Sequence[ReportedRound]
) -> list[QuestionAgreement]:
    asking = [one for one in rounds if one.summary.review.n_ratings or one.summary.review.more_questions]
    files = [file.id for file in _verdict_files(study)] if asking else []
    if evaluation is None and not files:
        return []

    def compare(review: ReportedRound) -> ByQuestion:
        people = review.with_votes
        imported = imported_judges(study, people.dataset_version)
        return ByQuestion(
            results=against_each_question(people, _evaluated(study, evaluation, review), imported)
        )

    return [
        result
        for one in asking
        for result in stored(
            ByQuestion,
            partial(compare, one),
            study=study,
            evaluation=evaluation,
            name=f"judges by question {one.round.id} {evaluation.id if evaluation else ''}",
            made_from=(one.made_from, evaluation and (evaluation.id, evaluation.finished_at), files),
        ).results
    ]


def imported_judges(study: Study, version: int) -> list[ImportedJudge]:
    """Each judge with its verdicts on the text that the study had at `version`."""
    by_judge: defaultdict[str, list[Ballot]] = defaultdict(list)
    for file in _verdict_files(study):
        changed = changed_outputs(study, file.dataset_version, version)
        for one in imported_ballots(file, verdicts=True):
            if one.reviewer and (one.case, one.a) not in changed and (one.case, one.b) not in changed:
                by_judge[one.reviewer].append(one)
    # Validation would copy every verdict.
    return [ImportedJudge.model_construct(judge=name, verdicts=own) for name, own in sorted(by_judge.items())]


def changed_outputs(study: Study, version: int, other_version: int) -> Collection[tuple[str, str]]:
    """The (case, candidate) whose text, or whose case's input, differs between two dataset versions."""
    earlier, later = sorted((version, other_version))
    return replaced_since(study.id, earlier, until=later)


def count_verdicts(study: Study) -> int:
    return sum(file.n_imported_verdicts for file in _verdict_files(study))


def _verdict_files(study: Study) -> list[Round]:
    return list(study.rounds.filter(staging=False, n_imported_verdicts__gt=0).order_by("opened_at", "id"))


def _rank(study: Study) -> Rankings:
    # The statistics need numpy, which a report from stored figures should not wait for.
    from reviews.stats.judges.rankings import rank_verdicts

    return Rankings(rankings=list(rank_verdicts(imported_judges(study, study.dataset_version))))


def _unfitness(review: Review) -> tuple[bool, float]:
    """One changed output does not make a large review worth less than a small one."""
    n_changed = len({case for case, _ in review.replaced or ()})
    standing = 0 if review.stale and review.replaced is None else 1 - n_changed / max(1, review.n_cases)
    return not review.sampled, -review.n_votes * standing


def _evaluated(study: Study, evaluation: Evaluation | None, people: ReportedRound) -> list[Scorer]:
    if evaluation is None:
        return []
    review, seen = people.with_votes, people.outputs_seen
    changed = changed_outputs(study, review.dataset_version, evaluation.dataset_version)
    return voted_scorers(evaluation, seen, changed, follow=review.id if review.state == "open" else None)


def _compare(study: Study, evaluation: Evaluation | None, people: ReportedRound) -> Comparisons:
    review = people.with_votes
    evaluated = _evaluated(study, evaluation, people)
    panel = evaluation_result(evaluation).method.judges if evaluation else []
    stated = dict(Candidate.objects.at(study.id, review.dataset_version).values_list("name", "model"))
    own_lab = partial(_own_lab, panel, {name: stated.get(name) for name in review.candidates})
    imported = imported_judges(study, review.dataset_version)
    return Comparisons(results=against_people(review, evaluated, imported, own_lab))


def _own_lab(panel: Iterable[Judge], models: dict[str, str | None], scorer: Scorer) -> set[str]:
    if scorer.source == "imported":
        # The model's family may stand on either side of a colon: `openai:gpt-4o`, `llama3:70b`.
        judge = Judge.model_construct(provider="imported", model=scorer.name.replace(":", "-"))
        return {scorer.name, *(one.candidate for one in shared_labs([judge], models))}
    named = (one for one in panel if scorer.kind == "judge" and one.name == scorer.name)
    return {one.candidate for one in shared_labs(panel if scorer.kind == "panel" else named, models)}
