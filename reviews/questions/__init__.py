"""Kinds of question. A kind is a module here that subclasses `Question`, and is found by its file.

Its form control is `templates/reviews/questions/TYPE.html`, which is given a `Control` as `control`.
"""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import StringConstraints, field_validator

from core import limits
from core.schema import Input, Text
from core.values import Value, as_text

if TYPE_CHECKING:
    from reviews.questions.output_text import OutputText

Wording = Annotated[
    Text, StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.QUESTION_CHARACTERS)
]
# What a form holds under each control's name.
Entries = Mapping[str, Sequence[str]]
# What a control sends to say that none of its choices applies. To send nothing is to give no answer.
NOTHING = "(none)"
# The settings that hold words for reviewers, besides `options`.
WORDED = ("text", "low", "high")

KINDS: dict[str, type["Question"]] = {}


class Question(Input):
    """A kind gives `type` a default, and adds a field for each setting. Reviewers may see them all."""

    about_output: ClassVar[bool] = True
    """It is asked of each output that a reviewer meets, once. Otherwise it is asked of each pair."""
    needs_text: ClassVar[bool] = False
    """Its control shows the output's words, so an image or a recording is not asked about."""

    type: str
    name: Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$", max_length=limits.NAME_CHARACTERS)]
    text: Wording
    _option_words: tuple[str, ...] = ()

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        KINDS[cls.model_fields["type"].default] = cls

    @field_validator("name")
    @classmethod
    def _not_taken(cls, name: str) -> str:
        if cls.about_output and re.fullmatch(r"flag|choice_\d+", name):
            raise ValueError("is taken by one of the form's own controls")
        return name

    def __hash__(self) -> int:
        return hash(self.name)

    def reworded(self, worded: Callable[[str], str]) -> Self:
        """For a reviewer who reads another language. Its controls send what they did before."""
        copy = self.model_copy(
            update={name: worded(text) for name in WORDED if (text := getattr(self, name, None))}
        )
        copy._option_words = tuple(map(worded, getattr(self, "options", ())))
        return copy

    @property
    def worded_options(self) -> list[tuple[str, str]]:
        """Each option, and the words that the reviewer sees for it."""
        options = getattr(self, "options", ())
        return list(zip(options, self._option_words or options, strict=True))

    def entered(self, name: str, entries: Entries) -> tuple[str, ...]:
        """What a form holds for the control of this name."""
        return tuple(filter(None, entries.get(name, ())))

    @abstractmethod
    def check(self, entered: Sequence[str], output: "OutputText") -> Value:
        """What to store, or `None` for no answer. Refuses with a `ValueError`."""

    def as_entered(self, value: Value, output: "OutputText") -> Sequence[str]:
        """A stored answer as its control would send it."""
        return [str(one) for one in (value if isinstance(value, list) else [value])]

    def bounds(self) -> dict[str, Any]:
        """Its `scale` or its `options`, for the report."""
        return {}

    # Answers from a file have no `Question`, so what reads a stored answer belongs to the class.

    @classmethod
    def is_answer(cls, value: Value) -> bool:
        """Whether a value from another machine has the shape that is stored."""
        return True

    @classmethod
    def measure(cls, value: Value) -> float | None:
        """The number whose mean is reported, if there is one."""
        return None

    @classmethod
    def labels_in(cls, value: Value) -> Sequence[str]:
        return ()

    @classmethod
    def in_words(cls, value: Value) -> str:
        return as_text(value)

    @classmethod
    def withheld(cls, value: Value, label_as: Callable[[str], str]) -> Value:
        """What a record without receipts keeps: all that the figures need, and nobody's words."""
        return None


class Control(NamedTuple):
    """A question's place in the form. `side` is `a` or `b`, and is empty for a question about the pair."""

    question: Question
    name: str
    side: str
    entered: tuple[str, ...]

    @property
    def template(self) -> str:
        return f"reviews/questions/{self.question.type}.html"


def controls(questions: Sequence[Question], sides: str, entries: Entries) -> Iterator[Control]:
    """All that is asked about A, then about B, and then about the pair."""
    for side in (*sides, ""):
        for question in questions:
            if question.about_output == bool(side):
                name = f"{question.name}_{side}" if side else question.name
                yield Control(question, name, side, question.entered(name, entries))


def typed_text(text: str, limit: int, *, keep_indent: bool = False) -> str:
    """A browser counts a line break as one character, and sends two."""
    text = re.sub(r"\r\n?", "\n", text).replace("\x00", "").rstrip().lstrip("\n" if keep_indent else None)
    if len(text) > limit:
        raise ValueError(f"use at most {limit:,} characters")
    return text
