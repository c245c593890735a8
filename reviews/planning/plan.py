"""What a team asks for when it opens a round."""

import re
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any, Self

from django.core.exceptions import ValidationError as DjangoValidationError
from django.core.validators import validate_email
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetPydanticSchema,
    PlainSerializer,
    TypeAdapter,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from core import limits
from core.passages import Passages
from core.schema import Input, Name, Options, Text
from core.values import Value, as_text
from reviews.planning import wordings
from reviews.planning.wordings import PER_LANGUAGE, or_per_language
from reviews.questions import WORDED, Wording
from reviews.questions.kinds import output_kinds, read_questions
from reviews.stats.facts import DEFAULT_QUESTION
from reviews.stats.identity import name_key
from reviews.stats.rating_results import RatedQuestion, as_rated

DEFAULT_SPAN = timedelta(days=14)
DEFAULT_VOTES_PER_PAIR = 3

_SPAN = re.compile(r"(\d{1,6}(?:\.\d+)?)\s*(s|sec|second|m|min|minute|h|hr|hour|d|day|w|week)s?", re.I)
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def _whole_number_as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _as_moment(text: str) -> datetime:
    if span := _SPAN.fullmatch(text):
        return datetime.now(UTC) + timedelta(seconds=float(span[1]) * _UNIT_SECONDS[span[2][0].lower()])
    try:
        # Someone who is told "by the 14th" has all of the 14th.
        return datetime.combine(date.fromisoformat(text), time(23, 59, 59))
    except ValueError:
        return datetime.fromisoformat(text)


CaseId = Annotated[Text, BeforeValidator(_whole_number_as_text)]


def _text_or_object(value: object, as_wording: ValidatorFunctionWrapHandler) -> object:
    return (
        read_questions([value])[0].model_dump(mode="json") if isinstance(value, dict) else as_wording(value)
    )


def _text_or_kinds(schema: Any, describe: Any) -> dict[str, Any]:
    forms = [{"type": "string", "minLength": 1, "maxLength": limits.QUESTION_CHARACTERS}, PER_LANGUAGE]
    for name, kind in output_kinds().items():
        form = kind.model_json_schema()
        form["properties"]["type"] = {"type": "string", "enum": [name]}
        for setting in form["properties"].keys() & {*WORDED, "options"}:
            or_per_language(form["properties"][setting].get("items", form["properties"][setting]))
        forms.append(form | {"required": ["type", *form["required"]]})
    return {"anyOf": forms}


# A text is a pairwise question. An object is checked by the kind that its `type` names.
Asked = Annotated[
    Wording,
    WrapValidator(_text_or_object),
    PlainSerializer(lambda one: one, return_type=Any),
    GetPydanticSchema(get_pydantic_json_schema=_text_or_kinds),
]


class CheckPair(Input):
    """A pair whose answer to the main question is known. Make it look like the round's other pairs."""

    input: Value
    better: Value
    worse: Value
    reference: Value = None
    context: Passages = None
    better_sources: Passages = None
    worse_sources: Passages = None

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        if None in (self.input, self.better, self.worse):
            raise ValueError("needs an input, a better output and a worse one")
        if self.better == self.worse:
            raise ValueError("has the same text as better and as worse")
        if len(as_text([value for _, value in self])) > limits.CELL_CHARACTERS:
            raise ValueError(f"is longer than {limits.CELL_CHARACTERS:,} characters")
        return self


class Reviewer(Options):
    """Someone who gets a personal link."""

    name: Name
    tags: list[Name] = Field(
        default_factory=list,
        max_length=limits.TAGS,
        description="They get only the cases with at least one of these tags. Default: any case.",
    )
    language: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,2}$",
        description="A code such as `de`. Default: their browser's.",
    )
    email: str | None = Field(default=None, repr=False, description="Where an invitation would go.")

    @field_validator("email")
    @classmethod
    def _an_address(cls, email: str | None) -> str | None:
        if email is None or not email.strip():
            return None
        try:
            validate_email(email.strip())
        except DjangoValidationError:
            raise ValueError("is not an email address") from None
        return email.strip()


def _reviewer(value: object) -> "str | Reviewer":
    if isinstance(value, dict | Reviewer):
        return Reviewer.model_validate(value)
    try:
        return _NAME.validate_python(value)
    except ValueError:
        raise ValueError(f"each name must be one line of 1 to {limits.NAME_CHARACTERS} characters") from None


