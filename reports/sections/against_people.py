"""Judges and metrics against the people: how often they agree, and the cases on which they part."""

from typing import NamedTuple

from core.figures import UNNAMED_REVIEWER, coefficient, count, percent
from reports.schema import Report
from reports.sections.blocks import MISSING, Cell, Column, Table, Tone, figure, measured
from reviews.stats.judges.results import Dispute, JudgeLean, JudgeResult, Label, NearEnough, Reason

_NEAR_ENOUGH: dict[NearEnough, tuple[str, Tone]] = {
    "yes": ("yes", "pass"),
    "no": ("no", "fail"),
    "unsure": ("not yet known", "indeterminate"),
}


class Said(NamedTuple):
    who: str
    text: str


class DisputeView(NamedTuple):
    case: str
    pair: str
    people: str
    judge: str
    people_said: list[Said]
    judge_said: list[Said]

    def __str__(self) -> str:
        def side(choice: str, said: list[Said]) -> str:
            return " ".join([f"{choice}.", *(f"{one.who}: “{' '.join(one.text.split())}”" for one in said)])

        both = f"{side(self.people, self.people_said)} {side(self.judge, self.judge_said)}"
        return f"Case {self.case}, {self.pair}. {both}"


class Parting(NamedTuple):
    """Where one judge, the panel or one metric parts from the people."""

    name: str
    gist: str
    disputes: list[DisputeView]


def agreement_table(report: Report) -> Table:
    results = report.judges
    kinds = [Cell(_name(one), _kind(one)) for one in results]
    agreement = [
        figure(one.agreement, percent, count(one.n_items, "pair"), interval=one.agreement_interval)
        for one in results
    ]
    kappas = [figure(one.kappa, coefficient, interval=one.kappa_interval) for one in results]
    optional = [
        Column("Matches one person", [_one_to_one(one) for one in results]),
        Column("Order flips", [_flips(one) for one in results]),
        Column("Picks the longer", [_lean(one.length_lean) for one in results]),
        Column("Picks its own lab", [_lean(one.own_lab_lean) for one in results]),
    ]
    fit = [_NEAR_ENOUGH[one.near_enough] for one in results]
    columns = [
        Column("Judge or metric", kinds, numeric=False),
        Column("Fit to gate on", [Cell(text, tone=tone) for text, tone in fit]),
        Column("Agreement", agreement, "with the majority"),
        Column("Kappa", kappas, "0 is chance"),
        *measured(optional),
    ]
    review = next(one for one in report.reviews if one.id == results[0].review_id)
    notes = [f"Against {report.title_of(review).lower()}, on the pairs that both saw."]
    if not review.sampled:
        notes.append("Its cases were chosen, not sampled, so these figures are not the study's.")
    return Table("Judges against people", columns, (*notes, "Ranges are 95% intervals."))


def grounds(report: Report) -> list[str]:
    return [f"{_name(one)}: {one.why}." for one in report.judges if one.why]


def partings(report: Report) -> list[Parting]:
    return [
        Parting(_name(one), _how_often(one), [_dispute(one, dispute) for dispute in one.disputes])
        for one in report.judges
        if one.disputes
    ]


def _name(result: JudgeResult) -> str:
    return "The panel" if result.kind == "panel" else result.judge


def _kind(result: JudgeResult) -> tuple[str, ...]:
    if result.kind == "metric":
        return ("metric",)
    return ("imported",) if result.source == "imported" else ()


def _one_to_one(result: JudgeResult) -> Cell:
    both = result.one_to_one
    return figure(both.judge, percent, f"people {percent(both.people)}") if both else MISSING


def _flips(result: JudgeResult) -> Cell:
    if result.order_flips is None:
        return MISSING
    return Cell(f"{result.order_flips:,}", (f"of {result.n_both_orders:,}",))


def _lean(lean: JudgeLean | None) -> Cell:
    if lean is None:
        return MISSING
    return figure(
        lean.judge, percent, f"people {percent(lean.people)}", "leans" if lean.beyond_people else ""
    )


def _how_often(result: JudgeResult) -> str:
    text = f"Parts from the people on {result.n_disputes:,} of {count(result.n_items, 'pair')}, "
    text += f"and chose the opposite on {result.n_opposite:,}."
    if len(result.disputes) < result.n_disputes:
        text += f" These are the sharpest {len(result.disputes)}."
    return text


def _dispute(result: JudgeResult, one: Dispute) -> DisputeView:
    def chose(label: Label) -> str:
        return {"a": f"chose {one.a}", "b": f"chose {one.b}", "tie": "saw a tie"}[label]

    won, lost = (one.b_wins, one.a_wins) if one.people == "b" else (one.a_wins, one.b_wins)
    ties = f", with {count(one.ties, 'tie')}" if one.ties else ""
    return DisputeView(
        case=one.case,
        pair=f"{one.a} vs {one.b}",
        people=f"People {chose(one.people)}, {won:,} to {lost:,}{ties}",
        judge=f"{_name(result)} {chose(one.judge)}",
        people_said=[_by_person(reason) for reason in one.people_reasons],
        judge_said=[_by_judge(reason) for reason in one.judge_reasons],
    )


def _by_person(reason: Reason) -> Said:
    choice = f"for {reason.about}" if reason.about else "for a tie"
    return Said(f"{reason.reviewer or UNNAMED_REVIEWER}, {choice}{_sides(reason)}", reason.text)


def _by_judge(reason: Reason) -> Said:
    return Said((f"On {reason.about}" if reason.about else "On the tie") + _sides(reason), reason.text)


def _sides(reason: Reason) -> str:
    return f" (A was {reason.shown_first})" if reason.shown_first else ""
