"""What is asked of a model or an app, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from pydantic import Field

from core.errors import EvenhandError
from core.schema import Result
from core.values import Value, as_text

DEFAULT_CONCURRENCY = 16

Cause: TypeAlias = Literal[
    "truncated",
    "refused",
    "no_answer",
    "rate_limit",
    "timeout",
    "connection",
    "server_error",
    "rejected",
    "bad_reply",
    "app_error",
]
# A provider bills nothing for a call that it turns away.
TURNED_AWAY: tuple[Cause, ...] = ("rate_limit", "server_error", "rejected")


class StopRun(EvenhandError):
    """No further call can succeed: a bad key, an empty account, a server that is down."""

    status = 502


class Unfit(Exception):
    """Part of a call has no way to reach its provider."""


class MediaPart(NamedTuple):
    mime_type: str
    data: bytes


class ToolUse(NamedTuple):
    id: str
    name: str
    arguments: Value


class Message(NamedTuple):
    role: str
    """`system`, `user`, `assistant` or `tool`."""
    text: str
    calls: tuple[ToolUse, ...] = ()
    answers: ToolUse | None = None
    """The call that a tool's turn is the result of."""
    failed: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    provider: str
    model: str
    """For the provider `app`, the name that the operator gave it."""
    text: str = ""
    """The user's last turn."""
    messages: Sequence[Message] = ()
    """The turns before `text`, or the whole conversation."""
    system: str | None = None
    parameters: Mapping[str, Value] = field(default_factory=dict)
    reply_schema: Mapping[str, Value] | None = None
    media: Sequence[MediaPart] = ()
    """Images and audio, which go with the user's last turn."""
    judge: bool = False
    """A judge asks for temperature 0, and does without that or its schema where they are refused."""
    transcribe: bool = False
    """Speech to text, of the one audio part in `media`."""
    context: Mapping[str, Value] = field(default_factory=dict)
    """For apps alone: `id`, `input`, `pass`, `revision` and any `context`. Never the reference."""

    @property
    def label(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def characters(self) -> int:
        return sum(map(len, self.texts))

    @property
    def texts(self) -> list[str]:
        """All that is sent as words."""
        uses = [use for turn in self.messages for use in (*turn.calls, turn.answers) if use]
        tools = [as_text(self.parameters["tools"])] if "tools" in self.parameters else []
        said = [turn.text for turn in self.messages] + [as_text([*use]) for use in uses]
        return [self.text, self.system or "", *said, *tools]


class Tokens(Result):
    """`input` includes the cache's tokens and the audio, and `output` the reasoning, for every provider."""

    input: int | None = None
    output: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None
    reasoning: int | None = None
    audio: int | None = None
    cached_audio: int | None = None
    seconds: int | None = None
    """Of a recording, for a model that is sold by the minute."""


class Reply(Result):
    """Either `text`, or an `error` with its `cause`. A failed call may still have been billed."""

    text: str | None = None
    error: str | None = None
    cause: Cause | None = None
    truncated: bool = False
    partial_text: str | None = None
    """What came before the reply was cut off or refused. It is never graded."""
    reasoning: str | None = None
    """What the provider sent apart from the text."""
    value: Value = None
    """An app's JSON other than text, or a model's turn with calls. `text` then holds it written out."""
    service_tier: str | None = None
    served_model: str | None = None
    fingerprint: str | None = None
    settings: dict[str, Value] = Field(default_factory=dict)
    """The parameters as they were sent, and `reply_schema` if the server was held to one."""
    tokens: Tokens = Field(default_factory=Tokens)
    cost_usd: float | None = None
    """What the provider or app reported, else `list_cost_usd`."""
    list_cost_usd: float | None = None
    latency_ms: float = 0.0
    """Of the last attempt, without waits."""
    retries: int = 0
    lost_attempts: int = 0
    """Those that were sent, and then timed out or broke off."""
    placeholder: bool = False
    reused: bool = False
    """An earlier evaluation paid for it, so its cost here is nothing."""
    sources: Value = None
    evidence: dict[str, str] = Field(default_factory=dict)
    facts: dict[str, float] = Field(default_factory=dict)
    revision: str | None = None


class Estimate(Result):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    """Of the calls that have a price. `None` when none has."""
    unpriced: list[str] = Field(default_factory=list)
    """Each `provider:model` that the cost leaves out."""
