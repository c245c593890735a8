"""The detail behind an evaluation's columns. A study has only the folds that it has figures for."""

from collections.abc import Sequence

from core.figures import count, listed, percent, score, signed
from evaluations.scoring.bounds import number
from evaluations.scoring.method import JUDGE
from evaluations.scoring.results import CandidateResult, EvaluationResult, GateResult
from reports.figures.matchups import groups
from reports.schema import Report
from reports.sections.agent_profile import sides_fold
from reports.sections.blocks import (
    MISSING,
    Bullets,
    Cell,
    Column,
    Fold,
    Table,
    counts,
    figure,
    names,
    outcome,
)
from reports.sections.costs import costs_fold
from reports.sections.panel import panel_fold
from reviews.stats.judges.results import VerdictRanking


def evaluation_folds(report: Report) -> list[Fold]:
    makers = (_gates_fold, _differences_fold, panel_fold, costs_fold, _repeats_fold, sides_fold)
    folds = [make(report.evaluation) for make in makers] if report.evaluation else []
    return [
        fold
        for fold in (*folds, _imported_fold(report), *map(_verdicts_fold, report.imported_verdicts))
        if fold
    ]


def _imported_fold(report: Report) -> Fold | None:
    cells = {
        (one.candidate, one.name): figure(one.mean, score, count(one.n_outputs, "output"))
        for one in report.imported_scores
    }
    if not cells:
        return None
    candidates, scores = report.study.candidates, sorted({name for _, name in cells})
    columns = [
        Column(name, [cells.get((one, name), MISSING) for one in candidates], "imported, mean")
        for name in scores
    ]
    gist = f"{listed(scores)}, as another tool gave them. Evenhand did not check them."
    return Fold(
        "Imported scores", gist, [Table("Imported scores", [names("Candidate", candidates), *columns])]
    )


def _verdicts_fold(verdicts: VerdictRanking) -> Fold:
    ranks, linked = verdicts.ranking, groups(verdicts)
    orders = [
        ", ".join(f"{rank.candidate} {signed(rank.strength or 0)}" for rank in group) for group in linked
    ]
    gist = (
        f"{count(verdicts.n_verdicts, 'imported verdict')} on {count(verdicts.n_cases, 'case')}, by a model "
        f"and not by people. Strengths: {'; and, with no order between the groups, '.join(orders)}."
    )
    columns = [
        names("Candidate", [rank.candidate for rank in ranks]),
        Column("Strength", [figure(rank.strength, signed, interval=rank.interval) for rank in ranks]),
        counts("Comparisons", [rank.n_votes for rank in ranks]),
        *([counts("Group", [rank.group for rank in ranks])] if len(linked) > 1 else []),
    ]
    note = "Both orders of a pair make one comparison, and a verdict that flips with the order is a tie."
    title = f"Verdicts of {verdicts.judge}"
    return Fold(title, gist, [Table(title, columns, (note,))])


def _gates_fold(evaluation: EvaluationResult) -> Fold | None:
    held = [one for one in evaluation.candidates if one.result]
    if not held:
        return None
    columns = [names("Candidate", [one.candidate for one in held])]
    for results in zip(*map(_hurdles, held), strict=True):
        cells = [outcome(one.result, _held_figure(one)) for one in results]
        title = "Quality bar" if results[0] is held[0].bar else results[0].metric
        columns.append(Column(title, cells, _threshold(results[0])))
    note = "Indeterminate means that missing values could put the figure on either side of its threshold."
    unsure = any(gate.result == "indeterminate" for one in held for gate in _hurdles(one))
    reasons = [
        f"{one.candidate}: {gate.reason}" for one in held for gate in _hurdles(one) if gate.result != "pass"
    ]
    table = Table("Bar and gates", columns, (note,) if unsure else ())
    return Fold("Bar and gates", _who_passed(held), [table, *([Bullets(reasons)] if reasons else [])])


