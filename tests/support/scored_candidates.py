"""Evaluations from a few numbers."""

from datetime import UTC, datetime

from evaluations.judging import Verdict, combine
from evaluations.scoring.evaluation import summarise_evaluation
from evaluations.scoring.evidence import CandidateEvidence, Evidence, scored_output
from evaluations.scoring.method import Method, build_metrics
from evaluations.scoring.results import CandidateInfo, CaseResult, OutputResult

ABSENT = object()
FAILED = {"error": "timeout"}


def cases_of(candidates):
    """An entry for each case: a score, an output's fields, or a tuple of those with one for each pass."""
    cases = {}
    for name, entries in candidates.items():
        for index, entry in enumerate(entries, start=1):
            case = cases.setdefault(index, CaseResult(id=f"c{index}", input=f"q{index}", reference="r"))
            for number, one in enumerate(entry if isinstance(entry, tuple) else (entry,), start=1):
                if one is not ABSENT:
                    fields = one if isinstance(one, dict) else {"quality": one}
                    case.outputs.append(OutputResult(candidate=name, pass_number=number, **fields))
    return list(cases.values())


def evaluate(candidates, info=None, evidence=None, **settings):
    method, cases = Method.model_validate(settings), cases_of(candidates)
    rows = [
        CandidateEvidence(
            CandidateInfo(candidate=name, **(info or {}).get(name, {})),
            [scored_output(case.id, one) for case in cases for one in case.outputs if one.candidate == name],
        )
        for name in candidates
    ]
    return summarise_evaluation(
        method,
        Evidence(
            id="ev",
            created_at=datetime(2026, 1, 1, tzinfo=UTC),
            dataset_version=1,
            case_ids=[case.id for case in cases],
            candidates=iter(rows),
            metrics=[metric.describe() for metric in build_metrics(method)],
            **(evidence or {}),
        ),
    )


def alone(*entries, **settings):
    return evaluate({"a": entries}, **settings).result.candidates[0]


def priced(quality, cost, **fields):
    return {"quality": quality, "cost_usd": cost, **fields}


def panel(n):
    return [f"openai:j{number}" for number in range(1, n + 1)]


def judged(*points, verdict=None, **fields):
    """Each judge's answer: from 1 to 5, or the cause for which it was dropped."""
    verdicts = [
        Verdict(judge=judge, score=None, cause=point)
        if isinstance(point, str)
        else Verdict(judge=judge, score=(point - 1) / 4, **(verdict or {}))
        for judge, point in zip(panel(len(points)), points, strict=True)
    ]
    median = combine(verdicts).median
    return {"quality": median, "metrics": {"judge": median}, "verdicts": verdicts, **fields}


def codes(figures, blocking=None):
    return {one.code for one in figures.caveats if blocking in (None, one.blocking)}
