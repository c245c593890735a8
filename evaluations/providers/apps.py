"""The JSON that the team's own app is sent and answers with, over HTTP or a pipe."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from core.errors import BadInput
from core.passages import Passages
from core.schema import parse
from core.values import Value, as_text
from evaluations.providers.calls import Call, Reply, Tokens
from evaluations.providers.openai import chat_message
from evaluations.providers.protocol import Post, Server, bearer, encoded

Count = Annotated[int, Field(ge=0, lt=2**31)]


class _Lenient(BaseModel):
    """An app may answer with more than is asked for."""

    model_config = ConfigDict(defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Usage(_Lenient):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_tokens: Count | None = None
    cache_write_tokens: Count | None = None


class AppAnswer(_Lenient):
    output: Value = None
    error: Value = None
    usage: Usage | None = None
    cost_usd: Annotated[float, Field(ge=0, lt=2**31)] | None = None
    sources: Passages = None
    evidence: dict[str, Value] | None = None
    facts: dict[str, float | None] | None = None
    revision: str | None = None
    model: str | None = None


def write(server: Server, call: Call, without: set[str]) -> Post:
    body = {
        "input": call.text,
        **call.context,
        "prompt": call.text,
        "system": call.system,
        "messages": [chat_message(turn, []) for turn in call.messages],
        "parameters": dict(call.parameters),
        "media": [{"mime_type": part.mime_type, "data": encoded(part)} for part in call.media],
    }
    return Post("", body, dict(call.parameters), bearer(server))


def read(server: Server, call: Call, document: Any) -> Reply:
    try:
        answer = parse(AppAnswer, document)
    except BadInput as error:
        return Reply(error=f"The app's answer is not usable: {error}", cause="bad_reply")
    usage = answer.usage or Usage()
    reply = Reply(
        served_model=answer.model,
        tokens=Tokens(**{name.removesuffix("_tokens"): count for name, count in usage}),
        cost_usd=answer.cost_usd,
        evidence={name: as_text(text) for name, text in (answer.evidence or {}).items() if text is not None},
        facts={name: number for name, number in (answer.facts or {}).items() if number is not None},
        sources=answer.sources,
        revision=answer.revision,
    )
    if answer.error:
        reply.error, reply.cause = f"The app reported an error: {as_text(answer.error)}", "app_error"
    elif answer.output is None:
        reply.error, reply.cause = 'The app\'s answer has no "output".', "no_answer"
    else:
        reply.text = as_text(answer.output)
        reply.value = None if isinstance(answer.output, str) else answer.output
    return reply


def listing(server: Server) -> None:
    return None
