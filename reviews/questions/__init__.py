"""Kinds of question. A kind is a module here that subclasses `Question`, and is found by its file.

Its form control is `templates/reviews/questions/TYPE.html`, which is given a `Control` as `control`.
"""

import pkgutil
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple

from pydantic import StringConstraints, field_validator

from core import limits
from core.schema import Input, Result, Text
from core.values import Value

if TYPE_CHECKING:
    from reviews.stats.outcome import Answers, Part

Wording = Annotated[
    Text, StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.QUESTION_CHARACTERS)
]
# What a form holds under each control's name.
Entries = Mapping[str, Sequence[str]]

KINDS: dict[str, type["Question"]] = {}


class Question(Input):
    """A kind gives `type` a default, and adds a field for each setting. Reviewers may see them all."""

    about_output: ClassVar[bool] = True
    """It is asked of each output that a reviewer meets, once. Otherwise it is asked of each pair."""

    type: str
    name: Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$", max_length=limits.NAME_CHARACTERS)]
    text: Wording

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        KINDS[cls.model_fields["type"].default] = cls

    @field_validator("name")
    @classmethod
    def _not_a_flag(cls, name: str) -> str:
        if name == "flag":
            raise ValueError("is taken by the form's own `flag_a` and `flag_b`")
        return name

    def __hash__(self) -> int:
        return hash(self.name)

    @abstractmethod
    def check(self, entered: Sequence[str], output: Value) -> Value:
        """What to store, or `None` for no answer. `output` is as shown. Refuses with a `ValueError`."""

    def as_entered(self, value: Value) -> Sequence[str]:
        """A stored answer as its control would send it."""
        return [str(one) for one in (value if isinstance(value, list) else [value])]

    @abstractmethod
    def summarise(self, answers: "Answers", counted: "Part") -> Result:
        """The report's figures, from the ballots that count or from `answers.ratings(self)`."""


class Rating(NamedTuple):
    """One person's answer about one output."""

    question: str
    case: str
    candidate: str
    value: Value
    reviewer: str | None = None


class Control(NamedTuple):
    """A question's place in the form. `side` is `a` or `b`, and is empty for a question about the pair."""

    question: Question
    name: str
    side: str
    entered: tuple[str, ...]

    @property
    def template(self) -> str:
        return f"reviews/questions/{self.question.type}.html"


def controls(questions: Iterable[Question], sides: str, entries: Entries) -> Iterator[Control]:
    for question in questions:
        for side in sides if question.about_output else [""]:
            name = f"{question.name}_{side}" if side else question.name
            yield Control(question, name, side, tuple(filter(None, entries.get(name, ()))))


def read_questions(written: Iterable[str | dict[str, Value]]) -> tuple[Question, ...]:
    """The questions after the main one, as a plan writes them. A text is a pairwise question."""
    from reviews.questions.pairwise import CONTROLS, Pairwise

    names = iter(CONTROLS)
    return tuple(
        Pairwise(name=next(names), text=one) if isinstance(one, str) else _kind(one).model_validate(one)
        for one in written
    )


def _kind(written: dict[str, Value]) -> type[Question]:
    _find_kinds()
    kind = KINDS.get(str(written.get("type")))
    if kind is None or not kind.about_output:
        raise ValueError("must be a text, or an object whose `type` is a known question about one output")
    return kind


@cache
def _find_kinds() -> None:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
