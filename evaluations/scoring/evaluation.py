"""From scores to an evaluation's figures and caveats."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from core.caveats import METHODOLOGY_VERSION, Caveat, caveat
from core.figures import money
from core.schema import parse
from evaluations.scoring.caveats import evaluation_caveats
from evaluations.scoring.costs import add_costs, add_savings
from evaluations.scoring.differences import differences
from evaluations.scoring.evidence import CandidateEvidence, Evidence, evidence_from_cases
from evaluations.scoring.gates import apply_gate, measure
from evaluations.scoring.judges import JudgeSpend, add_judges
from evaluations.scoring.method import JUDGE, Method, metric_order
from evaluations.scoring.results import CandidateResult, CaseResult, EvaluationResult
from evaluations.scoring.sample import Sample
from evaluations.scoring.summary import rank, summarise_candidate
from evaluations.scoring.winner import settle


class Figures(NamedTuple):
    result: EvaluationResult
    caveats: list[Caveat]


def summarise_evaluation(method: Method, evidence: Evidence) -> Figures:
    names = metric_order(method)
    candidates, spends, case_means = [], [], {}
    for candidate in evidence.candidates:
        one, spend, case_means[candidate.info.candidate] = _summarise(candidate, method, evidence, names)
        candidates.append(one)
        spends.append(spend)
    candidates = rank(candidates)
    add_savings(candidates, method.incumbent)
    graded = set[str]().union(*case_means.values())
    shared = graded.intersection(*case_means.values())
    judge_costs = [cost for spend in spends for cost in spend.costs]
    missing = _describe_missing(candidates, names[0], len(evidence.case_ids))
    doubtful = {case_id for one in candidates for case_id in one.review_required}
    result = EvaluationResult(
        id=evidence.id,
        methodology_version=METHODOLOGY_VERSION,
        state="partial" if missing else "complete",
        message=missing,
        created_at=evidence.created_at,
        dataset_version=evidence.dataset_version,
        n_cases=len(evidence.case_ids),
        n_shared_cases=len(shared),
        same_cases=len(shared) == len(graded),
        method=method,
        quality_metric=names[0],
        metrics=list(evidence.metrics),
        sameness=evidence.sameness,
        bar=method.quality_bar,
        incumbent=method.incumbent,
        judge_cost_usd=math.fsum(judge_costs) if judge_costs else None,
        judge_cost_complete=bool(judge_costs) and not any(spend.n_unpriced for spend in spends),
        n_reused_verdicts=sum(judge.n_reused for one in candidates for judge in one.judges),
        gpu_prices=evidence.gpu_prices if any(one.self_hosted for one in candidates) else None,
        candidates=candidates,
        differences=differences(
            [one.candidate for one in candidates if one.quality is not None],
            case_means,
            method.incumbent,
            evidence.originals,
        ),
        ungraded=[case_id for case_id in evidence.case_ids if case_id not in graded],
        review_required=[case_id for case_id in evidence.case_ids if case_id in doubtful],
    )
    return _settled(result)


def with_bar(result: EvaluationResult, bar: float | None) -> Figures:
    """The evaluation as it would stand under another bar. `result` is left as it is."""
    method = parse(Method, {**dict(result.method), "quality_bar": bar})
    candidates = [one.model_copy() for one in result.candidates]
    return _settled(
        result.model_copy(update={"method": method, "bar": method.quality_bar, "candidates": candidates})
    )


def summarise_again(result: EvaluationResult, cases: Iterable[CaseResult]) -> Figures:
    """Work a report's figures out afresh from its cases' scores. Corpus metrics are taken as they stand."""
    figures = summarise_evaluation(result.method, evidence_from_cases(result, cases))
    figures.result.methodology_version = result.methodology_version
    return figures


def mark_capped(result: EvaluationResult, caveats: list[Caveat]) -> None:
    """Scores cannot show that the spend cap ended a run, so whoever knows it says so."""
    stopped = f"The run stopped at its cap of {money(result.method.max_spend_usd or 0)}."
    result.state, result.message = "partial", f"{stopped} {result.message or ''}".strip()
    caveats.append(caveat("spend_cap", stopped))


def _settled(result: EvaluationResult) -> Figures:
    settle(result)
    return Figures(result, evaluation_caveats(result))


def _summarise(
    candidate: CandidateEvidence, method: Method, evidence: Evidence, names: Sequence[str]
) -> tuple[CandidateResult, JudgeSpend, dict[str, float]]:
    least = method.repeat_n if candidate.info.kind == "launched" else 1
    sample = Sample(
        candidate.outputs, n_cases=len(evidence.case_ids), least_passes=least, least_made_passes=least
    )
    one = summarise_candidate(candidate, sample, names, evidence.originals)
    one.role = one.role or method.roles.get(one.candidate)
    add_costs(one, sample, volume=method.volume_per_month, prices=evidence.gpu_prices)
    spend = add_judges(one, sample, method.judges, evidence.case_ids)
    one.gates = [
        apply_gate(gate, measure(gate.metric, sample, metric_names=names, metrics=evidence.metrics))
        for gate in method.gates
    ]
    return one, spend, sample.case_means


def _describe_missing(candidates: Sequence[CandidateResult], metric: str, n_cases: int) -> str | None:
    unscored = sum(one.n_unscored for one in candidates)
    counts = {
        "failed": sum(one.n_errors for one in candidates),
        "not handed in": sum(one.n_missing for one in candidates),
        "missing from a pass": sum(
            (n_cases - one.n_missing) * one.n_made_passes - one.n_outputs for one in candidates
        ),
        f"that {metric} could not score, as when there is no reference": 0 if metric == JUDGE else unscored,
        "with no usable verdict": unscored if metric == JUDGE else sum(one.n_unjudged for one in candidates),
    }
    parts = [f"{count} {cause}" for cause, count in counts.items() if count]
    return f"Outputs without a score: {'; '.join(parts)}." if parts else None
