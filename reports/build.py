"""A study's live report: its parts are loaded, and then assembled."""

from collections.abc import Collection

from django.utils import timezone

from approvals.selectors import study_decisions
from core.errors import NotFound
from evaluations.dataset import candidate_names
from evaluations.deletion_marks import snapshot
from evaluations.models import Evaluation, Study
from evaluations.selectors import case_results, evaluation_caveats, evaluation_result, latest_evaluation
from reports.decisions import Decision, DecisionEvidence, RecordedDecision, standing_decision
from reports.figures.assembly import Parts, assemble
from reports.figures.decision_evidence import cited_evidence
from reports.figures.remarks import Remarks
from reports.loading.judges import count_verdicts, judges_against_people, judges_by_question, verdict_rankings
from reports.loading.rounds import ReportedRound, study_standings
from reports.loading.taught import taught_judges
from reports.loading.usage import dataset_figures
from reports.records.pushes import standing_report
from reports.schema import Report, StudyInfo
from reports.sections.summary import put_in_words
from reviews.loading.rounds import study_rounds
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
    with snapshot([study.id], [evaluation.id] if evaluation else []):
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
    with snapshot([study.id], [evaluation.id] if evaluation else []):
        rounds = _rounds(study)
        reviews = [one.with_votes_on(case_ids) for one in rounds]
        report = _assemble(study, evaluation, rounds, reviews)
        report.cases = list(case_results(study, evaluation, case_ids))
        return report, {one.round.id: one.summary.remarks for one in rounds}


def freeze_evidence(study: Study, report: Report) -> DecisionEvidence:
    """What a decision that is made now would cite."""
    evidence = cited_evidence(report, count_verdicts(study))
    put_in_words(report, evidence.candidates)
    return evidence


def _rounds(study: Study) -> list[ReportedRound]:
    return [ReportedRound(study, one) for one in study_rounds(study)]


def _assemble(
    study: Study, evaluation: Evaluation | None, rounds: list[ReportedRound], reviews: list[Review]
) -> Report:
    latest = latest_evaluation(study)
    later = latest if evaluation and latest != evaluation else None
    dataset, verdicts = dataset_figures(study, evaluation), verdict_rankings(study)
    names = candidate_names(study.id, (evaluation if evaluation and later else study).dataset_version)
    shown = reviews
    if later:
        # An earlier evaluation stands beside its own candidates, and what was said of them alone.
        newer = set(candidate_names(study.id, study.dataset_version)).difference(names)
        shown = [one for one in reviews if newer.isdisjoint(one.candidates)]
        verdicts = [one for one in verdicts if newer.isdisjoint(rank.candidate for rank in one.ranking)]
    elif evaluation and evaluation.dataset_version != study.dataset_version:
        dataset = dataset.with_newcomers(dataset_figures(study))
    shown_ids = {one.id for one in shown}
    people = [one for one in rounds if one.round.id in shown_ids]
    parts = Parts(
        dataset=dataset,
        evaluation=evaluation_result(evaluation) if evaluation else None,
        evaluation_caveats=evaluation_caveats(evaluation) if evaluation else [],
        reviews=shown,
        standings=study_standings(study, people, evaluation if later else None),
        verdicts=verdicts,
        judges=judges_against_people(study, evaluation, people),
        judges_by_question=judges_by_question(study, evaluation, people),
    )

    def decision(report: Report) -> Decision | None:
        made = [RecordedDecision.model_validate(one, from_attributes=True) for one in study_decisions(study)]
        if made and later:
            # A decision is set against the study as it is now, whichever evaluation is on show.
            return _assemble(study, later, rounds, reviews).decision
        return standing_decision(made, cited_evidence(report, count_verdicts(study))) if made else None

    version = study.dataset_version
    return assemble(
        Report,
        StudyInfo(id=study.id, name=study.name, dataset_version=version, n_cases=0, candidates=names),
        parts,
        at=timezone.now(),
        decision=decision,
        taught_judges=taught_judges(study, evaluation, rounds),
        later_evaluation=later.id if later else None,
        remaining={one.round.id: one.summary.remaining for one in people if one.summary.remaining},
    )
