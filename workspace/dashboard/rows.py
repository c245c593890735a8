"""An evaluation in one line, the same on the page, in the API and in an export."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

from django.db.models import Exists, F, OuterRef, Subquery, TextField
from django.db.models.functions import Substr
from pydantic import Field
from pydantic_core import from_json

from approvals.selectors import decisions_with_standing
from core.answers import preview
from core.figures import NOT_MEASURED, money
from core.schema import Result
from evaluations.models import Candidate, Evaluation, Tag
from evaluations.runs.states import Progress, progress_of
from evaluations.scoring.results import CandidateResult, EvaluationResult, State
from evaluations.selectors import evaluation_result
from reviews.models import Round, open_rounds, review_rounds
from workspace.dashboard.filters import first_case, judge_names

N = TypeVar("N", int, float)

PROMPT_CHARACTERS = 160
STORED_CHARACTERS_READ = 2_000


class RowDecision(Result):
    outcome: str
    winner: str | None
    superseded: bool


class EvaluationRow(Result):
    id: str
    study_id: str
    study: str
    created_at: datetime
    state: State
    message: str | None
    progress: Progress
    dataset_version: int
    prompt: str = Field(description="The start of the first case's input.")
    tags: list[str]
    n_cases: int | None = None
    candidate: str | None = Field(None, description="The one that `score` and `judge_scores` are of.")
    shown_as: Literal["winner", "synthesised", "highest"] | None = None
    score: float | None = None
    judge_scores: dict[str, float | None]
    quality_metric: str | None
    judge_mode: str | None
    weighted: bool
    strategies: list[str]
    iterations: int | None
    tokens: int | None = Field(None, description="All the candidates' input and output tokens.")
    cost_usd: float | None = Field(None, description="Of candidates and judges together.")
    cost_complete: bool = Field(False, description="If not, some cost is unknown and `cost_usd` is too low.")
    review: Literal["open", "closed", "other_version"] | None = Field(
        description="`other_version`: the study's reviews are closed, and all of other dataset versions."
    )
    decision: RowDecision | None = Field(description="The latest that cites this evaluation.")
    source_url: str | None = Field(description="Only ever an http or https address.")

    def cost(self) -> str:
        if self.cost_usd is None:
            return NOT_MEASURED
        return money(self.cost_usd) if self.cost_complete else f"at least {money(self.cost_usd)}"


def evaluation_rows(ids: Sequence[str]) -> list[EvaluationRow]:
    """In the order of `ids`, which must come from a team's own query, in four queries."""
    evaluations = {one.id: one for one in _load(ids)}
    if not evaluations:
        return []
    candidates, decisions = _candidates(ids), _decisions(ids)
    tags = defaultdict(list)
    for tag in Tag.objects.filter(evaluation_id__in=ids).order_by("id"):
        tags[tag.evaluation_id].append(tag.name)
    return [
        _row(one, candidates[one.id], tags[one.id], decisions.get(one.id))
        for one in filter(None, map(evaluations.get, ids))
    ]


def web_address(text: str | None) -> str | None:
    """A client wrote it, and `javascript:` in a link would run."""
    try:
        parts = urlsplit(text or "")
    except ValueError:
        return None
    return parts.geturl() if parts.scheme in ("http", "https") and parts.hostname else None


def _load(ids: Sequence[str]) -> Iterable[Any]:
    start = Substr("input", 1, STORED_CHARACTERS_READ, output_field=TextField())
    rounds = Round.objects.filter(review_rounds(), study_id=OuterRef("study_id"))
    alike = rounds.filter(dataset_version=OuterRef("dataset_version"))
    found = Evaluation.objects.filter(id__in=ids).select_related("study").defer("launches", "caveats")
    return found.annotate(
        prompt=Subquery(first_case().annotate(start=start).values("start")[:1]),
        review_open=Exists(rounds.filter(open_rounds())),
        reviewed=Exists(alike),
        study_reviewed=Exists(rounds),
    )