def _hurdles(one: CandidateResult) -> list[GateResult]:
    return [gate for gate in (one.bar, *one.gates) if gate]


def _threshold(gate: GateResult) -> str:
    limits = {"at least": gate.min, "at most": gate.max}
    return ", ".join(f"{side} {limit:,.15g}" for side, limit in limits.items() if limit is not None)


def _held_figure(gate: GateResult) -> str:
    limits = [limit for limit in (gate.min, gate.max) if limit is not None]
    low, high = (None if end is None else number(end, limits) for end in (gate.bounds.low, gate.bounds.high))
    if low is None:
        return "unknown" if high is None else f"at most {high}"
    if high is None:
        return f"at least {low}"
    return low if low == high else f"{low} to {high}"


def _who_passed(held: Sequence[CandidateResult]) -> str:
    found = {
        result.capitalize(): [one.candidate for one in held if one.result == result]
        for result in ("pass", "fail", "indeterminate")
    }
    return " ".join(f"{result}: {listed(who)}." for result, who in found.items() if who)


def _differences_fold(evaluation: EvaluationResult) -> Fold | None:
    pairs = [one for one in evaluation.differences if one.difference is not None]
    if not pairs:
        return None
    columns = [
        names("Pair", [f"{one.a} vs {one.b}" for one in pairs]),
        Column("Difference", [figure(one.difference, _gap, interval=one.interval) for one in pairs]),
        counts("Cases", [one.n_cases for one in pairs]),
        names("Ahead", [one.ahead or "too close to call" for one in pairs]),
    ]
    note = (
        "The first candidate's quality less the second's, case by case, on the cases that both have a score "
        "for. Each 95% interval is for its pair alone: among many pairs, one may look clear by luck."
    )
    top = pairs[0]
    behind = top.b if top.ahead == top.a else top.a
    gist = (
        f"{top.ahead} is clearly ahead of {behind}, by {score(abs(top.difference or 0))}."
        if top.ahead
        else f"{top.a} and {top.b} are too close to call."
    )
    return Fold("Differences in quality", gist, [Table("Differences in quality", columns, (note,))])


def _gap(value: float) -> str:
    return f"{value:+.3f}".replace("-", "−") if round(value, 3) else score(0)


def _repeats_fold(evaluation: EvaluationResult) -> Fold | None:
    results = evaluation.candidates
    repeated = [one for one in results if one.stability is not None]
    if not repeated:
        return None
    unstable = [
        MISSING
        if one.unstable_items is None
        else Cell(f"{one.unstable_items:,} of {one.stability_scored_n:,}")
        for one in results
    ]
    columns = [
        names("Candidate", [one.candidate for one in results]),
        counts("Passes", [one.n_passes for one in results]),
        Column("Spread", [figure(one.quality_stdev, score) for one in results], "between passes"),
        Column("Stability", [figure(one.stability, percent) for one in results], "of repeated cases"),
        Column("Unstable cases", unstable),
    ]
    notes = [
        "Spread is the standard deviation of the passes' means. "
        "A case is unstable when its scores range over more than 0.05."
    ]
    if evaluation.quality_metric == JUDGE:
        notes.append("Under a judge, this variation is the model's and the grader's together.")
    if again := [one.candidate for one in repeated if one.n_made_passes < one.n_passes]:
        notes.append(f"The outputs of {listed(again)} were judged again, not made again.")
    least = min(repeated, key=lambda one: one.stability or 0)
    passes = max(one.n_passes for one in repeated)
    gist = (
        f"Over {passes} passes, the least stable is {least.candidate}: its score moved on "
        f"{least.unstable_items:,} of {count(least.stability_scored_n or 0, 'case')}."
        if least.unstable_items
        else f"Over {passes} passes, no case's score moved by more than 0.05."
    )
    return Fold("Repeats", gist, [Table("Repeats", columns, tuple(notes))])
