"""A candidate against a policy: each rule passes, fails or cannot be decided."""

from collections.abc import Iterator

from core.figures import count, listed
from core.schema import Result
from core.values import dig
from evaluations.metrics.given import SCORER
from evaluations.scoring.bounds import Bounds, Outcome, at_least, decide, explain, number, worst
from evaluations.scoring.gates import MEASURES
from evaluations.scoring.method import JUDGE
from reports.checks.comparison import Comparison, compare
from reports.checks.people import People
from reports.checks.policy import PEOPLE_RULES, SCORE_RULES, Limits, Policy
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


def check(now: Entrant, policy: Policy, before: Entrant | None, *, one_of: int = 1) -> Check:
    """Where it is `one_of` several that are checked, the candidate to beat need not beat itself."""
    comparison = compare(now, before) if before else None
    rules: list[RuleResult] = []
    for tag, limits in policy.parts().items():
        if one_of > 1 and limits.against == now.name:
            limits = limits.model_copy(update={"min_win_rate": None})
        rules += _rules(now, limits, comparison) if tag is None else _tag_rules(now, tag, limits, before)
    if policy.max_regression is None and comparison and comparison.drift.cases:
        rules.append(
            RuleResult(rule="corpus_drift", result="indeterminate", detail=comparison.drift.describe())
        )
    notes = [caveat.text for caveat in now.caveats if caveat.code in _NOTED]
    if before and (changed := _changed_scorers(now, before)):
        notes.append(f"The code of {listed(changed)} has changed since the reference run.")
    if (judge := _scoring_judge(now)) and judge.near_enough in _DOUBTS:
        who = "the panel" if judge.kind == "panel" else f"the judge {judge.judge}"
        doubt = f"The scores come from {who}, which {_DOUBTS[judge.near_enough]} to gate on: {judge.why}."
        gates_on_scores = any(
            one.has_any(("min_quality", "max_regression")) and not one.allow_unfit_judge
            for one in policy.parts().values()
        )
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


def _changed_scorers(now: Entrant, before: Entrant) -> list[str]:
    """The user's own scorers that both runs have, with other code."""
    new, old = (
        {
            str(one.get("name")): dig(one, "options", "code")
            for one in run.evaluation.metrics
            if one.get("metric") == SCORER
        }
        for run in (now, before)
    )
    return [name for name, code in new.items() if old.get(name, code) != code]


def _scoring_judge(now: Entrant) -> Fitness | None:
    """The panel, or the one judge, that gave the quality, if it was set against people's votes."""
    own = [one for one in now.fitness if one.source == "evaluation" and one.kind != "metric"]
    if now.evaluation.quality_metric != JUDGE or not own:
        return None
    return next((one for one in own if one.kind == "panel"), own[0])


def _rules(now: Entrant, limits: Limits, comparison: Comparison | None) -> Iterator[RuleResult]:
    if limits.has_any(SCORE_RULES):
        yield from _score_rules(now, limits)
    if limits.max_regression is not None:
        yield _regression(comparison, limits.max_regression)
    if limits.has_any(PEOPLE_RULES):
        yield from _people_rules(now, limits)
    if limits.max_cost_usd is not None:
        yield _usage("max_cost_usd", "The total cost in USD", now, limits.max_cost_usd)
    if limits.max_latency_ms is not None:
        yield _usage("max_latency_ms", "The median latency in ms", now, limits.max_latency_ms)


def _tag_rules(now: Entrant, tag: str, limits: Limits, before: Entrant | None) -> list[RuleResult]:
    if not (tagged := now.tagged(tag)):
        return [_undecided(f"by_tag.{tag}", f"No case has the tag {tag!r}.")]
    own, comparison = now.on_cases(tagged), None
    if before and limits.max_regression is not None:
        # A case that has since lost the tag is drift, so that taking a tag off never earns a pass.
        comparison = compare(own, before.on_cases(tagged | before.tagged(tag)))
    rules = _rules(own, limits, comparison)
    return [one.model_copy(update={"rule": f"by_tag.{tag}.{one.rule}"}) for one in rules]