def _candidates(ids: Sequence[str]) -> dict[str, list[Any]]:
    """What a row says of each evaluation's candidates."""
    joined = Candidate.objects.annotate(
        evaluation_id=F("study__evaluations__id"), version=F("study__evaluations__dataset_version")
    )
    found = joined.at(F("study_id"), F("version")).filter(evaluation_id__in=ids).order_by("position")
    by_evaluation = defaultdict(list)
    for one in found.values_list("evaluation_id", "name", "strategy", "iterations", "source_url", named=True):
        by_evaluation[one.evaluation_id].append(one)
    return by_evaluation


def _decisions(ids: Sequence[str]) -> dict[str, RowDecision]:
    citing = decisions_with_standing().filter(evaluation_id__in=ids)
    rows = citing.order_by("number").values("evaluation_id", "outcome", "winner", "superseded")
    return {row["evaluation_id"]: RowDecision.model_validate(row) for row in rows}


def _row(
    evaluation: Any, candidates: list[Any], tags: list[str], decision: RowDecision | None
) -> EvaluationRow:
    version, method = evaluation.dataset_version, evaluation.method
    figures = {
        "judge_scores": dict.fromkeys(judge_names(method)),
        "quality_metric": method["quality_metric"],
        "cost_usd": evaluation.spent_usd,
        **(_figures(evaluation_result(evaluation)) if evaluation.result else {}),
    }
    own = sorted(candidates, key=lambda one: one.name != figures.get("candidate"))
    start = evaluation.prompt and from_json(evaluation.prompt, allow_partial="trailing-strings")
    return EvaluationRow(
        id=evaluation.id,
        study_id=evaluation.study_id,
        study=evaluation.study.name,
        created_at=evaluation.created_at,
        state=evaluation.state,
        message=evaluation.message,
        progress=progress_of(evaluation),
        dataset_version=version,
        prompt=preview(start, PROMPT_CHARACTERS),
        tags=tags,
        judge_mode=method["judge_mode"] if method["judges"] else None,
        weighted=method["weighted"],
        strategies=list(dict.fromkeys(one.strategy for one in own if one.strategy)),
        iterations=next((one.iterations for one in own if one.iterations is not None), None),
        review=_review(evaluation),
        decision=decision,
        source_url=next(filter(None, (web_address(one.source_url) for one in own)), None),
        **figures,
    )


def _review(evaluation: Any) -> Literal["open", "closed", "other_version"] | None:
    if evaluation.review_open:
        return "open"
    if evaluation.reviewed:
        return "closed"
    return "other_version" if evaluation.study_reviewed else None


def _figures(result: EvaluationResult) -> dict[str, Any]:
    everyone = result.candidates
    judges_priced = result.judge_cost_complete or not result.method.judges
    figures = {
        "n_cases": result.n_cases,
        "quality_metric": result.quality_metric,
        "tokens": _total(count for one in everyone for count in (one.tokens.input, one.tokens.output)),
        "cost_usd": _total([result.judge_cost_usd, *(one.cost_usd for one in everyone)]),
        "cost_complete": judges_priced and all(one.cost_complete for one in everyone),
    }
    if featured := _featured(result):
        shown_as, one = featured
        figures.update(candidate=one.candidate, shown_as=shown_as, score=one.quality)
        if one.judges:
            figures["judge_scores"] = {judge.judge: judge.mean for judge in one.judges}
    return figures


def _featured(result: EvaluationResult) -> tuple[str, CandidateResult] | None:
    """The winner; else the answer that an app made out of the others; else the best."""
    choices = {
        "winner": [one for one in result.candidates if one.candidate == result.winner],
        "synthesised": [one for one in result.candidates if (one.role or "").lower().startswith("synth")],
        "highest": [one for one in result.candidates if one.quality is not None],
    }
    return next(((shown_as, found[0]) for shown_as, found in choices.items() if found), None)


def _total(amounts: Iterable[N | None]) -> N | None:
    known = [amount for amount in amounts if amount is not None]
    return sum(known) if known else None
