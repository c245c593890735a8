"""A report's caveats and headline, from its figures alone."""

from collections.abc import Iterable, Iterator

from core.caveats import Caveat, caveat
from reports.decisions import decision_headline
from reports.schema import Report
from reports.sections.headline import study_finding
from reports.sections.review import review_title
from reviews.stats.caveats import review_caveats, review_disagrees


def conclude(report: Report, evaluation_caveats: Iterable[Caveat]) -> None:
    report.caveats = sorted(_caveats(report, evaluation_caveats), key=lambda one: not one.blocking)
    report.headline = f"{study_finding(report)} {decision_headline(report.decision)}"


def _caveats(report: Report, evaluation_caveats: Iterable[Caveat]) -> Iterator[Caveat]:
    if report.evaluation_is_stale:
        yield caveat(
            "stale_evaluation",
            f"The scores were computed on dataset version {report.cases_version}, and the study is now at "
            f"version {report.study.dataset_version}. Scores and cases are shown as they were then. "
            "Evaluate again to score what is new.",
        )
    yield from evaluation_caveats
    if report.evaluation and report.lead_review and not report.evaluation_is_stale:
        yield from filter(None, [review_disagrees(report.lead_review, report.evaluation.winner)])
    for review in report.reviews:
        where = f"{review_title(report, review)}: " if len(report.reviews) > 1 else ""
        yield from (caveat(one.code, where + one.text) for one in review_caveats(review))
