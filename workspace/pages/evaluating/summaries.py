"""A spec in a few words, and how each candidate stands against the bar."""

from typing import NamedTuple

from core.figures import NOT_MEASURED, listed, money, score
from evaluations.runs.spec import Spec
from evaluations.scoring.method import Gate, metric_order
from evaluations.scoring.results import CandidateResult, EvaluationResult

_OUTCOMES = {
    "pass": ("Passes", "info"),
    "fail": ("Falls short", ""),
    "indeterminate": ("Cannot tell", "warn"),
}


class Standing(NamedTuple):
    candidate: str
    quality: str
    share: float
    """Of the scale's width."""
    cost: str
    n_errors: int
    outcome: str
    tone: str


def standings(result: EvaluationResult) -> list[Standing]:
    return [_standing(one, is_winner=one.candidate == result.winner) for one in result.candidates]


def _standing(one: CandidateResult, *, is_winner: bool) -> Standing:
    outcome, tone = ("Winner", "good") if is_winner else _OUTCOMES.get(one.result or "", ("", ""))
    return Standing(
        candidate=one.candidate,
        quality=NOT_MEASURED if one.quality is None else score(one.quality),
        share=one.quality or 0,
        cost=money(one.cost_per_case_usd) if one.cost_per_case_usd is not None else "",
        n_errors=one.n_errors,
        outcome=outcome,
        tone=tone,
    )


def _describe_gate(gate: Gate) -> str:
    ends = {"at least": gate.min, "at most": gate.max}
    return f"{gate.metric} {listed([f'{word} {end:g}' for word, end in ends.items() if end is not None])}"


def describe_spec(spec: Spec) -> dict[str, str]:
    """What it sets, by label."""
    quality_metric, *others = metric_order(spec)
    said = {
        "Ranked by": quality_metric,
        "Also measured": listed(others),
        "Judges": listed([judge.title for judge in spec.judges]),
        "Judging": "" if spec.judge_mode == "pointwise" else spec.judge_mode.replace("_", " "),
        "Rubric": spec.rubric.name.replace("_", " ") if spec.rubric else "",
        "Roles": listed([f"{name}: {role}" for name, role in spec.roles.items()]),
        "Evidence": listed(spec.judge_evidence),
        "Launches": listed([f"{one.name} ({one.provider}:{one.model})" for one in spec.launches]),
        "Passes": str(spec.repeat_n) if spec.repeat_n > 1 else "",
        "Quality bar": "" if spec.quality_bar is None else f"{spec.quality_bar:g}",
        "Gates": listed([_describe_gate(gate) for gate in spec.gates]),
        "Incumbent": spec.incumbent or "",
        "Cases a month": "" if spec.volume_per_month is None else f"{spec.volume_per_month:,}",
        "Spending cap": "" if spec.max_spend_usd is None else money(spec.max_spend_usd),
    }
    return {label: text for label, text in said.items() if text}
