"""The table with a row per candidate. Each kind of evidence adds its own columns."""

import math
from collections.abc import Iterator

from core.figures import count, duration, money, percent, score, signed
from evaluations.scoring.method import JUDGE
from evaluations.scoring.results import CandidateResult, EvaluationResult
from reports.decisions import ShownCandidate, ShownFigure
from reports.figures.decision_evidence import ranked_candidates
from reports.figures.matchups import Matchup, groups, matchups
from reports.schema import Report, Usage
from reports.sections.blocks import MISSING, Cell, Column, Table, figure, measured, outcome
from reports.sections.ratings import summary_columns
from reviews.stats.judges.results import VerdictRanking
from reviews.stats.results import Review

METRICS, PANEL, PEOPLE, USAGE = "Metrics", "Judge panel", "Human review", "Usage"

# More would push the people's votes off the page. Each judge also has a fold under the table.
IMPORTED_JUDGES_SHOWN = 2


def summary_table(report: Report) -> Table:
    names = ranked_candidates(report)
    first = Column("Candidate", [_name(report, name) for name in names], numeric=False)
    return Table("Candidates", [first, *_columns(report, names)], tuple(_notes(report)), kind="summary")


def put_in_words(report: Report, candidates: list[ShownCandidate]) -> None:
    """Give a decision's candidates their figures, worded as the table words them."""
    columns = _columns(report, [one.candidate for one in candidates])
    for column in measured(columns) or columns:
        label = ", ".join(filter(None, [column.title, column.note]))
        for one, cell in zip(candidates, column.cells, strict=True):
            one.figures.append(ShownFigure(label=label, text=cell.text, note="; ".join(cell.notes)))


def _columns(report: Report, names: list[str]) -> list[Column]:
    return [
        *_metric_columns(report, names),
        *_verdict_columns(report.imported_verdicts, names),
        *_vote_columns(report, names),
        *_rating_columns(report, names),
        *_usage_columns(report.usage, names),
        *_gate_columns(report.evaluation, names),
    ]


def _name(report: Report, name: str) -> Cell:
    review, evaluation = report.lead_review, report.evaluation
    holders = {
        "preferred": review.preferred if review else None,
        "winner": evaluation.winner if evaluation else None,
        "incumbent": evaluation.incumbent if evaluation else None,
    }
    marks = tuple(mark for mark, holder in holders.items() if holder == name)
    return Cell(name, marks, "best" if {"preferred", "winner"} & set(marks) else "")


def _metric_columns(report: Report, names: list[str]) -> Iterator[Column]:
    evaluation = report.evaluation
    if not evaluation or not evaluation.candidates:
        errors = {one.candidate: (count(one.n_errors, "error"),) for one in report.usage if one.n_errors}
        yield Column(
            "Quality", [MISSING._replace(notes=errors.get(name, ())) for name in names], group=METRICS
        )
        return
    older = " (older data)" if report.evaluation_is_stale else ""
    columns = sorted(_scored_columns(evaluation, names), key=lambda one: one.group == PANEL)
    yield from (one._replace(group=one.group + older) for one in columns)


def _scored_columns(evaluation: EvaluationResult, names: list[str]) -> Iterator[Column]:
    by_name = {result.candidate: result for result in evaluation.candidates}
    results = [by_name.get(name) for name in names]
    first = evaluation.quality_metric
    cells = [_quality(result, evaluation) if result else MISSING for result in results]
    yield Column("Quality", cells, _source(evaluation, first), PANEL if first == JUDGE else METRICS)
    for info in evaluation.metrics:
        metric = info.name
        if metric == JUDGE or (metric == first and _quality_is_the_metric(evaluation)):
            continue
        cells = [_metric(result, metric, evaluation.n_cases) if result else MISSING for result in results]
        yield Column(metric, cells, "lower is better" if info.lower_is_better else "mean", METRICS)
    if first != JUDGE and any(JUDGE in result.metrics for result in evaluation.candidates):
        cells = [_metric(result, JUDGE, evaluation.n_cases) if result else MISSING for result in results]
        yield Column("Panel score", cells, _source(evaluation, JUDGE), PANEL)


def _source(evaluation: EvaluationResult, metric: str) -> str:
    if metric == JUDGE:
        n_judges = len({judge.judge for one in evaluation.candidates for judge in one.judges})
        return f"median of {n_judges} judges" if n_judges > 1 else "one judge"
    return f"{metric}, likeness to the incumbent" if evaluation.sameness else metric


def _quality_is_the_metric(evaluation: EvaluationResult) -> bool:
    """An error rate is turned round to make a quality, and then both are worth a column."""
    return all(
        math.isclose(result.quality or 0, result.metrics.get(evaluation.quality_metric) or 0, abs_tol=1e-9)
        for result in evaluation.candidates
    )


def _quality(result: CandidateResult, evaluation: EvaluationResult) -> Cell:
    errors = (count(result.n_errors, "error"),) if result.n_errors else ()
    cases = _covered(result.n_scored, evaluation.n_cases, "case") + _to_review(
        result, evaluation.quality_metric
    )
    cell = figure(result.quality, score, cases, interval=result.quality_interval)
    return cell._replace(notes=(*cell.notes, *errors))


def _to_review(result: CandidateResult, metric: str) -> str:
    return (
        f", {len(result.review_required):,} to review" if metric == JUDGE and result.review_required else ""
    )


def _metric(result: CandidateResult, metric: str, n_cases: int) -> Cell:
    pooled = result.corpus_metrics.get(metric)
    return figure(
        result.metrics.get(metric),
        score,
        "" if pooled is None else f"{score(pooled)} pooled",
        _covered(result.metric_counts.get(metric, 0), n_cases, "case") + _to_review(result, metric),
    )