_NAME: TypeAdapter[str] = TypeAdapter(Name)
_REVIEWERS: TypeAdapter[list[str | Reviewer]] = TypeAdapter(list[Annotated[Any, AfterValidator(_reviewer)]])


class RoundPlan(Options):
    """A round to open. Every field may be left out."""

    reviewers: int | list[Name | Reviewer] | None = Field(
        default=None,
        description="How many personal links, or a name or an object for each. Default: one shared link.",
    )
    votes_per_pair: int | None = Field(
        default=None,
        ge=1,
        le=limits.REVIEWERS,
        strict=True,
        description="Default: 3, or the number of personal links if that is less. Adaptive: 1.",
    )
    adaptive: bool = Field(
        default=False,
        description="Deal the pairs that most help to name the best candidate, and close once that is known.",
    )
    margin: float | None = Field(
        default=None,
        gt=0,
        lt=0.5,
        description="Adaptive: also close when the leaders' win rate is surely within this of a half.",
    )
    budget: int | None = Field(
        default=None, ge=1, strict=True, description="Adaptive: the most votes. Default: every pair once."
    )
    question: Wording | None = Field(
        default=None, description=f'Default: "{DEFAULT_QUESTION}"', json_schema_extra=or_per_language
    )
    questions: list[Asked] | None = Field(
        default=None,
        min_length=1,
        max_length=limits.QUESTIONS + limits.OUTPUT_QUESTIONS,
        description="In place of `question`: several, each with its own result. A text is asked of each "
        "pair, and the first text is the main question. An object is asked of each output.",
    )
    checks: list[CheckPair] = Field(
        default_factory=list,
        max_length=limits.CHECK_PAIRS,
        description="Pairs with a known answer, mixed in among each reviewer's. They are never votes.",
    )
    instructions: Text = Field(
        default="", max_length=limits.INSTRUCTIONS_CHARACTERS, json_schema_extra=or_per_language
    )
    translations: dict[str, dict[str, Text]] = Field(
        default_factory=dict,
        description="By language, and then by a question, an option or the instructions. Each of those may "
        "also be given per language in its own place.",
    )
    cases: list[CaseId] | None = Field(
        default=None, min_length=1, description="Only the cases with these ids."
    )
    tags: list[Name] | None = Field(
        default=None, min_length=1, description="Only the cases with at least one of these tags."
    )
    review_required: bool = Field(
        default=False, description="Only the cases that the latest evaluation marked review required."
    )
    sample: int | None = Field(
        default=None, ge=1, strict=True, description="Draw at most this many of those cases at random."
    )
    minutes: float | None = Field(
        default=None,
        gt=0,
        le=100_000,
        strict=True,
        description="As many cases, or in an adaptive round votes, as take each reviewer about this long.",
    )
    seed: int = Field(default=0, description="The same seed draws the same sample.")
    candidates: list[Name] | None = Field(default=None, description="Only these candidates.")
    against: Name | None = Field(default=None, description="Only the pairs with this candidate.")
    only_new: bool = Field(
        default=False,
        description="Leave out each pair that has a vote in the standings, or in a round without pairs each "
        "output that has a rating. With `votes_per_pair`, bring each up to that many, from other people.",
    )
    show_reference: bool = Field(default=False, description="Show each case's reference to reviewers.")
    show_evidence: list[Name] = Field(
        default_factory=list,
        max_length=limits.TAGS,
        description="Show each output's evidence of these names, such as a diff, to reviewers.",
    )
    deadline: datetime | None = Field(
        default=None,
        description="An ISO time or date, in UTC unless it has an offset, or a span such as `3d`. "
        "Default: 14 days.",
    )
    mask: list[Name] = Field(
        default_factory=list, max_length=limits.TAGS, description="More words to hide in every output."
    )

    @model_validator(mode="before")
    @classmethod
    def _per_language(cls, plan: Any) -> Any:
        return wordings.with_translations_apart(plan)

    @field_validator("translations")
    @classmethod
    def _of_its_own_words(cls, given: wordings.Translations, info: ValidationInfo) -> object:
        if not info.data.keys() >= {"question", "questions", "instructions"}:
            return given
        asked = info.data["questions"] or [info.data["question"] or DEFAULT_QUESTION]
        return wordings.checked_translations(given, asked, info.data["instructions"])

    @field_validator("reviewers", mode="wrap")
    @classmethod
    def _count_or_names(cls, value: object, check: ValidatorFunctionWrapHandler) -> object:
        if value is None:
            return None
        count = len(value) if isinstance(value, list | tuple) else value
        if type(count) is not int or not 1 <= count <= limits.REVIEWERS:
            raise ValueError(f"must be a number from 1 to {limits.REVIEWERS:,}, or a list of that many names")
        if isinstance(value, int):
            return check(value)
        reviewers = _REVIEWERS.validate_python(value)
        name, times = Counter(one if isinstance(one, str) else one.name for one in reviewers).most_common(1)[
            0
        ]
        if times > 1:
            raise ValueError(f"{name!r} is named twice; each reviewer needs a name of their own")
        return reviewers

    @field_validator("deadline", mode="before")
    @classmethod
    def _time_date_or_span(cls, value: object) -> datetime | None:
        if value is None:
            return None
        try:
            moment = value if isinstance(value, datetime) else _as_moment(str(value).strip())
            moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            raise ValueError(
                "must be a date (2030-06-01), a time (2030-06-01T17:00+02:00) or a span (90m, 12h, 3d, 2w)"
            ) from None
        if moment <= datetime.now(UTC):
            raise ValueError("has already passed")
        return moment

    @field_validator("margin", "budget")
    @classmethod
    def _only_when_adaptive(cls, value: float | None, info: ValidationInfo) -> float | None:
        if value is not None and not info.data.get("adaptive", True):
            raise ValueError("goes only with an adaptive round")
        return value

    @field_validator("questions")
    @classmethod
    def _each_asked_once(cls, questions: list[Any] | None, info: ValidationInfo) -> list[Any] | None:
        if questions and info.data.get("question") is not None:
            raise ValueError("give either `question` or `questions`, whose first is the main one")
        n_texts = sum(isinstance(one, str) for one in questions or ())
        if n_texts > limits.QUESTIONS or len(questions or ()) - n_texts > limits.OUTPUT_QUESTIONS:
            raise ValueError(
                f"can have at most {limits.QUESTIONS} about the pair, "
                f"and {limits.OUTPUT_QUESTIONS} about each output"
            )
        names = Counter(one if isinstance(one, str) else one["name"] for one in questions or ())
        if twice := [name for name, times in names.most_common(1) if times > 1]:
            raise ValueError(f"{twice[0]!r} is asked twice")
        return questions

    @model_validator(mode="after")
    def _needs_pairs(self) -> Self:
        given = [name for name in ("adaptive", "checks", "against") if getattr(self, name)]
        if given and not self.has_pairs:
            raise ValueError(f"`{given[0]}` goes only with a question about the pair")
        return self

    @property
    def has_pairs(self) -> bool:
        """Otherwise reviewers see one output at a time."""
        return bool(self.all_questions()[0])

    def all_questions(self) -> tuple[str, list[Any]]:
        """The main one, which is empty if none is about the pair, and the rest for `read_questions`."""
        asked = self.questions or [self.question or DEFAULT_QUESTION]
        main = next((one for one in asked if isinstance(one, str)), "")
        return main, [one for one in asked if one != main]

    def rated_questions(self) -> list[RatedQuestion]:
        return as_rated(read_questions(self.all_questions()[1]))

    def known_reviewers(self) -> list[str]:
        """The `name_key` of each personal link, unless they are only numbered."""
        return [] if isinstance(self.reviewers, int) else list(map(name_key, self.reviewer_names()))

    def all_reviewers(self) -> list[Reviewer]:
        """One for each personal link: none when the round has a shared link."""
        if isinstance(self.reviewers, int):
            return [Reviewer(name=f"Reviewer {number}") for number in range(1, self.reviewers + 1)]
        return [Reviewer(name=one) if isinstance(one, str) else one for one in self.reviewers or []]

    def reviewer_names(self) -> list[str]:
        return [one.name for one in self.all_reviewers()]

    def without_addresses(self) -> dict[str, Any]:
        """As JSON, to be stored or shown. An address is kept on its link and nowhere else."""
        plan = self.model_dump(mode="json")
        for one in plan["reviewers"] if isinstance(self.reviewers, list) else ():
            if isinstance(one, dict):
                del one["email"]
        return plan
