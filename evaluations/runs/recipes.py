"""A recipe and a case as a call, and its reply as an output."""

import hashlib
import re
from collections.abc import Iterator

from pydantic_core import to_json

from core.answers import Turn, turns_of
from core.media import without_media
from core.passages import passages_text
from core.values import Value, as_text
from evaluations.providers.calls import Call, Message, Reply, ToolUse
from evaluations.readers.rows import CaseRow, OutputRow
from evaluations.runs.attachments import attachments
from evaluations.runs.calling.known_replies import Question
from evaluations.runs.spec import CandidateSpec
from evaluations.scoring.method import Method
from evaluations.scoring.results import CallDetails

_PLACEHOLDER = re.compile(r"\{([^{}\n]{1,200})\}")
_CALL_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")


def fill(template: str, given: Value, context: Value = None) -> str:
    """One pass over the template alone, so that braces in a case stay as they are."""
    fields = _fields(given, context)
    return _PLACEHOLDER.sub(lambda found: as_text(fields.get(found[1], found[0])), template)


def placeholders(launch: CandidateSpec, case: CaseRow | None = None) -> frozenset[str]:
    """All that the recipe has in braces or, with a case, what its input and context fill."""
    written = frozenset(_PLACEHOLDER.findall(f"{launch.prompt}\n{launch.system or ''}"))
    return written.intersection(_fields(case.input, case.context)) if case else written


def recipe_call(launch: CandidateSpec, case: CaseRow, pass_number: int, study_id: str | None = None) -> Call:
    given = without_media(case.input)
    turns = _messages(turns_of(given))
    if turns:
        # The prompt wraps the user's last turn, and the rest is sent as it was.
        last = max(place for place, turn in enumerate(turns) if turn.role == "user")
        given = turns[last].text
        turns[last] = Message("user", fill(launch.prompt, given, case.context))
    return Call(
        provider=str(launch.provider),
        model=str(launch.model),
        text="" if turns or launch.transcribe else fill(launch.prompt, given, case.context),
        messages=turns,
        system=launch.system and fill(launch.system, given, case.context),
        parameters=launch.parameters,
        media=attachments(study_id, case.input),
        transcribe=launch.transcribe,
        context={"id": case.id, "input": case.input, "pass": pass_number, "revision": launch.revision}
        | ({} if case.context is None else {"context": case.context}),
    )


def recipe_questions(
    launch: CandidateSpec, case: CaseRow, method: Method, study_id: str | None = None
) -> Iterator[tuple[int, Question]]:
    """One for each pass, with its number."""
    recipe = launch.recipe() | {"replicates": None}
    asked = [launch.name, recipe, case.id, case.input, *([] if case.context is None else [case.context])]
    digest = hashlib.sha256(to_json(asked)).hexdigest()[:32]
    for number in launch.passes(method):
        call = recipe_call(launch, case, number, study_id)
        yield number, Question(f"{digest}/{number}", call, lambda reply: reply.error)


def reply_output(launch: CandidateSpec, case_id: str, pass_number: int, reply: Reply) -> OutputRow:
    call = CallDetails(
        served_model=reply.served_model,
        settings=reply.settings,
        cache_read_tokens=reply.tokens.cache_read,
        cache_write_tokens=reply.tokens.cache_write,
        list_cost_usd=reply.list_cost_usd,
        retries=reply.retries,
        revision=reply.revision or launch.revision,
        truncated=reply.truncated,
        placeholder=reply.placeholder,
    )
    details = {
        "call": call.model_dump(exclude_defaults=True),
        "evidence": reply.evidence,
        "facts": reply.facts,
        "sources": reply.sources,
        "reasoning": reply.reasoning,
    }
    return OutputRow(
        case_id,
        launch.name,
        pass_number,
        value=None if reply.error else (reply.text or "") if reply.value is None else reply.value,
        error=reply.error,
        cost_usd=reply.cost_usd,
        latency_ms=reply.latency_ms,
        input_tokens=reply.tokens.input,
        output_tokens=reply.tokens.output,
        details={name: value for name, value in details.items() if value or name == "call"},
    )


def _messages(turns: list[Turn]) -> list[Message]:
    """Empty unless it is a conversation that a provider would take. An id that one may refuse is replaced."""
    roles = {turn.role for turn in turns}
    is_stray = any(turn.role == "tool" and turn.call is None for turn in turns)
    if "user" not in roles or not roles <= {"system", "user", "assistant", "tool"} or is_stray:
        return []
    calls = [call for turn in turns for call in turn.calls]
    keeps_ids = len({call.id for call in calls if _CALL_ID.fullmatch(call.id)}) == len(calls)
    uses = {
        id(call): ToolUse(call.id if keeps_ids else f"call{number:05}", call.name, call.arguments)
        for number, call in enumerate(calls, 1)
    }
    return [
        Message(
            turn.role,
            turn.text,
            tuple(uses[id(call)] for call in turn.calls),
            uses.get(id(turn.call)),
            turn.failed,
        )
        for turn in turns
    ]


def _fields(given: Value, context: Value) -> dict[str, Value]:
    named = given if isinstance(given, dict) else {}
    passages = {} if context is None else {"context": passages_text(context)}
    return {**passages, **named, **{f"input.{name}": value for name, value in named.items()}, "input": given}
