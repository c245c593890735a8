"""A conversation in steps that fit a phone: each message, and a line for each call and its result."""

from collections.abc import Callable
from html import escape
from typing import Literal, NamedTuple

from core.answers import Turn, plain_result
from core.media import media_in, without_media
from core.text.words import say
from core.values import Value, as_text

# In a run of more steps than this, a message of more lines than that shows its start until it is opened.
WHOLE_STEPS = 10
WHOLE_LINES = 4
_PHONE_LINE_CHARACTERS = 40


class Step(NamedTuple):
    kind: Literal["message", "call"]
    label: str
    """The speaker, or the tool."""
    body: Value
    """What was said, or the call's arguments as one line."""
    extra: Value = None
    """A message's other fields, or the call's result."""

    @property
    def texts(self) -> tuple[str, str]:
        extra = "" if self.extra is None else as_text(without_media(self.extra), indent=2)
        return as_text(without_media(self.body), indent=2), extra


def steps_of(turns: list[Turn]) -> list[Step]:
    results = {id(turn.call): plain_result(turn.content) for turn in turns if turn.call}
    steps = []
    for turn in turns:
        if turn.role == "tool":
            if not turn.call:
                steps.append(Step("call", turn.name or "tool", "", plain_result(turn.content)))
            continue
        said = turn.content.strip() if isinstance(turn.content, str) else turn.content
        if said or turn.rest or not turn.calls:
            steps.append(Step("message", f"{turn.role} {turn.name}".strip(), said, turn.rest or None))
        steps += [Step("call", one.name, _line(one.arguments), results.get(id(one))) for one in turn.calls]
    return steps


def _line(arguments: Value) -> str:
    arguments = without_media(arguments)
    if not isinstance(arguments, dict):
        return f"({as_text(arguments)})"
    # A list's brackets come off, and leave the value as JSON writes it.
    return "(" + ", ".join(f"{name}: {as_text([value])[1:-1]}" for name, value in arguments.items()) + ")"


def render_steps(steps: list[Step], render: Callable[[Value], str]) -> list[str]:
    """One piece of HTML for each step."""
    drawn = []
    for step, clipped in zip(steps, to_clip(steps), strict=True):
        if step.kind == "message":
            body, extra = render(step.body), "" if step.extra is None else render(step.extra)
        else:
            body, extra = map(escape, step.texts)
            extra += "".join(render(media.value()) for media in media_in(step.extra))
        drawn.append(step_html(step, body, extra, clipped=clipped))
    return drawn


def to_clip(steps: list[Step]) -> list[bool]:
    """The last reply is the answer, and the last turn may be the question, so both show whole."""
    last = max((n for n, step in enumerate(steps) if step.label.startswith("assistant")), default=None)
    whole = range(len(steps)) if len(steps) <= WHOLE_STEPS else (last, len(steps) - 1)
    return [n not in whole and _n_lines(step.body) > WHOLE_LINES for n, step in enumerate(steps)]


def _n_lines(body: Value) -> int:
    lines = body.split("\n") if isinstance(body, str) else ()
    return sum(1 + len(line) // _PHONE_LINE_CHARACTERS for line in lines)


def step_html(step: Step, body: str, extra: str, *, clipped: bool = False, changed: bool = False) -> str:
    label = f"<mark>{escape(step.label)}</mark>" if changed else escape(step.label)
    if step.kind == "call":
        line = f'<code dir="ltr"><span class="code-name">{label}</span>{body}</code>'
        if step.extra is None:
            return f'<p class="call">{line}</p>\n'
        result = f'<pre dir="ltr"><code>{extra or "—"}</code></pre>'
        return f'<details class="call"><summary>{line}</summary>\n{result}</details>\n'
    kind = "turn asking" if step.label.partition(" ")[0] == "user" else "turn"
    # The switch holds no text, so the whole message is there once, for search and for screen readers.
    switch = f'<details class="unclip"><summary>{say("Show all")}</summary></details>' if clipped else ""
    speaker = f'<p class="speaker">{label}</p>\n'
    return f'<div class="{kind}"><div class="words">{speaker}{body}{extra}</div>{switch}</div>\n'
