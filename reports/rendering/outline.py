"""The report's layout: the one list of its sections, which every renderer draws.

Plain blocks reach every format. `page` is `None` for Markdown and the terminal, which have less room.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from core.figures import count
from reports.decisions import decision_paragraphs
from reports.figures.headline import study_finding
from reports.figures.ratings_finding import review_finding
from reports.figures.remarks import Remarks
from reports.schema import Report
from reports.sections import against_people, taught
from reports.sections import review as one_review
from reports.sections.blocks import Block, Bullets, Drawn, Fold, Heading, More, PageBlock, Table
from reports.sections.breakdowns import questions_table, review_folds
from reports.sections.cases import case_views
from reports.sections.charts import review_charts, study_charts
from reports.sections.evaluation import evaluation_folds
from reports.sections.method import method_entries
from reports.sections.ratings import judges_table, pooled_facts, rating_blocks
from reports.sections.scatter import quality_against_cost
from reports.sections.summary import summary_table
from reviews.stats.current_ratings import can_pool
from reviews.stats.results import Review, Standings

ROWS_SHOWN = 28
DISPUTES_SHOWN = 5

_Blocks = Iterable[PageBlock | None]


class Page(NamedTuple):
    limit: int | None
    """Of the rows in each long list."""
    remarks: Mapping[str, Remarks]
    """By review."""
    wanted: str = ""
    """The id of a case that was searched for."""


class Section(NamedTuple):
    id: str
    title: str
    blocks: list[PageBlock]
    heading: Drawn | None = None
    """Stands in for the title on a page."""

    @property
    def is_empty_review(self) -> bool:
        review = self.heading and self.heading.data
        return isinstance(review, Review) and not (review.n_votes or review.n_ratings)


def outline(report: Report, page: Page | None = None) -> list[Section]:
    """A section without blocks is left out. A page has the finding and the decision above them all."""
    lead = report.lead_review
    reviews = sorted(report.reviews, key=lambda review: review is lead)[::-1]  # The lead, then the newest.
    sections = [
        _section("candidates", "Side by side" if page else "", _candidates(report, page)),
        _section("standings", "Standings", [*_standings(report, page), *_pooled_ratings(report, page)]),
        _section("judges", "Judges against people", _judges(report, page)),
        _section("taught", "Taught judges", _taught(report, page)),
        *(
            _section(
                f"review-{one.id}", report.title_of(one), _review(report, one, page), Drawn("review", one)
            )
            for one in reviews
        ),
        _section("questions", "Judges against each question", [judges_table(report)]),
        _section("caveats", "Caveats", _caveats(report, page)),
        _section("method", "Method" if page else "", _method(report, page)),
        _section("cases", "Cases", _cases(report, page), Drawn("cases_heading")),
    ]
    return [section for section in sections if section.blocks]


def plain_blocks(report: Report) -> Iterator[Block]:
    study = report.study
    yield Heading(f"{study.name}: {count(study.n_cases, 'case')}, dataset version {study.dataset_version}", 1)
    if report.later_evaluation:
        yield f"This is an earlier evaluation. The latest is {report.later_evaluation}."
    yield str(study_finding(report))
    if n_blocking := sum(one.blocking for one in report.caveats):
        yield f"Before relying on this, read the {count(n_blocking, 'blocking caveat')} below."
    for section in outline(report):
        yield from [Heading(section.title)] if section.title else []
        yield from _plain(section.blocks)
    yield Heading("Decision")
    yield from decision_paragraphs(report.decision)


def _plain(blocks: Iterable[PageBlock]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, More):
            yield from _plain(block.blocks)
        elif not isinstance(block, Drawn):
            yield block


def _section(id: str, title: str, blocks: _Blocks, heading: Drawn | None = None) -> Section:
    return Section(id, title, [*map(_compact, filter(None, blocks))], heading)


def _compact(block: PageBlock) -> PageBlock:
    """Without the columns that nobody measured. A fold keeps them, as its columns may be candidates."""
    if isinstance(block, Table) and block.kind != "matrix":
        return replace(block.compact(), kind=block.kind)
    return More(block.link, [*map(_compact, block.blocks)]) if isinstance(block, More) else block


def _more(link: str, blocks: _Blocks, *, when: bool = True) -> _Blocks:
    shown = list(filter(None, blocks))
    return [More(link, shown)] if shown and when else shown


def _candidates(report: Report, page: Page | None) -> _Blocks:
    evaluation, table = report.evaluation, summary_table(report)
    if not table.rows:
        return
    yield table
    if page:
        yield Drawn("winner")
        yield Drawn("charts", study_charts(report))
        yield Drawn("scatter", evaluation and quality_against_cost(evaluation))
    elif evaluation and evaluation.winner_reason not in str(study_finding(report)):
        yield evaluation.winner_reason
    yield from evaluation_folds(report)


def _standings(report: Report, page: Page | None) -> _Blocks:
    """Those of one unchanged review are that review's own section."""
    standings = report.standings
    if standings is None or report.lead_review is not standings:
        return
    facts, questions = one_review.standings_facts(standings), questions_table(standings)
    note = standings.interval_note if standings.interval_kind == "anytime" else ""
    if page:
        yield Drawn("review_opening", {"facts": facts, "question": standings.question, "progress": note})
    else:
        yield from (" · ".join(facts), note)
    yield from _review_figures(standings, questions, page, is_lead=True)
    yield from review_folds(standings)


