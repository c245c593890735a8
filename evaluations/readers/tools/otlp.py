"""OpenTelemetry's traces as OTLP JSON, with the messages that its conventions for generative AI record."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from core import limits
from core.answers import plain_turns, turns_of
from core.values import Value, dig, list_at
from evaluations.readers import cells
from evaluations.readers.grid import too_many_rows
from evaluations.readers.json_text import JsonStream
from evaluations.readers.problems import Fault, quote
from evaluations.readers.tools.export import Export, Row, id_of
from evaluations.readers.tools.fields import ending, object_at, whole
from evaluations.readers.tools.files import ExportFile

NAME = "OpenTelemetry traces"

_INPUT, _OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"
_MODEL_KEYS = ("gen_ai.request.model", "gen_ai.response.model", "gen_ai.agent.name")
_TOKENS = {"input_tokens": "gen_ai.usage.input_tokens", "output_tokens": "gen_ai.usage.output_tokens"}
_FAILED = (2, "2", "STATUS_CODE_ERROR")


@dataclass(slots=True, eq=False)
class _Span:
    number: int
    trace: str
    parent_id: str
    start: int
    end: int
    attributes: Row
    resource: Row
    error: str | None
    given: list[Any]
    replies: list[Any]
    parent: "_Span | None" = None
    inside: list["_Span"] = field(default_factory=list)
    """Of an agent's span, the calls that it made."""
    input: Value = None
    steps: list[Any] = field(default_factory=list)
    """Of a span that is inside no other, what was asked, and the calls and results since."""

    def lineage(self) -> Iterator["_Span"]:
        span: _Span | None = self
        for _ in range(limits.NESTING):
            if span is None:
                return
            yield span
            span = span.parent

    def find(self, key: str) -> Any:
        """An app usually says what a case is on its own span, above the client's."""
        holders = (*(span.attributes for span in self.lineage()), self.resource)
        return next((holder[key] for holder in holders if key in holder), None)


def recognises(first: dict[str, Any]) -> bool:
    return isinstance(first.get("resourceSpans"), list)


def read(file: ExportFile, export: Export) -> None:
    mapped = export.mapping("id", "reference", "tags", "candidate")
    spans: dict[tuple[str, str], _Span] = {}
    export.each(file.records(), partial(_take, spans))
    for span in spans.values():
        span.parent = spans.get((span.trace, span.parent_id)) if span.parent_id else None
    runs = _runs(sorted((span for span in spans.values() if span.given), key=lambda span: span.start))
    if not runs:
        raise Fault(
            f"has no span with {_INPUT}. Have the instrumentation use the latest conventions, "
            "and capture the content of messages on its spans"
        )
    for span in spans.values():
        if _MODEL_KEYS[0] in span.attributes and not any(one.given for one in span.lineage()):
            export.tally("Calls with no messages recorded, left out")
    for key in mapped.values():
        if all(run[0].find(key) is None for run in runs):
            raise Fault(f"has no attribute {quote(key)} on a model's span, above one, or on its resource")
    names = [_candidate(run[0], mapped) for run in runs]
    if len(set(names)) == 1 and (given := export.given_names(1)):
        names = [given[0]] * len(runs)
    passes: Counter[tuple[str | None, str]] = Counter()
    for run, name in zip(runs, names, strict=True):
        export.number = run[0].number
        for row in _rows(run, mapped):
            asked = cells.case_id(row["id"], "id"), name
            passes[asked] += 1
            if passes[asked] > limits.PASSES:
                export.tally(f"Outputs left out, past {limits.PASSES} for a case and candidate")
            else:
                export.add(row | {"candidate": name, "pass": passes[asked]})


def _take(spans: dict[tuple[str, str], _Span], request: Row) -> None:
    """A collector writes a request to a line. A span that was sent twice counts once."""
    for resource in list_at(request, "resourceSpans"):
        shared = _pairs(list_at(resource, "resource", "attributes"))
        for span in (span for scope in list_at(resource, "scopeSpans") for span in list_at(scope, "spans")):
            if len(spans) >= limits.ROWS:
                raise too_many_rows()
            attributes: Row = {}
            for holder in (*list_at(span, "events"), span):
                attributes |= _pairs(list_at(holder, "attributes"))
            status = object_at(span, "status")
            has_failed = status.get("code") in _FAILED or "error.type" in attributes
            cause = status.get("message") or attributes.get("error.type") or "The call failed."
            trace = str(dig(span, "traceId"))
            spans[trace, str(dig(span, "spanId") or len(spans))] = _Span(
                len(spans) + 1,
                trace,
                str(dig(span, "parentSpanId") or ""),
                whole(span, "startTimeUnixNano") or 0,
                whole(span, "endTimeUnixNano") or 0,
                attributes,
                shared,
                str(cause) if has_failed else None,
                _messages(attributes.pop(_INPUT, None), _INPUT),
                _messages(attributes.pop(_OUTPUT, None), _OUTPUT),
            )


def _pairs(pairs: list[Any], depth: int = 0) -> Row:
    return {str(dig(pair, "key")): _value(dig(pair, "value"), depth) for pair in pairs}


