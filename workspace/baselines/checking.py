"""Stored evaluations, held to their study's baseline."""

from datetime import datetime
from functools import lru_cache

from django.db.models import QuerySet

from core.errors import Conflict
from core.schema import Result
from core.values import Value
from evaluations.models import Evaluation, Study
from evaluations.scoring.bounds import Outcome, worst
from reports.checks.comparison import Comparison, compare
from reports.checks.policy import PEOPLE_RULES, Policy
from reports.checks.rules import Check, check
from workspace.baselines.entrants import Entrants, figures_of, fitness_of
from workspace.models import Baseline

# A check reads every case's scores. Evaluations and baselines never change, so the latest few are kept
# for as long as the judges stand as near to the people.
RESULTS_KEPT = 16


class AcceptedBaseline(Result):
    number: int
    """The highest is in force."""
    evaluation_id: str
    candidate: str
    policy: dict[str, Value]
    by: str
    at: datetime
    reason: str


class BaselineCheck(Result):
    result: Outcome
    """The worst of the checks' results."""
    evaluation_id: str
    baseline: AcceptedBaseline
    checks: list[Check]
    """One for each candidate, as `evenhand check --json` prints it."""


def study_baselines(study: Study) -> QuerySet[Baseline]:
    """Newest first: the first one is in force."""
    return study.baselines.order_by("-number")


def scored_evaluations(evaluations: QuerySet[Evaluation]) -> QuerySet[Evaluation]:
    """Those with figures, newest first, and light enough to list."""
    listed = evaluations.filter(result__isnull=False).order_by("-created_at")
    return listed.only("id", "study_id", "state", "created_at", "dataset_version")


def check_evaluation(*, evaluation: Evaluation, candidate: str | None = None) -> BaselineCheck:
    """With none named, every candidate is checked: a guess could pass the old one while the new one fails."""
    baseline = study_baselines(evaluation.study).first()
    if baseline is None:
        raise Conflict("This study has no baseline. A member can accept one on the study's Baseline page.")
    # What people have said may change at any time.
    listens = Policy.model_validate(baseline.policy).asks_for(PEOPLE_RULES)
    return (_check.__wrapped__ if listens else _check)(
        evaluation, candidate, baseline, fitness_of(evaluation)
    )


@lru_cache(RESULTS_KEPT)
def _check(
    evaluation: Evaluation, candidate: str | None, baseline: Baseline, _fitness: object
) -> BaselineCheck:
    names = [one.candidate for one in figures_of(evaluation).candidates] if candidate is None else [candidate]
    entrants, policy = Entrants(), Policy.model_validate(baseline.policy)
    before = entrants.load(baseline.evaluation, baseline.candidate)
    checks = [check(entrants.load(evaluation, name), policy, before, one_of=len(names)) for name in names]
    return BaselineCheck(
        result=worst(one.result for one in checks),
        evaluation_id=evaluation.id,
        baseline=AcceptedBaseline.model_validate(baseline, from_attributes=True),
        checks=checks,
    )


@lru_cache(RESULTS_KEPT)
def compare_evaluations(
    *, evaluation: Evaluation, candidate: str, reference: Evaluation, reference_candidate: str
) -> Comparison:
    entrants = Entrants()
    now = entrants.load(evaluation, candidate)
    return compare(now, entrants.load(reference, reference_candidate, option="reference_candidate"))
