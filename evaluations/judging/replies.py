"""A case's replies as verdicts on its outputs."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evaluations.judging.panel import Judge, Panel
from evaluations.judging.parsing import Mark, parse_reply
from evaluations.judging.planning import JudgeCall
from evaluations.judging.related_models import is_substitution
from evaluations.judging.verdicts import CallRecord, Comparison, Verdict
from evaluations.providers.calls import Reply

_NO_OPPONENT = Mark(None, cause="no_opponent", error="There was no other output to compare this one with.")


class _Seen(NamedTuple):
    """One output's part in one call."""

    planned: JudgeCall
    reply: Reply | None
    mark: Mark


def read_verdicts(
    planned: Sequence[JudgeCall], replies: Mapping[str, Reply], *, candidates: Sequence[str], panel: Panel
) -> list[list[Verdict]]:
    """For each output, one verdict from each judge. `candidates` names the outputs, in order."""
    seen: defaultdict[tuple[int, str], list[_Seen]] = defaultdict(list)
    for call in planned:
        reply = replies.get(call.key)
        for place, mark in zip(call.shown, _marks(call, reply), strict=True):
            seen[place, call.judge].append(_Seen(call, reply, mark))
    return [
        [_verdict(panel, judge, place, seen[place, judge.name], candidates) for judge in panel.judges]
        for place in range(len(candidates))
    ]


def failure_of(planned: JudgeCall, reply: Reply | None) -> str | None:
    """`None` if the reply scores every output in its call, so that there is no need to ask again."""
    dropped = (mark for mark in _marks(planned, reply) if mark.score is None)
    return next((mark.error or "The reply held no verdict." for mark in dropped), None)


def _marks(planned: JudgeCall, reply: Reply | None) -> list[Mark]:
    n = len(planned.shown)
    if reply is None:
        return [Mark(None, cause="error", error="The judge was not asked.")] * n
    if reply.truncated:
        return [Mark(None, cause="truncated", error=reply.error or "The reply was truncated.")] * n
    if reply.error is not None:
        return [Mark(None, cause=reply.cause or "error", error=reply.error)] * n
    return parse_reply(
        reply.text or "", mode=planned.mode, rubric=planned.rubric, n_outputs=n, data=planned.data
    )


def _verdict(panel: Panel, judge: Judge, place: int, seen: list[_Seen], candidates: Sequence[str]) -> Verdict:
    comparisons = _comparisons(place, seen, candidates) if panel.judge_mode == "pairwise" else []
    mark = _overall(comparisons) if comparisons else seen[0].mark if seen else _NO_OPPONENT
    replies = [(one.reply, len(one.planned.shown)) for one in seen if one.reply is not None]
    shares = [reply.cost_usd / n for reply, n in replies if reply.cost_usd is not None]
    served = [reply.served_model for reply, _ in replies if reply.served_model]
    if len(served) > 1:
        # One call answered by another model must not hide behind the rest.
        called = judge.called
        served.sort(key=lambda model: not is_substitution(called.model, model, provider=called.provider))
    rubric = seen[0].planned.rubric if seen else None
    return Verdict(
        judge=judge.name,
        score=mark.score,
        reason=mark.reason,
        cause=mark.cause,
        error=mark.error,
        rubric=rubric.name if rubric else None,
        criteria=list(mark.criteria),
        comparisons=comparisons,
        served_model=served[0] if served else None,
        cost_usd=math.fsum(shares) if shares else None,
        placeholder=any(reply.placeholder for reply, _ in replies),
        reused=bool(replies) and all(reply.reused for reply, _ in replies),
        calls=[_record(reply, n) for reply, n in replies],
    )


def _record(reply: Reply, n_outputs: int) -> CallRecord:
    return CallRecord(
        n_outputs=n_outputs,
        settings=reply.settings,
        tokens=reply.tokens,
        latency_ms=reply.latency_ms,
        retries=reply.retries,
    )


def _comparisons(place: int, seen: list[_Seen], candidates: Sequence[str]) -> list[Comparison]:
    marks = {one.planned.shown: one.mark for one in seen}
    opponents = sorted(second for first, second in marks if first == place)
    return [_both_orders(candidates[other], marks[place, other], marks[other, place]) for other in opponents]


def _both_orders(opponent: str, first: Mark, second: Mark) -> Comparison:
    comparison = Comparison(
        opponent=opponent, score=None, shown_first=first.score, shown_second=second.score, reason=first.reason
    )
    if first.score is None or second.score is None:
        # One order alone would carry the judge's bias for a side.
        failed = first if first.score is None else second
        comparison.cause, comparison.error = failed.cause, failed.error
    else:
        total = first.score + second.score
        comparison.score = 1.0 if total > 1 else 0.0 if total < 1 else 0.5
        comparison.order_flip = first.score != second.score
    return comparison


def _overall(comparisons: list[Comparison]) -> Mark:
    """The share of its comparisons that an output won, with ties as halves."""
    scores = [comparison.score for comparison in comparisons if comparison.score is not None]
    if not scores:
        return Mark(None, cause=comparisons[0].cause, error=comparisons[0].error)
    reason = f"Won {scores.count(1)}, tied {scores.count(0.5)} and lost {scores.count(0)}."
    if n_dropped := len(comparisons) - len(scores):
        reason += f" {n_dropped} more had no usable verdict."
    if len(comparisons) == 1 and comparisons[0].reason:
        reason = f"{reason} Shown as A: {comparisons[0].reason}"
    return Mark(sum(scores) / len(scores), reason)
