"""A candidate against a policy: each rule passes, fails or cannot be decided."""

from collections.abc import Iterator

from core.figures import count, listed
from core.schema import Result
from evaluations.scoring.bounds import Bounds, Outcome, decide, explain, worst
from evaluations.scoring.method import JUDGE
from reports.checks.comparison import Comparison, compare
from reports.checks.policy import Policy
from reports.checks.runs import Entrant, Fitness

# The caveats that bear on whether the scores mean what a check takes them to.
_NOTED = ("placeholder", "stale_evaluation", "sameness", "substituted_model")
_DOUBTS = {
    "no": "is not near enough to the people",
    "unsure": "is not yet shown to be near enough to the people",
}


class RuleResult(Result):
    rule: str
    result: Outcome
    detail: str


class Check(Result):
    result: Outcome
    rules: list[RuleResult]
    excluded: list[str]
    """The cases left out of the comparison, because they are not the same in both runs."""
    ungraded: list[str]
    """The cases on which this candidate has no score."""
    candidate: str
    quality_metric: str
    n_cases: int
    comparison: Comparison | None
    notes: list[str]


def check(now: Entrant, policy: Policy, before: Entrant | None) -> Check:
    comparison = compare(now, before) if before else None
    rules = list(_own_rules(now, policy))
    if policy.max_regression is not None:
        rules.append(_regression(comparison, policy.max_regression))
    elif comparison and comparison.drift.cases:
        rules.append(
            RuleResult(rule="corpus_drift", result="indeterminate", detail=comparison.drift.describe())
        )
    notes = [caveat.text for caveat in now.caveats if caveat.code in _NOTED]
    if (judge := _scoring_judge(now)) and judge.near_enough in _DOUBTS:
        who = "the panel" if judge.kind == "panel" else f"the judge {judge.judge}"
        doubt = f"The scores come from {who}, which {_DOUBTS[judge.near_enough]} to gate on: {judge.why}."
        gates_on_scores = policy.min_quality is not None or policy.max_regression is not None
        if judge.near_enough == "no" and gates_on_scores and not policy.allow_unfit_judge:
            detail = f"{doubt} To gate on it all the same, set allow_unfit_judge in the policy."
            rules.append(RuleResult(rule="unfit_judge", result="indeterminate", detail=detail))
        else:
            notes.append(doubt)
    return Check(
        result=worst(rule.result for rule in rules),
        rules=rules,
        excluded=comparison.drift.cases if comparison else [],
        ungraded=[case_id for case_id in now.cases if case_id not in now.sample.scores_by_case],
        candidate=now.name,
        quality_metric=now.evaluation.quality_metric,
        n_cases=now.sample.n_cases,
        comparison=comparison,
        notes=notes,
    )


def _scoring_judge(now: Entrant) -> Fitness | None:
    """The panel, or the one judge, that gave the quality, if it was set against people's votes."""
    own = [one for one in now.fitness if one.source == "evaluation" and one.kind != "metric"]
    if now.evaluation.quality_metric != JUDGE or not own:
        return None
    return next((one for one in own if one.kind == "panel"), own[0])


def _own_rules(now: Entrant, policy: Policy) -> Iterator[RuleResult]:
    sample = now.sample
    if policy.min_cases is not None:
        n = len(now.cases)
        yield _rule("min_cases", "The number of cases", Bounds(low=n, high=n), minimum=policy.min_cases)
    if policy.max_error_rate is not None:
        subject = f"The error rate ({sample.n_errors:,} of {count(sample.n_due, 'output')})"
        yield _rule("max_error_rate", subject, sample.error_bounds, maximum=policy.max_error_rate)
    if policy.max_ungraded_rate is not None:
        n = sample.n_cases - len(sample.scores_by_case)
        rate = Bounds(low=n / sample.n_cases, high=n / sample.n_cases)
        subject = f"The ungraded rate ({n:,} of {count(sample.n_cases, 'case')})"
        yield _rule("max_ungraded_rate", subject, rate, maximum=policy.max_ungraded_rate)
    if policy.min_quality is not None:
        yield _rule("min_quality", "Quality", sample.quality_bounds, minimum=policy.min_quality)
    if (
        not sample.scores_by_case
        and policy.min_quality in (None, 0)
        and policy.max_ungraded_rate in (None, 1)
    ):
        # Rules that ask little of the scores must not turn a run that measured nothing green.
        yield RuleResult(rule="scored_cases", result="indeterminate", detail="No case has a score.")


def _rule(
    rule: str, subject: str, bounds: Bounds, *, minimum: float | None = None, maximum: float | None = None
) -> RuleResult:
    return RuleResult(
        rule=rule,
        result=decide(bounds, minimum=minimum, maximum=maximum),
        detail=explain(subject, bounds, minimum=minimum, maximum=maximum),
    )


def _regression(comparison: Comparison | None, limit: float) -> RuleResult:
    rule = RuleResult(rule="max_regression", result="indeterminate", detail="There is no reference run.")
    if comparison is None:
        return rule
    if comparison.differs_in:
        rule.detail = (
            f"The reference run has another {listed(comparison.differs_in)}, so scores do not compare."
        )
    elif comparison.regression is None:
        rule.detail = "The two runs have no case in common."
    else:
        subject = f"The drop in quality over {count(comparison.n_shared, 'shared case')}"
        rule = _rule(rule.rule, subject, comparison.regression, maximum=limit)
    if comparison.drift.cases:
        rule.result = worst([rule.result, "indeterminate"])
        rule.detail += f" {comparison.drift.describe()}"
    return rule
