"""What a team asks for: cases, candidates and a method, in a file or a request."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import Field, StringConstraints, field_validator, model_validator

from core import limits
from core.errors import BadInput
from core.schema import Name, Options, Text, parse
from core.values import Value
from evaluations.providers.calls import DEFAULT_CONCURRENCY
from evaluations.scoring.method import Method, Scorers, metric_order, uses_judges

DEFAULT_PROMPT = "{input}"
JUDGE_VARIABLE = "EVENHAND_JUDGE"

DETAILS = ("model", "strategy", "iterations", "role", "source_url")
_ONLY_LAUNCHED = ("prompt", "system", "parameters", "revision", "replicates", "transcribe")

Prompt = Annotated[Text, StringConstraints(max_length=limits.PROMPT_CHARACTERS)]
Link = Annotated[str, StringConstraints(pattern=r"^https?://[^\s\x00]+$", max_length=2_000)]
M = TypeVar("M", bound=Scorers)


class CandidateSpec(Options):
    """With a `provider`, a recipe from which Evenhand makes outputs. Without, notes on handed-in ones."""

    name: Name
    provider: Name | None = None
    """Such as `openai`. For the team's own app it is `app`, and `model` is the operator's name for it."""
    model: Name | None = None
    prompt: Prompt = DEFAULT_PROMPT
    """`{input}` stands for the case's input, and `{NAME}` for a field of an input that is an object."""
    system: Prompt | None = None
    parameters: dict[Name, Value] = Field(default_factory=dict, max_length=50)
    """Such as `temperature` and `max_tokens`. Nothing else is sent."""
    revision: Name | None = None
    """The version of the app or prompt, such as a commit."""
    replicates: int | None = Field(None, ge=1, le=limits.PASSES)
    """Passes for this candidate, in place of `repeat_n`."""
    transcribe: bool = False
    """Send each case's audio to the provider's speech-to-text service."""
    strategy: Name | None = None
    iterations: int | None = Field(None, ge=0, le=10**9)
    role: Name | None = None
    source_url: Link | None = None
    """Shown as a link. It is never fetched."""

    @field_validator("provider")
    @classmethod
    def _lower_case(cls, provider: str | None) -> str | None:
        return provider and provider.lower()

    @model_validator(mode="after")
    def _launched_or_observed(self) -> Self:
        if self.provider and not self.model:
            raise ValueError(f"{self.name} has a provider, and needs a model")
        given = [name for name in _ONLY_LAUNCHED if name in self.model_fields_set]
        if given and not self.provider:
            raise ValueError(f"{self.name} has {given[0]}, and needs a provider to send it to")
        return self

    def recipe(self) -> dict[str, Value]:
        return self.model_dump(mode="json", include={"provider", "model", *_ONLY_LAUNCHED})

    def details(self) -> dict[str, Any]:
        return self.model_dump(include=set(DETAILS), exclude_unset=True)

    def passes(self, method: Method) -> range:
        return range(1, (self.replicates or method.repeat_n) + 1)


class Spec(Method):
    name: Name | None = None
    """The study's name, on the command line."""
    cases: list[dict[str, Value]] = Field(default_factory=list)
    """Rows to add first, each with an `input` and perhaps an `id`, `context`, `reference` and `tags`."""
    candidates: list[CandidateSpec] = Field(default_factory=list, max_length=limits.CANDIDATES)
    tags: list[Name] = Field(default_factory=list, max_length=limits.TAGS)
    """Labels by which to find this evaluation."""
    concurrency: int = Field(DEFAULT_CONCURRENCY, ge=1, le=limits.CONCURRENCY)
    """Calls at once, to all providers together."""
    retry_failed: bool = False
    """Keep the usable replies of the last evaluation like this one, and ask only for the rest."""
    fresh: bool = False
    """Ask the judges again, though the team has their verdicts on the same prompts."""

    @field_validator("candidates")
    @classmethod
    def _each_candidate_once(cls, candidates: list[CandidateSpec]) -> list[CandidateSpec]:
        names = [one.name for one in candidates]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"{repeated[0]!r} is given twice. Give each candidate its own name")
        return candidates

    @property
    def launches(self) -> list[CandidateSpec]:
        return [one for one in self.candidates if one.provider]


def narrowed(model: type[M], source: Method, **changes: object) -> M:
    """`source`, with only the fields that `model` has."""
    given = source.model_fields_set & model.model_fields.keys()
    return parse(model, {name: getattr(source, name) for name in given} | changes)


def overridden(spec: Spec, options: Mapping[str, object]) -> Spec:
    """The spec with a command's options laid over it. Those that were not given are `None` or empty."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    spec = narrowed(Spec, spec, **({"quality_metric": None} if "metrics" in given else {}), **given)
    metric_order(spec)  # Refuses an unknown metric before a long file is read.
    return spec


def default_judges() -> list[str]:
    """The operator's panel, each as `provider:model`."""
    return list(dict.fromkeys(os.environ.get(JUDGE_VARIABLE, "").replace(",", " ").split()))


def with_default_judges(method: M) -> M:
    if method.judges or not uses_judges(method):
        return method
    names = default_judges()
    if not names:
        raise BadInput(
            "the judge metric needs a judge. Name one (--judge PROVIDER:MODEL), "
            f"or have the operator set {JUDGE_VARIABLE}=PROVIDER:MODEL",
            field="judges",
        )
    return method.model_copy(update={"judges": parse(Method, {"judges": names}, file=JUDGE_VARIABLE).judges})
