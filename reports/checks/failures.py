"""A check that did not pass, with the text of the cases that explain it."""

import heapq
from collections.abc import Iterator

from core.figures import score
from core.values import Value, as_text
from reports.checks.rules import Check
from reports.checks.runs import Entrant, RunCase
from reports.checks.writing import render_text
from reports.rendering.control_codes import visible

CASES_SHOWN = 5
CHARACTERS_SHOWN = 400
_ABOUT_SCORES = ("min_quality", "max_regression", "max_error_rate", "max_ungraded_rate", "scored_cases")


def render_failure(check: Check, now: Entrant, before: Entrant | None) -> str:
    """The cases that dropped most or, if none did, those that did worst."""
    if all(one.result == "pass" or not one.rule.endswith(_ABOUT_SCORES) for one in check.rules):
        return render_text(check)
    dropped = []
    if comparison := check.comparison:
        dropped = [*(one.id for one in comparison.regressed[:CASES_SHOWN]), *comparison.no_longer_scored[:2]]
    means = now.sample.case_means
    lacking = (case_id for case_id in now.cases if means.get(case_id, 0) < 1)
    shown = dropped or heapq.nsmallest(CASES_SHOWN, lacking, key=lambda case_id: means.get(case_id, -1))
    cases = {case.id: case for case in now.read_cases() if case.id in shown}
    earlier = {case.id: case for case in before.read_cases() if case.id in dropped} if before else {}
    parts = [render_text(check)]
    if shown:
        parts.append("The outputs that dropped most" if dropped else "The outputs that did worst")
    for case in (cases[case_id] for case_id in shown):
        lines = [("input", case.input), ("reference", case.reference)]
        if before and case.id in earlier:
            lines += _output("before", before, earlier[case.id], worst=False)
        lines += _output("now", now, case, worst=True)
        texts = (f"  {f'{name}:':<16}{_short(value)}" for name, value in lines if value is not None)
        parts.append("\n".join([f"Case {_short(case.id)}", *texts]))
    return "\n\n".join(parts)


def _output(label: str, one: Entrant, case: RunCase, *, worst: bool) -> Iterator[tuple[str, Value]]:
    """Of several passes, the one that shows the change best."""
    outputs = [output for output in case.outputs if output.candidate == one.name]
    output = (min if worst else max)(
        outputs, key=lambda o: -1 if o.quality is None else o.quality, default=None
    )
    if output is None:
        yield label, "(no output)"
    elif output.error is not None:
        yield f"{label} (error)", output.error
    else:
        yield f"{label} ({'no score' if output.quality is None else score(output.quality)})", output.output


def _short(value: Value) -> str:
    text = as_text(value)
    cut = text if len(text) <= CHARACTERS_SHOWN else f"{text[:CHARACTERS_SHOWN]}…"
    return f"\n{'':18}".join(map(visible, cut.split("\n")))
