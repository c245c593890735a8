"""Gathering a study's evidence into its report."""

from collections.abc import Collection

from django.utils import timezone

from core.errors import NotFound
from evaluations.dataset import candidate_names
from evaluations.models import Evaluation, Study
from evaluations.selectors import case_results, evaluation_caveats, evaluation_result, latest_evaluation
from reports.figures.conclusions import conclude
from reports.figures.judges import judges_against_people, verdict_rankings
from reports.figures.totals import study_size
from reports.loading.case_votes import votes_on_cases
from reports.loading.rounds import ReportedRound
from reports.loading.usage import dataset_figures
from reports.records.pushes import standing_report
from reports.schema import Report, StudyInfo
from reports.sections.remarks import Remarks
from reports.snapshot import load_decision
from reviews.selectors import study_rounds
from reviews.stats.judges.advice import closing_sentence
from reviews.stats.judges.results import VerdictRanking
from reviews.stats.results import Review


def chosen_evaluation(study: Study, evaluation_id: str | None) -> Evaluation | None:
    """The study's evaluation with this id or, with no id, its latest."""
    if not evaluation_id:
        return latest_evaluation(study)
    # PostgreSQL refuses NUL even in a query, and no id holds one.
    evaluation = study.evaluations.filter(id=evaluation_id.replace("\x00", "\ufffd")).first()
    if evaluation is None:
        raise NotFound(f"The study {study.name!r} has no evaluation {evaluation_id!r}.")
    if evaluation.result is None:
        raise NotFound(f"The evaluation {evaluation.id} has no figures: it is {evaluation.state}.")
    return evaluation


def build_report(study: Study, evidence: bool = True, *, evaluation_id: str | None = None) -> Report:
    """Without `evidence`, the report has every figure but no cases and no single votes."""
    evaluation = chosen_evaluation(study, evaluation_id)
    if pushed := standing_report(study, evidence=evidence):
        return pushed
    report = build_overview(study, evaluation, votes=evidence)
    if evidence:
        report.cases = list(case_results(study, evaluation))
    return report


def build_overview(study: Study, evaluation: Evaluation | None, *, votes: bool) -> Report:
    """The report before its cases are added, so that they can be streamed."""
    if votes:
        rounds = _rounds(study)
        return _assemble(study, evaluation, rounds, [one.with_votes for one in rounds])
    report = build_figures(study, evaluation)
    report.judges = [one.model_copy(update={"disputes": []}) for one in report.judges]
    return report


def build_figures(study: Study, evaluation: Evaluation | None) -> Report:
    """The report without cases or single votes, but with the disputes between judges and people."""
    rounds = _rounds(study)
    return _assemble(study, evaluation, rounds, [one.summary.review for one in rounds])


def build_page(
    study: Study, evaluation: Evaluation | None, case_ids: Collection[str]
) -> tuple[Report, dict[str, Remarks]]:
    """The report with only these cases and the votes on them, and each review's first remarks."""
    rounds = _rounds(study)
    reviews = [
        one.summary.review.model_copy(update={"votes": votes_on_cases(one.round, case_ids)}) for one in rounds
    ]
    report = _assemble(study, evaluation, rounds, reviews)
    report.cases = list(case_results(study, evaluation, case_ids))
    return report, {one.round.id: one.summary.remarks for one in rounds}


def _rounds(study: Study) -> list[ReportedRound]:
    return [ReportedRound(study, one) for one in study_rounds(study)]


def _assemble(
    study: Study, evaluation: Evaluation | None, rounds: list[ReportedRound], reviews: list[Review]
) -> Report:
    judges, dataset = judges_against_people(study, evaluation, rounds), dataset_figures(study)
    verdicts = verdict_rankings(study)
    rankings: list[Review | VerdictRanking] = [*reviews, *verdicts]
    voted_on = (rank.candidate for one in rankings for rank in one.ranking)
    report = Report(
        generated_at=timezone.now(),
        study=StudyInfo(
            id=study.id,
            name=study.name,
            dataset_version=study.dataset_version,
            n_cases=study_size(dataset.n_cases, rankings),
            candidates=list(dict.fromkeys([*candidate_names(study.id, study.dataset_version), *voted_on])),
        ),
        evaluation=evaluation_result(evaluation) if evaluation else None,
        usage=dataset.usage,
        imported_scores=dataset.imported_scores,
        imported_verdicts=verdicts,
        reviews=reviews,
        remaining={one.round.id: one.summary.remaining for one in rounds if one.summary.remaining},
        judges=judges,
        judges_advice=closing_sentence(judges),
        caveats=[],
    )
    # The decision is weighed against the finding and its caveats, and then ends the headline.
    caveats = evaluation_caveats(evaluation) if evaluation else []
    conclude(report, caveats)
    latest = latest_evaluation(study)
    if evaluation and latest and latest != evaluation:
        report.later_evaluation = latest.id
        # A decision is set against the study as it is now, whichever evaluation is on show.
        report.decision = _assemble(study, latest, rounds, reviews).decision
    else:
        report.decision = load_decision(study, report)
    if report.decision:
        conclude(report, caveats)
    return report
