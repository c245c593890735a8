"""Turns a reply's text into a mark for each output in the call. Nothing is clamped or guessed."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from core.values import storable
from evaluations.judging.panel import Mode
from evaluations.judging.reply_schemas import labels_of
from evaluations.judging.rubrics import Rubric, key_of
from evaluations.judging.verdict_json import REPEATED, Dropped, find_verdicts
from evaluations.judging.verdicts import Cause, CriterionScore

_NUMBER = re.compile(r"-?[0-9]{1,20}(?:\.[0-9]{1,20})?")
_WINNERS = {"a": 1.0, "output_a": 1.0, "b": 0.0, "output_b": 0.0, "tie": 0.5}


class Mark(NamedTuple):
    """A score from 0 to 1, or the cause of there being none."""

    score: float | None
    reason: str | None = None
    criteria: tuple[CriterionScore, ...] = ()
    cause: Cause | None = None
    error: str | None = None


def parse_reply(
    text: str,
    *,
    mode: Mode = "pointwise",
    rubric: Rubric | None = None,
    n_outputs: int = 1,
    data: Sequence[str] = (),
) -> list[Mark]:
    """A mark for each output, in the order shown. `data` is the users' text that the judge saw."""
    labels = labels_of(mode, n_outputs)
    keys = {"pointwise": ["criteria" if rubric else "score"], "side_by_side": labels, "pairwise": ["winner"]}
    try:
        verdicts = find_verdicts(text, keys[mode], data)
    except Dropped as dropped:
        return [_dropped(dropped)] * len(labels)
    if mode == "pairwise":
        mark = _agreed(verdicts, _choice)
        return [mark, mark if mark.score is None else mark._replace(score=1 - mark.score)]
    read = partial(_by_rubric, rubric) if rubric else _five_points
    if mode == "pointwise":
        return [_agreed(verdicts, read)]
    return [_agreed([one[label] for one in verdicts if label in one] or [None], read) for label in labels]


def _agreed(verdicts: Sequence[Any], read: Callable[[dict[str, Any]], Mark]) -> Mark:
    """A reply may say its verdict twice, but not two different ones: taking either would be a guess."""
    marks = []
    for verdict in verdicts:
        try:
            marks.append(read(_given(verdict, "verdict on this output", dict)))
        except Dropped as dropped:
            marks.append(_dropped(dropped))
    if len({mark.score for mark in marks}) > 1:
        return Mark(None, cause="conflicting", error="The reply held verdicts that differ.")
    return marks[-1]


def _five_points(verdict: dict[str, Any]) -> Mark:
    return Mark((_number(verdict.get("score", ...), "score", 1, 5) - 1) / 4, _reason(verdict))


def _by_rubric(rubric: Rubric, verdict: dict[str, Any]) -> Mark:
    given = _given(verdict.get("criteria"), "criteria", dict)
    points, criteria = [], []
    for criterion in rubric.criteria:
        entry = given.get(key_of(criterion.name), ...)
        entry = entry if isinstance(entry, dict) else {"score": entry}
        points.append(_number(entry.get("score", ...), f"score for {criterion.name}", 0, 10))
        criteria.append(CriterionScore(name=criterion.name, score=points[-1] / 10, reason=_reason(entry)))
    return Mark(math.fsum(points) / (10 * len(points)), _reason(verdict), tuple(criteria))


def _choice(verdict: dict[str, Any]) -> Mark:
    winner = key_of(_given(verdict["winner"], "winner", str))
    if winner not in _WINNERS:
        raise Dropped("out_of_range", "The winner was not A, B or tie.")
    return Mark(_WINNERS[winner], _reason(verdict))


def _given(value: Any, what: str, kind: type = object) -> Any:
    """`...` stands for a key that is absent, since `None` is JSON's null."""
    if value is REPEATED:
        raise Dropped("conflicting", f"The reply gave more than one {what}.")
    if value is ... or not isinstance(value, kind):
        raise Dropped("unparseable", f"The reply had no {what}.")
    return value


def _number(value: Any, what: str, lowest: int, highest: int) -> float:
    if isinstance(_given(value, what), str) and _NUMBER.fullmatch(value.strip()):
        value = float(value)
    if type(value) not in (int, float) or (isinstance(value, float) and not math.isfinite(value)):
        raise Dropped("not_a_number", f"The {what} was not a number.")
    if not lowest <= value <= highest:
        raise Dropped("out_of_range", f"The {what} was {value!s:.20}, outside {lowest} to {highest}.")
    return float(value)


def _reason(verdict: dict[str, Any]) -> str | None:
    reason = verdict.get("reason")
    return storable(reason) if isinstance(reason, str) else None


def _dropped(dropped: Dropped) -> Mark:
    return Mark(None, cause=dropped.cause, error=str(dropped))
