"""One candidate's figures, from its outputs' scores."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from core.intervals import clustered_interval
from evaluations.judging.related_models import is_substitution
from evaluations.scoring.evidence import CandidateEvidence
from evaluations.scoring.facts import FACTS, describe_fact
from evaluations.scoring.results import CandidateResult, FactSummary
from evaluations.scoring.sample import Sample, known, mean, quantile


def summarise_candidate(
    candidate: CandidateEvidence, sample: Sample, metric_names: Sequence[str], originals: Mapping[str, str]
) -> CandidateResult:
    """Its counts, means and execution. Costs, judges and gates are added to these."""
    pass_scores = [known([output.quality for output in one]) for one in sample.passes]
    pass_means = known(map(mean, pass_scores))
    quality = mean(pass_means)
    columns = {
        name: [known([output.metrics.get(name) for output in one]) for one in sample.passes]
        for name in metric_names
    }
    result = CandidateResult(
        **dict(candidate.info),
        quality=quality,
        quality_interval=None
        if quality is None
        else _interval(quality, list(sample.scores_by_original(originals).values())),
        quality_bounds=sample.quality_bounds,
        metrics={name: mean(map(mean, passes)) for name, passes in columns.items()},
        metric_counts={name: len(passes[0]) if passes else 0 for name, passes in columns.items()},
        corpus_metrics=dict(candidate.corpus_metrics),
        n_scored=len(pass_scores[0]) if pass_scores else 0,
        n_errors=sample.n_errors,
        n_missing=sample.n_cases - len({output.case_id for output in sample.outputs}),
        n_outputs=len(sample.made),
        n_passes=sample.n_passes,
        n_made_passes=sample.n_made_passes,
        n_unscored=sum([output.quality is None and not output.failed for output in sample.outputs]),
    )
    if sample.n_passes > 1:
        _add_stability(result, sample, pass_means)
    _add_calls(result, sample)
    _add_facts(result, sample)
    return result


def rank(candidates: Iterable[CandidateResult]) -> list[CandidateResult]:
    # Rounded, so that equal means which were summed differently still tie.
    return sorted(
        candidates, key=lambda one: (one.quality is None, -round(one.quality or 0, 14), one.candidate)
    )


def _interval(quality: float, cases: Sequence[list[float]]) -> tuple[float, float] | None:
    n_cases, n_scores = len(cases), sum(map(len, cases))
    if n_cases < 2:
        return None
    squares = math.fsum([(math.fsum(scores) - quality * len(scores)) ** 2 for scores in cases])
    return clustered_interval(quality, n_cases / (n_cases - 1) * squares / n_scores**2, n_cases)


def _add_stability(result: CandidateResult, sample: Sample, pass_means: list[float]) -> None:
    n, n_stable = len(sample.repeated), sum(stable for _, stable in sample.repeated)
    result.quality_stdev = statistics.stdev(pass_means) if len(pass_means) > 1 else None
    result.stability_scored_n = n
    result.unstable_items = n - n_stable
    result.stability = n_stable / n if n else None


def _add_calls(result: CandidateResult, sample: Sample) -> None:
    if sample.latencies:
        result.latency_ms = quantile(sample.latencies, 0.5)
        result.latency_p95_ms = quantile(sample.latencies, 0.95)
    calls = [output.call for output in sample.made if output.call]
    result.n_with_reasoning = sum([output.reasoned for output in sample.made])
    result.n_truncated = sum(call.truncated for call in calls)
    result.n_placeholders = sum(call.placeholder for call in calls)
    result.call_retries = sum(call.retries for call in calls) if calls else None
    result.served_models = sorted({call.served_model for call in calls if call.served_model})
    # An app is named by its operator, and may use any model.
    if result.model and result.provider != "app":
        result.substitutes = [
            served
            for served in result.served_models
            if is_substitution(result.model, served, provider=result.provider or "")
        ]


def _add_facts(result: CandidateResult, sample: Sample) -> None:
    facts = sample.facts
    for name in [*(name for name in FACTS if name in facts), *sorted(facts.keys() - FACTS.keys())]:
        total, n = math.fsum(facts[name]), len(facts[name])
        result.facts.append(
            FactSummary(name=name, **describe_fact(name)._asdict(), total=total, mean=total / n, n=n)
        )
    names = Counter(name for output in sample.made if output.evidence for name in output.evidence)
    result.evidence = dict(sorted(names.items()))