def _pooled_ratings(report: Report, page: Page | None) -> _Blocks:
    if isinstance(pooled := report.rated_review, Standings):
        facts = pooled_facts(pooled)
        yield Drawn("review_opening", {"facts": facts}) if page else " · ".join(facts)
        yield from rating_blocks(pooled)


def _judges(report: Report, page: Page | None) -> _Blocks:
    if not report.judges:
        return
    table, partings = against_people.agreement_table(report), against_people.partings(report)
    if page:
        yield Drawn(
            "judges", {"table": table, "grounds": against_people.grounds(report), "partings": partings}
        )
        return
    yield from (table, report.judges_advice)
    for one in partings:
        yield Fold(
            f"Sharpest disputes: {one.name}", "", [Bullets([*map(str, one.disputes[:DISPUTES_SHOWN])])]
        )


def _taught(report: Report, page: Page | None) -> _Blocks:
    for one in report.taught_judges:
        yield from (Heading(taught.title(one), 3), *taught.findings(one))
        if page:
            yield Drawn("taught", {"one": one, "needs_measuring": taught.needs_measuring(one)})
        else:
            yield " ".join(taught.offers(one, report.study.name))


def _review(report: Report, review: Review, page: Page | None) -> _Blocks:
    is_lead, limit = review is report.lead_review, page.limit if page else ROWS_SHOWN
    facts, questions = one_review.review_facts(review), questions_table(review)
    said = {
        "chosen": one_review.chosen_sentence(review),
        "finding": ""
        if is_lead or (review.n_ratings and not review.n_votes)
        else str(review_finding(review)),
        "progress": one_review.progress_sentence(report, review),
    }
    if page:
        yield Drawn("review_opening", {**said, "facts": facts, "question": not questions and review.question})
    else:
        yield from (" · ".join(facts), *said.values())
    if review.n_votes:
        figures = _review_figures(review, questions, page, is_lead=is_lead)
        beside_others = len(report.reviews) > 1 or report.lead_review is not None
        yield from _more("The figures of this review", figures, when=not is_lead and beside_others)
    is_pooled = isinstance(report.rated_review, Standings) and can_pool(review)
    yield from _more("The ratings of this review", rating_blocks(review), when=is_pooled)
    if page and not review.n_votes and review.n_ratings:
        yield from _more("Each reviewer", [one_review.reviewers_table(review, limit)])
    flags, left_out = one_review.flags_sentence(review), one_review.left_out_sentence(review)
    yield from () if page else (flags, left_out)
    yield from review_folds(review)
    if page:
        if left_out:
            yield from (Heading("Left-out pairs", 3), left_out)
            yield from _more("Which pairs", [one_review.left_out_table(review, limit)])
        yield Drawn("review_remarks", {"flags": flags, "remarks": page.remarks[review.id]})
    elif reviewers := one_review.reviewers_table(review, limit):
        yield Fold("Each reviewer", "", [reviewers])


def _review_figures(review: Review, questions: Table | None, page: Page | None, *, is_lead: bool) -> _Blocks:
    """The candidates' section already has the charts and the ranking of the review behind the headline."""
    pairs = one_review.pairs_table(review, page.limit if page else ROWS_SHOWN)
    ranking, agreement = one_review.ranking_table(review), one_review.agreement_sentence(review)
    if page:
        grid, reviewers = one_review.grid_table(review), one_review.reviewers_table(review, page.limit)
        yield from (questions, None if is_lead else Drawn("charts", list(review_charts(review))))
        yield from (Heading("Head to head", 3), grid)
        yield from _more("Vote counts for each pair", [pairs], when=bool(grid) or len(review.pairs) > 10)
        yield from (More("Bradley–Terry ranking", [ranking]), Heading("Agreement", 3))
        yield agreement if reviewers else f"{agreement} The votes do not say who cast them."
        yield from _more("Each reviewer", [reviewers], when=len(review.reviewers) > 12)
    else:
        yield from (pairs, ranking if not is_lead and len(review.ranking) > 2 else None, questions, agreement)


def _caveats(report: Report, page: Page | None) -> _Blocks:
    if lines := [f"{'Blocking: ' if one.blocking else ''}{one.text}" for one in report.caveats]:
        yield Drawn("caveats") if page else Bullets(lines)


def _method(report: Report, page: Page | None) -> _Blocks:
    entries = list(method_entries(report))
    lines = [f"{term}: {text}" for term, text in entries]
    yield Drawn("method", entries) if page else Fold("Method", "", [Bullets(lines)])


def _cases(report: Report, page: Page | None) -> _Blocks:
    if page and (report.cases or page.wanted):
        yield Drawn("cases", list(case_views(report)))
