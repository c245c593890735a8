"""How each candidate stands against the bar, as the evaluation's page draws it."""

from typing import NamedTuple

from core.figures import NOT_MEASURED, money, score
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
