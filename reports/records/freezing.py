"""The report that a record would hold."""

from core.errors import Conflict
from core.tokens import keyed_digest
from evaluations.deletion_marks import snapshot
from evaluations.models import Evaluation, Study
from evaluations.selectors import case_results, latest_evaluation
from reports.build import build_overview
from reports.loading.judges import changed_outputs, imported_judges
from reports.models import Push
from reports.records.evidence import Evidence, evidence_of, own_labs, work_out
from reports.records.format import Comparison, FrozenReport
from reports.records.pushes import pushed_report, standing_push
from reports.records.redaction import redact


def freeze(study: Study, *, record_id: str, show_receipts: bool, push: Push | None = None) -> FrozenReport:
    """The study's report as it stands or, with `push`, that report. Its cases are `Packed`."""
    push = push or standing_push(study)
    evaluation = None if push else latest_evaluation(study)
    with snapshot([study.id], [evaluation.id] if evaluation else []):
        evidence = evidence_of(pushed_report(push, whole=True)) if push else _own(study, evaluation)
        if not (evidence.study.candidates and (evidence.usage or evidence.evaluation or evidence.rounds)):
            raise Conflict("This study has no outputs and no votes, so there is nothing to publish.")
        if show_receipts and not evidence.receipts:
            raise Conflict("This report was pushed without receipts, so there are none to show.")
        if not show_receipts:
            evidence = redact(evidence, salt_of(record_id))
        return work_out(evidence)


def salt_of(record_id: str) -> bytes:
    """Each record has its own, so that two records cannot be matched up by their hashes."""
    return keyed_digest("record salt", record_id)


def _own(study: Study, evaluation: Evaluation | None) -> Evidence:
    report = FrozenReport.model_construct(**dict(build_overview(study, evaluation, votes=True)))
    report.imported_judges = imported_judges(study, study.dataset_version)
    report.comparison = _comparison(study, report, report.judges[0].review_id) if report.judges else None
    compared = dict.fromkeys(one.review_id for one in report.judges_by_question)
    report.question_comparisons = [_comparison(study, report, id) for id in compared]
    return evidence_of(report)._replace(cases=case_results(study, evaluation))


def _comparison(study: Study, report: FrozenReport, review_id: str) -> Comparison:
    review = next(one for one in report.reviews if one.id == review_id)
    on_what_they_saw = imported_judges(study, review.dataset_version)
    return Comparison(
        review_id=review.id,
        changed=sorted(changed_outputs(study, review.dataset_version, report.cases_version)),
        imported=None if on_what_they_saw == report.imported_judges else on_what_they_saw,
        own_labs=own_labs(report.judges),
    )
