"""The tables of one review's ratings, and of judges against each further question."""

from collections.abc import Iterator, Sequence
from functools import partial

from core.figures import coefficient, count, percent
from reports.figures.ratings_finding import (
    answered,
    by_mean,
    failed_note,
    rating_sentence,
    written,
    written_gap,
)
from reports.figures.votes_finding import Finding
from reports.schema import Report
from reports.sections.blocks import (
    MISSING,
    Cell,
    Column,
    Heading,
    More,
    PageBlock,
    Table,
    counts,
    figure,
    measured,
    names,
)
from reviews.stats.rating_results import CandidateRating, Means, RatingResult
from reviews.stats.results import Review, Standings

SUMMARY_COLUMNS = 3
_MEANS = {"yes_no": "Yes", "scale": "Mean", "labels": "Any label", "marks": "Any mark"}


def rating_blocks(review: Review) -> Iterator[PageBlock]:
    for result in review.ratings:
        yield Heading(result.title, 3)
        if not result.n_answers:
            yield "No answers yet." if review.state == "open" else "No answers."
            continue
        yield str(Finding("", rating_sentence(result)))
        yield _means_table(result)
        if result.labels:
            yield _labels_table(result)
        if result.differences:
            yield More("Paired differences", [_differences_table(result)])


def pooled_facts(pooled: Standings) -> list[str]:
    facts = [
        f"{count(pooled.n_ratings, 'rating')} of today's outputs, from every closed review of sampled cases"
    ]
    if not pooled.n_votes and pooled.n_set_aside:
        facts.append(f"Set aside, as the text has changed: {pooled.n_set_aside:,}")
    return facts


def summary_columns(review: Review, candidates: Sequence[str], group: str) -> Iterator[Column]:
    for result in answered(review)[:SUMMARY_COLUMNS]:
        if result.candidates[0].mean is not None:
            cells = _cells(result, result.candidates, candidates)
            yield Column(result.question, cells, _unit(result), group)


def _unit(result: RatingResult) -> str:
    low, high = result.scale
    return f"from {low:g} to {high:g}" if result.type == "scale" else _MEANS.get(result.type, "").lower()


def _cells(result: RatingResult, rated: Sequence[CandidateRating], candidates: Sequence[str]) -> list[Cell]:
    cells = {
        one.candidate: figure(one.mean, partial(written, result), interval=one.interval) for one in rated
    }
    return [cells.get(name, MISSING) for name in candidates]


def _means_table(result: RatingResult) -> Table:
    rows = by_mean(result)
    order = [one.candidate for one in rows]
    unit = _unit(result) if result.type == "scale" else "share of cases"
    means = [
        Column(_MEANS.get(result.type, "Mean"), _cells(result, rows, order), unit),
        Column("With everyone", _cells(result, result.with_excluded or [], order), "the excluded too"),
    ]
    columns = [
        names("Candidate", order),
        *measured(means),
        counts("Answers", [one.n_answers for one in rows]),
        counts("Cases", [one.n_cases for one in rows]),
        *([counts("Failed", [one.n_failed for one in rows])] if result.n_failed else []),
    ]
    return Table(f"Ratings: {result.question}", columns, (*failed_note(result), *_agreement(result)))


def _agreement(result: RatingResult) -> Iterator[str]:
    found = result.agreement
    if found.raw is not None:
        alpha = "" if found.alpha is None else f" (alpha {coefficient(found.alpha)}, where 0 is chance)"
        outputs = f"On the {count(found.n_items, 'output')} that several people rated"
        yield f"{outputs}, two of them agreed {percent(found.raw)} of the time{alpha}."
    elif result.candidates[0].mean is not None:
        yield "Agreement is not measured: no output was rated by two people."


def _labels_table(result: RatingResult) -> Table:
    order = [one.candidate for one in by_mean(result)]
    shares = [_cells(result, label.candidates, order) for label in result.labels]
    columns = [
        names("Label", [one.label for one in result.labels]),
        *(Column(name, list(cells)) for name, cells in zip(order, zip(*shares, strict=True), strict=True)),
        *measured([Column("Alpha", [figure(one.agreement.alpha, coefficient) for one in result.labels])]),
    ]
    return Table(f"Labels: {result.question}", columns, ("The share of cases that got each label.",))


def _differences_table(result: RatingResult) -> Table:
    parts: list[tuple[str, Means]] = [("", result), *((f": {one.label}", one) for one in result.labels)]
    rows = [(label, gap) for label, part in parts for gap in part.differences]
    write = partial(written_gap, result)
    gaps = [figure(gap.difference, write, interval=gap.interval) for _, gap in rows]
    columns = [
        names("Pair", [f"{gap.a} minus {gap.b}{label}" for label, gap in rows]),
        Column("Difference", gaps, "" if result.type == "scale" else "points"),
        names("Clearly higher", [gap.ahead or "neither" for _, gap in rows]),
        counts("Shared cases", [gap.n_cases for _, gap in rows]),
    ]
    return Table(f"Differences: {result.question}", columns)


def judges_table(report: Report) -> Table | None:
    rows = report.judges_by_question
    if not rows:
        return None
    titles = {one.id: report.title_of(one) for one in report.reviews if len(report.reviews) > 1}
    asked = [Cell(one.question, (titles[one.review_id],) if titles else ()) for one in rows]
    correlations = [
        figure(
            one.correlation, coefficient, count(one.n_outputs, "output"), interval=one.correlation_interval
        )
        for one in rows
    ]
    agreements = [
        figure(one.agreement, percent, count(one.n_items, "pair"), interval=one.agreement_interval)
        for one in rows
    ]
    figures = [
        Column("Correlation", correlations, "by rank"),
        Column("Agreement", agreements, "on which is higher"),
        Column("Kappa", [figure(one.kappa, coefficient, interval=one.kappa_interval) for one in rows]),
    ]
    columns = [
        Column("Question", asked, numeric=False),
        names("Judge or metric", ["The panel" if one.kind == "panel" else one.judge for one in rows]),
        *measured(figures),
    ]
    note = "0 is chance. Where a yes, a label or a mark means a fault, a good judge is below 0."
    return Table("Judges against each question", columns, (note,))