def _verdict_columns(judges: list[VerdictRanking], names: list[str]) -> Iterator[Column]:
    if len(judges) > IMPORTED_JUDGES_SHOWN:
        return
    for one in judges:
        # Strengths in groups that never met cannot be read down one column.
        if len({rank.group for rank in one.ranking}) == 1:
            cells = {
                rank.candidate: figure(rank.strength, signed, interval=rank.interval) for rank in one.ranking
            }
            yield Column(one.judge, [cells.get(name, MISSING) for name in names], "strength, imported", PANEL)


def _vote_columns(report: Report, names: list[str]) -> Iterator[Column]:
    review = report.lead_review
    if review is None:
        yield from () if report.rated_review else [Column("Win rate", [MISSING] * len(names), group=PEOPLE)]
        return
    group = (PEOPLE if review is report.standings else report.title_of(review)) + (
        " (interim)" if review.interim else ""
    )
    against = matchups(review)
    records = [[one for one in against.get(name, {}).values() if one.pair.n_votes] for name in names]
    if len(review.ranking) > 2:
        yield Column("Strength", _strengths(review, names), "0 is average", group)
    rivals = "against all rivals" if len(review.ranking) > 2 else "ties count half"
    yield Column("Win rate", [_win_rate(record) for record in records], rivals, group)
    yield Column("Votes", [_votes(record) for record in records], "won–lost–neither", group)
    if review.source == "links":
        flags = [
            Cell(f"{review.flags.get(name, 0):,}") if record else MISSING
            for name, record in zip(names, records, strict=True)
        ]
        yield Column("Flags", flags, "serious problems", group)


def _rating_columns(report: Report, names: list[str]) -> Iterator[Column]:
    if review := report.rated_review:
        yield from summary_columns(review, names, "Ratings (interim)" if review.interim else "Ratings")


def _strengths(review: Review, names: list[str]) -> list[Cell]:
    linked = groups(review)
    cells = {
        rank.candidate: figure(
            rank.strength, signed, f"group {number}" if len(linked) > 1 else "", interval=rank.interval
        )
        for number, group in enumerate(linked, 1)
        for rank in group
    }
    return [cells.get(name, MISSING) for name in names]


def _win_rate(record: list[Matchup]) -> Cell:
    """Only a single pair's rate has an interval: a pooled rate depends on whom the candidate met."""
    if not record:
        return MISSING
    n_votes = sum(one.pair.n_votes for one in record)
    n_cases = sum(one.pair.n_cases for one in record)
    rate = sum((one.win_rate or 0) * one.pair.n_cases for one in record) / n_cases
    interval = record[0].interval if len(record) == 1 else None
    return figure(rate, percent, count(n_votes, "vote"), interval=interval)


def _votes(record: list[Matchup]) -> Cell:
    totals = (
        sum(part) for part in zip(*((one.wins, one.losses, one.neither) for one in record), strict=True)
    )
    return Cell("–".join(f"{total:,}" for total in totals)) if record else MISSING


def _usage_columns(usage: list[Usage], names: list[str]) -> Iterator[Column]:
    by_name = {one.candidate: one for one in usage}
    used = [by_name.get(name) for name in names]
    costs = [
        figure(one.cost_usd, money, _covered(one.n_priced, one.n_outputs, "output")) if one else MISSING
        for one in used
    ]
    yield Column("Cost", costs, "total", USAGE)
    latencies = [
        figure(one.latency_ms, duration, _covered(one.n_timed, one.n_outputs, "output")) if one else MISSING
        for one in used
    ]
    yield Column("Latency", latencies, "median", USAGE)


def _gate_columns(evaluation: EvaluationResult | None, names: list[str]) -> Iterator[Column]:
    if evaluation is None or not any(one.result for one in evaluation.candidates):
        return
    results = {one.candidate: one.result for one in evaluation.candidates}
    bar = [] if evaluation.bar is None else [f"bar {evaluation.bar:.15g}"]
    n_gates = max(len(one.gates) for one in evaluation.candidates)
    held_to = ", ".join([*bar, *([count(n_gates, "gate")] if n_gates else [])])
    yield Column("Result", [outcome(results.get(name)) for name in names], held_to)


def _covered(part: int, whole: int, noun: str) -> str:
    return count(whole, noun) if part == whole else f"{part:,} of {count(whole, noun)}"


def _notes(report: Report) -> Iterator[str]:
    review = report.lead_review
    if review and review.interval_kind == "anytime" and review.kind == "standings":
        yield f"{review.interval_note} Other ranges are plain 95% intervals."
    elif review and review.interval_kind == "anytime":
        yield f"Win rates have {percent(review.confidence)} intervals that hold however often you look."
        if report.evaluation or len(review.ranking) > 2:
            yield "Other ranges are plain 95% intervals."
    elif review or report.evaluation:
        yield "Ranges are 95% intervals."
    rated = report.rated_review
    if rated and rated.interval_kind == "anytime":
        yield f"Ratings have {percent(rated.confidence)} intervals that hold however often you look."
    elif rated and not (review or report.evaluation):
        yield "Ranges are 95% intervals."
    if review and review.interim:
        yield "The votes are interim, and name no preference."
    if report.evaluation_is_stale:
        yield (
            f"The scored candidates' metrics, cost and latency are those of dataset version "
            f"{report.cases_version}; "
            f"the study is now at version {report.study.dataset_version}."
        )
    if review and len(groups(review)) > 1:
        yield "No vote links the groups, so there is no order between them."
    elif review:
        unsettled = "" if review.preferred else ", which prefer no candidate"
        yield f"Rows are in the order of the votes{unsettled}."
    if any(one.n_votes and not one.sampled for one in report.reviews):
        yield "Votes on chosen cases are not in this table."