def _undecided(rule: str, detail: str) -> RuleResult:
    return RuleResult(rule=rule, result="indeterminate", detail=detail)


def _exactly(value: float) -> Bounds:
    return Bounds(low=value, high=value)


def _usage(rule: str, subject: str, now: Entrant, limit: float) -> RuleResult:
    if not now.sample.made:
        return _undecided(rule, "The candidate has no outputs.")
    return _rule(rule, subject, MEASURES[rule.removeprefix("max_")](now.sample), maximum=limit)


def _people_rules(now: Entrant, limits: Limits) -> Iterator[RuleResult]:
    name, people = now.name, now.read_people(None)
    raters = now.read_people(now.cases) if limits.min_rating and people.needs_single_ratings() else people
    if limits.min_win_rate is not None and limits.against:
        yield _win_rate(name, limits.against, people, limits.min_win_rate)
    for question, least in (limits.min_rating or {}).items():
        if rated := raters.rating(name, question):
            subject = f"The mean of {question} over {count(rated.n_cases, 'case')}"
            if rated.n_changed:
                subject += f" ({rated.n_changed:,} changed and not rated again)"
            yield _rule("min_rating", subject, Bounds(low=rated.low, high=rated.high), minimum=least)
        else:
            yield _undecided("min_rating", f"No closed review rated {name}'s current outputs on {question}.")
    if limits.max_flag_rate is not None:
        n_flags, n_shown = people.flags(name)
        if n_shown:
            subject = f"The share of serious problems ({n_flags:,} of {count(n_shown, 'showing')})"
            yield _rule("max_flag_rate", subject, _exactly(n_flags / n_shown), maximum=limits.max_flag_rate)
        else:
            yield _undecided("max_flag_rate", f"No closed round showed reviewers {name}'s current outputs.")


def _win_rate(name: str, rival: str, people: People, least: float) -> RuleResult:
    if name == rival:
        return _undecided("min_win_rate", f"{name} has no win rate against itself.")
    if not (ends := people.lower_ends(name, rival)):
        return _undecided("min_win_rate", f"The standings have too few votes on {name} against {rival}.")
    subject = f"The lower end of the win rate against {rival}"
    rule = _rule("min_win_rate", subject, _exactly(ends.stated), minimum=least)
    if rule.result == "pass" and not at_least(ends.with_losses, least):
        rule.result = "indeterminate"
        rule.detail += (
            f" It is {number(ends.with_losses, [least])} if errors, and changed cases without a new vote, "
            "count as losses."
        )
    return rule


def _score_rules(now: Entrant, policy: Limits) -> Iterator[RuleResult]:
    sample = now.sample
    if policy.min_cases is not None:
        n = len(now.cases)
        yield _rule("min_cases", "The number of cases", _exactly(n), minimum=policy.min_cases)
    if policy.max_error_rate is not None:
        subject = f"The error rate ({sample.n_errors:,} of {count(sample.n_due, 'output')})"
        yield _rule("max_error_rate", subject, sample.error_bounds, maximum=policy.max_error_rate)
    if policy.max_ungraded_rate is not None:
        n = sample.n_cases - len(sample.scores_by_case)
        rate = _exactly(n / sample.n_cases) if sample.n_cases else Bounds(low=0, high=1)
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
        yield _undecided("scored_cases", "No case has a score.")


def _rule(
    rule: str, subject: str, bounds: Bounds, *, minimum: float | None = None, maximum: float | None = None
) -> RuleResult:
    return RuleResult(
        rule=rule,
        result=decide(bounds, minimum=minimum, maximum=maximum),
        detail=explain(subject, bounds, minimum=minimum, maximum=maximum),
    )


def _regression(comparison: Comparison | None, limit: float) -> RuleResult:
    rule = _undecided("max_regression", "There is no reference run.")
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
