"""The evidence of an evaluation that a record without receipts may hold."""

from collections.abc import Collection, Iterable, Iterator

from core.values import Value
from evaluations.judging import EvidenceNote, Judge, Verdict
from evaluations.judging.rubrics import BUILT_IN, Rubric, key_of
from evaluations.judging.verdicts import Comparison, CriterionScore
from evaluations.metrics import MetricInfo
from evaluations.metrics.registry import DEFINITIONS
from evaluations.scoring.facts import FACTS
from evaluations.scoring.gates import FACT_PREFIX, TOTAL_SUFFIX
from evaluations.scoring.gpu_prices import GpuOffer, GpuPrices
from evaluations.scoring.method import JUDGE, Gate, Method, metric_order
from evaluations.scoring.results import (
    CallDetails,
    CandidateResult,
    CaseResult,
    EvaluationResult,
    OutputResult,
)
from reports.records.hashes import Hashes, only

_OWN_NAMES = {"custom", *BUILT_IN, *(key_of(name) for criteria in BUILT_IN.values() for name in criteria)}
_OWN_TEXTS = {"", *(text for criteria in BUILT_IN.values() for text in criteria.values())}
_OFFER = "cloud gpu usd_per_hour input_tokens_per_second output_tokens_per_second"
_CALL = "served_model cache_read_tokens cache_write_tokens list_cost_usd retries truncated placeholder"


def redact_evaluation(result: EvaluationResult, hashes: Hashes) -> EvaluationResult:
    """Its figures are left blank, to be worked out again."""
    prices = result.gpu_prices
    return only(
        EvaluationResult,
        result,
        "id methodology_version state created_at dataset_version n_cases quality_metric sameness",
        method=_method(result, hashes),
        metrics=[_metric(one, hashes) for one in result.metrics],
        gpu_prices=prices
        and only(GpuPrices, prices, "as_of", offers=[only(GpuOffer, one, _OFFER) for one in prices.offers]),
        candidates=[_candidate(one, hashes) for one in result.candidates],
        ungraded=[],
    )


def redact_cases(
    cases: Iterable[CaseResult], result: EvaluationResult | None, hashes: Hashes
) -> Iterator[CaseResult]:
    # A gate is a threshold, which a record pins, so the fact that it is set on keeps its name.
    gates = result.method.gates if result else []
    facts = {*FACTS, *(one.metric.removeprefix(FACT_PREFIX).removesuffix(TOTAL_SUFFIX) for one in gates)}
    return (
        CaseResult(
            id=hashes.case(case.id),
            input=hashes.text(case.input),
            context=hashes.text(case.context),
            reference=hashes.text(case.reference),
            tags=list(hashes.tags(case.tags)),
            outputs=[_output(one, facts, hashes) for one in case.outputs],
        )
        for case in cases
    )


def _method(result: EvaluationResult, hashes: Hashes) -> Method:
    method, names = result.method, metric_order(result.method)
    kinds = {JUDGE: JUDGE, **{one.name: one.metric for one in result.metrics}}
    return only(
        Method,
        method,
        "judge_mode against judge_evidence_characters judge_seed weighted repeat_n quality_bar incumbent "
        "volume_per_month max_spend_usd",
        # Their options are in the evaluation's `metrics`.
        metrics=[
            {"name": kinds.get(name, name), "label": None if kinds.get(name, name) == name else name}
            for name in names
        ],
        quality_metric=names[0],
        gates=[only(Gate, one, "metric min max") for one in method.gates],
        judges=[only(Judge, one, "provider model lab version base digest") for one in method.judges],
        judge_instructions=hashes.text(method.judge_instructions or None) or "",
        judge_evidence=list(map(hashes.name, method.judge_evidence)),
        rubric=method.rubric and _rubric(method.rubric, hashes),
        roles={candidate: _term(role, hashes) for candidate, role in method.roles.items()},
        role_rubrics={_term(role, hashes): _rubric(one, hashes) for role, one in method.role_rubrics.items()},
        mask=list(map(hashes.name, method.mask)),
    )


