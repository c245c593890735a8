"""The report as a run of text blocks, which the terminal and Markdown both draw."""

from collections.abc import Iterator

from core.figures import count
from reports.decisions import decision_paragraphs
from reports.rendering.blocks import Block, Bullets, Fold, Heading
from reports.schema import Report
from reports.sections import against_people
from reports.sections import review as review_section
from reports.sections.breakdowns import questions_table, review_folds
from reports.sections.evaluation import evaluation_folds
from reports.sections.headline import study_finding
from reports.sections.method import method_entries
from reports.sections.summary import summary_table
from reports.sections.votes_finding import votes_finding
from reviews.stats.results import Review

ROWS_SHOWN = 28
DISPUTES_SHOWN = 5


def outline(report: Report) -> Iterator[Block]:
    study, evaluation = report.study, report.evaluation
    yield Heading(f"{study.name}: {count(study.n_cases, 'case')}, dataset version {study.dataset_version}", 1)
    if report.later_evaluation:
        yield f"This is an earlier evaluation. The latest is {report.later_evaluation}."
    finding = str(study_finding(report))
    yield finding
    if study.candidates or report.lead_review:
        yield summary_table(report)
    if evaluation and evaluation.winner_reason not in finding:
        yield evaluation.winner_reason
    yield from evaluation_folds(report)
    if report.judges:
        yield from _judges(report)
    for title, review in review_section.titled_reviews(report):
        yield Heading(title)
        yield from filter(None, _review(report, review))
    if report.caveats:
        yield Heading("Caveats")
        yield Bullets([f"{'Blocking: ' if one.blocking else ''}{one.text}" for one in report.caveats])
    yield Fold("Method", "", [Bullets([f"{term}: {text}" for term, text in method_entries(report)])])
    yield Heading("Decision")
    yield from decision_paragraphs(report.decision)


def _judges(report: Report) -> Iterator[Block]:
    yield Heading("Judges against people")
    yield against_people.agreement_table(report)
    if report.judges_advice:
        yield report.judges_advice
    for parting in against_people.partings(report):
        lines = [_dispute(one) for one in parting.disputes[:DISPUTES_SHOWN]]
        yield Fold(f"Sharpest disputes: {parting.name}", "", [Bullets(lines)])


def _dispute(one: against_people.DisputeView) -> str:
    people, judge = _side(one.people, one.people_said), _side(one.judge, one.judge_said)
    return f"Case {one.case}, {one.pair}. {people} {judge}"


def _side(choice: str, reasons: list[against_people.Said]) -> str:
    return " ".join([f"{choice}.", *(f"{one.who}: “{' '.join(one.text.split())}”" for one in reasons)])


def _review(report: Report, review: Review) -> Iterator[Block | None]:
    is_lead = review is report.lead_review
    yield " · ".join(review_section.review_facts(review))
    yield review_section.chosen_sentence(review)
    if not is_lead:
        yield str(votes_finding(review))
    yield review_section.progress_sentence(report, review)
    if review.n_votes:
        yield review_section.pairs_table(review, ROWS_SHOWN)
        # The summary already holds the ranking of the review behind the headline.
        if not is_lead and len(review.ranking) > 2:
            yield review_section.ranking_table(review)
        yield questions_table(review)
        yield review_section.agreement_sentence(review)
    yield review_section.flags_sentence(review)
    yield review_section.left_out_sentence(review)
    yield from review_folds(review)
    if reviewers := review_section.reviewers_table(review, ROWS_SHOWN):
        yield Fold("Each reviewer", "", [reviewers])
