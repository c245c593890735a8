"""Two answers side by side. The turns that two runs start with alike are shown once."""

from itertools import takewhile
from typing import NamedTuple

from core.text.diff import render_diff
from core.text.media import Addresses
from core.text.transcript import Step
from core.text.values import conversation_in, render_raw, render_run, render_value
from core.text.words import say
from core.values import Value


class Sides(NamedTuple):
    a: str
    b: str
    shared: str = ""


def render_sides(
    a: Value, b: Value, addresses_a: Addresses | None, addresses_b: Addresses | None, view: str = ""
) -> Sides:
    """`view` is `raw`, `diff`, or nothing for formatted text."""
    if view == "raw":
        return Sides(render_raw(a, addresses_a), render_raw(b, addresses_b))
    if view == "diff":
        return Sides(*render_diff(a, b, addresses_a, addresses_b))
    steps_a, steps_b = conversation_in(a), conversation_in(b)
    if not steps_a or not steps_b:
        return Sides(render_value(a, addresses_a), render_value(b, addresses_b))
    n_shared = _n_alike(steps_a, steps_b)
    shared = "".join(render_run(steps_a[:n_shared], addresses_a))
    return Sides(
        _side(steps_a, steps_b, n_shared, addresses_a),
        _side(steps_b, steps_a, n_shared, addresses_b),
        shared and f'<div class="rich">{shared}</div>',
    )


def _side(steps: list[Step], others: list[Step], n_shared: int, addresses: Addresses | None) -> str:
    drawn = render_run(steps, addresses)
    # Runs that are worded differently from the start may still do the same things for a while.
    places = [place for place, step in enumerate(steps) if step.kind == "call"]
    n_calls = _n_alike([steps[place] for place in places], [step for step in others if step.kind == "call"])
    if n_calls < len(places) and places[n_calls] > n_shared:
        drawn.insert(places[n_calls], f'<p class="parting">{say("The calls differ from here")}</p>\n')
    rest = "".join(drawn[n_shared:]) or f'<p class="empty">{say("This run has ended.")}</p>\n'
    return f'<div class="rich"><p class="parting">{say("The runs differ from here")}</p>\n{rest}</div>'


def _n_alike(a: list[Step], b: list[Step]) -> int:
    return len(list(takewhile(lambda both: both[0] == both[1], zip(a, b, strict=False))))