def _term(name: str, hashes: Hashes) -> str:
    """The name of a role, a rubric or a criterion. Those that come with Evenhand are no secret."""
    return name if key_of(name) in _OWN_NAMES else hashes.name(key_of(name))


def _rubric(rubric: Rubric, hashes: Hashes) -> Rubric:
    criteria = [
        {
            "name": _term(one.name, hashes),
            "description": one.description if one.description in _OWN_TEXTS else hashes.text(one.description),
        }
        for one in rubric.criteria
    ]
    return Rubric.model_validate({"name": _term(rubric.name, hashes), "criteria": criteria})


def _metric(info: MetricInfo, hashes: Hashes) -> MetricInfo:
    defaults = DEFINITIONS[info.metric].defaults if info.metric in DEFINITIONS else {}
    usual = {name: value for name, value in info.options.items() if value == defaults.get(name)}
    options = hashes.settings(info.options) | usual
    return only(MetricInfo, info, "name metric library version lower_is_better", options=options)


def _candidate(one: CandidateResult, hashes: Hashes) -> CandidateResult:
    return only(
        CandidateResult,
        one,
        "candidate kind provider model iterations corpus_metrics",
        recipe=one.recipe and _recipe(one.recipe, hashes),
        strategy=hashes.text(one.strategy),
        role=one.role and _term(one.role, hashes),
        quality=None,
        metrics={},
        metric_counts={},
        n_scored=0,
        n_errors=0,
        n_missing=0,
    )


def _recipe(recipe: dict[str, Value], hashes: Hashes) -> dict[str, Value]:
    parameters = recipe.get("parameters")
    return {
        **{name: recipe.get(name) for name in ("provider", "model", "replicates", "transcribe")},
        **{name: hashes.text(recipe.get(name)) for name in ("prompt", "system", "revision")},
        "parameters": hashes.settings(parameters) if isinstance(parameters, dict) else {},
    }


def _output(one: OutputResult, facts: Collection[str], hashes: Hashes) -> OutputResult:
    output = only(
        OutputResult,
        one,
        "candidate pass_number quality metrics cost_usd latency_ms input_tokens output_tokens n_masks "
        "judged_again",
        output=hashes.text(one.output),
        sources=hashes.text(one.sources),
        error=hashes.text(one.error),
        reasoning=hashes.text(one.reasoning),
        verdicts=[_verdict(verdict, hashes) for verdict in one.verdicts],
    )
    if one.call:
        settings, revision = hashes.settings(one.call.settings), hashes.text(one.call.revision)
        output.call = only(CallDetails, one.call, _CALL, settings=settings, revision=revision)
    if one.facts:
        output.facts = {name if name in facts else hashes.name(name): n for name, n in one.facts.items()}
    if one.evidence:
        output.evidence = {hashes.name(name): str(hashes.text(text)) for name, text in one.evidence.items()}
    if one.evidence_notes:
        output.evidence_notes = [
            only(EvidenceNote, note, "problem", name=hashes.name(note.name), text="")
            for note in one.evidence_notes
        ]
    return output


def _verdict(verdict: Verdict, hashes: Hashes) -> Verdict:
    return only(
        Verdict,
        verdict,
        "judge score cause served_model cost_usd placeholder reused taught_on",
        reason=hashes.text(verdict.reason),
        error=hashes.text(verdict.error),
        rubric=verdict.rubric and _term(verdict.rubric, hashes),
        criteria=[
            only(CriterionScore, one, "score", name=_term(one.name, hashes), reason=hashes.text(one.reason))
            for one in verdict.criteria
        ],
        comparisons=[
            only(
                Comparison,
                one,
                "opponent score shown_first shown_second order_flip cause",
                reason=hashes.text(one.reason),
            )
            for one in verdict.comparisons
        ],
    )