def _value(value: Any, depth: int) -> Any:
    if depth >= limits.NESTING:
        raise cells.too_deep()
    match value:
        case {"arrayValue": inner}:
            return [_value(item, depth + 1) for item in list_at(inner, "values")]
        case {"kvlistValue": inner}:
            return _pairs(list_at(inner, "values"), depth + 1)
        case {"intValue": str(digits)} if len(digits) <= 20 and digits.removeprefix("-").isdecimal():
            return int(digits)
    return next(iter(value.values()), None) if isinstance(value, dict) else None


def _messages(value: Any, key: str) -> list[Any]:
    if isinstance(value, str):
        try:
            value = JsonStream(iter([value]), limits.ROW_CHARACTERS).value()
        except Fault as fault:
            raise Fault(f"{fault.cause}. A limit on attributes' length may have cut it short", key) from None
    found = cells.checked_value(value or [], key)
    if not isinstance(found, list) or (found and not turns_of(found)):
        raise Fault("must be a list of messages, each with a 'role' and 'parts'", key)
    return found


def _runs(spans: list[_Span]) -> list[list[_Span]]:
    """The calls that answer one question: each takes up the last one's messages, with its results."""
    runs: list[list[_Span]] = []
    latest: dict[tuple[str, str, str], list[list[_Span]]] = defaultdict(list)
    for span in spans:
        *_, outermost = (one for one in span.lineage() if one.given)
        if outermost is not span:
            outermost.inside.append(span)
            continue
        asked, span.steps = _question(span.given)
        span.input = _input(asked)
        same = latest[span.trace, str(_model(span)), id_of(span.input, _INPUT)]
        # Several runs of one question may be under way at once, or a failed call may be tried again.
        earlier = (run for run in reversed(same[-limits.PASSES :]) if _continues(run[-1], span))
        if run := next(earlier, None):
            run.append(span)
        else:
            same.append([span])
            runs.append(same[-1])
    return runs


def _continues(earlier: _Span, span: _Span) -> bool:
    if earlier.error:
        return earlier.given == span.given and earlier.end <= span.start
    if not span.steps or len(span.given) <= len(earlier.given):
        return False
    made = [
        [call.id for turn in turns_of(said) for call in turn.calls] for said in (earlier.replies, span.given)
    ]
    return bool(made[0]) and made[1][-len(made[0]) :] == made[0]


def _question(messages: list[Any]) -> tuple[list[Any], list[Any]]:
    """The messages up to the user's last, and the calls and results after it."""
    end = len(messages)
    asks = (at for at in range(end, 0, -1) if any(one.role == "user" for one in turns_of([messages[at - 1]])))
    end = next(asks, end)
    return messages[:end], messages[end:]


def _input(messages: list[Any]) -> Value:
    """Without the ids of earlier calls, so that candidates meet on one case. A lone question is its text."""
    turns = turns_of(messages)
    if len(turns) == 1 and turns[0].role == "user":
        return turns[0].content
    return list(plain_turns(turns))


def _model(span: _Span) -> Any:
    own = (one.attributes.get(key) for key in _MODEL_KEYS for one in (span, *span.inside[:1]))
    return next(filter(None, own), span.resource.get("service.name"))


def _candidate(span: _Span, mapped: Mapping[str, str]) -> str:
    key = mapped.get("candidate")
    if name := cells.name(span.find(key) if key else _model(span), key or _MODEL_KEYS[0]):
        return name
    raise Fault(f"has no {quote(key or _MODEL_KEYS[0])} to name the candidate of span {span.number}")


def _rows(run: list[_Span], mapped: Mapping[str, str]) -> Iterator[Row]:
    first, last = run[0], run[-1]
    steps = last.steps
    row: Row = {"input": last.input} | {name: first.find(key) for name, key in mapped.items()}
    if row.get("id") is None:
        row["id"] = id_of(row["input"], _INPUT)
    usage: Row = {"latency_ms": (last.end - first.start) / 1e6 if 0 < first.start <= last.end else None}
    for name, key in _TOKENS.items():
        counts = [count for span in run for count in _tokens(span, key)]
        usage[name] = sum(counts) if counts else None
    # A model's several messages are choices, and an agent's are its steps.
    is_agent = last.inside or last.attributes.get("gen_ai.operation.name") == "invoke_agent"
    if is_agent and not steps and len(last.replies) == 1:
        steps = _steps_inside(last, row["input"])
    for reply in [last.replies] if is_agent or not last.replies else [[one] for one in last.replies]:
        reason = dig(reply[-1:], 0, "finish_reason") or dig(
            last.attributes, "gen_ai.response.finish_reasons", 0
        )
        error = last.error or ending(reason) or (None if reply else "The span has no output messages.")
        yield row | usage | {"output": [*steps, *reply], "error": error}
        usage = {}


def _steps_inside(agent: _Span, given: Value) -> list[Any]:
    """An agent's span may hold its final answer alone, and its last call how it got there."""
    questions = map(_question, (span.given for span in reversed(agent.inside)))
    last = dig(turns_of(given)[-1:], 0)
    words = last.content if last else given
    return next((steps for asked, steps in questions if _input(asked[-1:]) == words), [])


def _tokens(span: _Span, key: str) -> list[int]:
    """An agent's own count is the sum of its calls', where it has one."""
    if (own := whole(span.attributes, key)) is not None:
        return [own]
    above = {id(one.parent) for one in span.inside if key in one.attributes}
    counts = (whole(one.attributes, key) for one in span.inside if id(one) not in above)
    return [count for count in counts if count is not None]
