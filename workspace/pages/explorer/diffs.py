"""Which two texts of a case are held side by side."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from django.utils.safestring import SafeString

from core.answers import preview
from core.text import Addresses, render_diff
from core.values import Value
from evaluations.models import Output
from evaluations.scoring.results import CaseResult, OutputResult
from evaluations.selectors import case_results
from workspace.explorer.cases import ShownCase
from workspace.explorer.comparison import Comparison
from workspace.explorer.scope import Scope

EARLIER_OFFERED = 20
EXCERPT_CHARACTERS = 600


class Side(NamedTuple):
    key: str
    """What `left` and `right` call it in an address."""
    candidate: str
    value: Value
    version: int | None = None
    """The dataset version, where it is not the one shown."""
    quality: float | None = None
    has_failed: bool = False


Marked = list[tuple[Side, SafeString]]


def falls(scope: Scope, comparison: Comparison, cases: Sequence[ShownCase]) -> dict[str, list[Side]]:
    """By case: the reference's output, then the one that fell furthest below it."""
    other, named = comparison.reference
    then = {one.case.id: one.case for one in cases}
    if comparison.is_across:
        then = {one.id: one for one in case_results(scope.study, other, list(then))}
    found = {}
    for shown in cases:
        now = _scored(shown.case, None)
        before = _scored(then.get(shown.case.id), other.dataset_version if comparison.is_across else None)
        pairs = [
            [before[named or name], now[name]]
            for name in comparison.candidates
            if name in now and (named or name) in before
        ]
        if pairs:
            found[shown.case.id] = min(
                pairs, key=lambda pair: (pair[1].quality or 0) - (pair[0].quality or 0)
            )
    return found


def _scored(case: CaseResult | None, version: int | None) -> dict[str, Side]:
    """Each candidate's mean quality, with the text of its worst pass. A failure counts as 0."""
    passes: defaultdict[str, list[OutputResult]] = defaultdict(list)
    for one in case.outputs if case else ():
        if one.quality is not None or one.error is not None:
            passes[one.candidate].append(one)
    sides = {}
    for name, own in passes.items():
        worst = min(own, key=lambda one: one.quality or 0)
        quality = fmean(one.quality or 0 for one in own)
        key, text = name if version is None else f"{name}@{version}", worst.error or worst.output
        sides[name] = Side(key, name, text, version, quality, worst.error is not None)
    return sides


def case_sides(scope: Scope, shown: ShownCase, fall: Sequence[Side]) -> list[Side]:
    """All that can be compared. The first two are, unless others are asked for."""
    now = [Side(name, name, value) for name, value in shown.answers.items()]
    replaced = Output.objects.filter(
        study_id=scope.study.id,
        case_id=shown.case.id,
        pass_number=1,
        error=None,
        replaced_in__lte=scope.version,
    )
    earlier: list[Side] = []
    for name, value, version in replaced.order_by("-replaced_in").values_list(
        "candidate", "value", "added_in"
    )[:EARLIER_OFFERED]:
        if not any((name, value) == (one.candidate, one.value) for one in [*fall, *now, *earlier]):
            earlier.append(Side(f"{name}@{version}", name, value, version))
    sides: dict[str, Side] = {}
    for one in [*fall, *(earlier[:1] if len(now) == 1 else ()), *now, *earlier]:
        sides.setdefault(one.key, one)
    return list(sides.values())


def marked(sides: Sequence[Side], wanted: Sequence[str | None], addresses: Addresses) -> Marked:
    by_key = {one.key: one for one in sides}
    chosen = [by_key[key] for key in dict.fromkeys([*wanted, *by_key]) if key in by_key][:2]
    if len(chosen) < 2:
        return []
    texts = render_diff(chosen[0].value, chosen[1].value, addresses, addresses)
    return list(zip(chosen, map(SafeString, texts), strict=True))


def marked_excerpts(fall: Sequence[Side]) -> Marked:
    if not fall:
        return []
    texts = render_diff(
        preview(fall[0].value, EXCERPT_CHARACTERS), preview(fall[1].value, EXCERPT_CHARACTERS)
    )
    return list(zip(fall, map(SafeString, texts), strict=True))
