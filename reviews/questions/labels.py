"""Any of a few labels. Stored as a list in the order of the options; an empty one says that none applies."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, cast

from pydantic import AfterValidator, Field

from core import limits
from core.schema import Name
from core.values import Value
from reviews.questions import NOTHING, Question
from reviews.questions.output_text import OutputText


def _distinct(options: list[str]) -> list[str]:
    if len({*options, NOTHING}) <= len(options):
        raise ValueError(f"each must differ from the others, and from {NOTHING!r}")
    return options


Options = Annotated[list[Name], Field(max_length=limits.LABELS), AfterValidator(_distinct)]


class Labels(Question):
    """Answered with each option that applies."""

    type: str = "labels"
    options: Options = Field(min_length=1)

    def check(self, entered: Sequence[str], output: OutputText) -> Value:
        if not {NOTHING, *self.options}.issuperset(entered):
            raise ValueError(f"must be among {', '.join(self.options)}")
        return [option for option in self.options if option in entered] if entered else None

    def as_entered(self, value: Value, output: OutputText) -> Sequence[str]:
        return super().as_entered(value, output) or [NOTHING]

    def bounds(self) -> dict[str, Any]:
        return {"options": self.options}

    @classmethod
    def is_answer(cls, value: Value) -> bool:
        return isinstance(value, list) and all(isinstance(one, str) for one in value)

    @classmethod
    def measure(cls, value: Value) -> float:
        return float(bool(value))

    @classmethod
    def labels_in(cls, value: Value) -> Sequence[str]:
        return cast("list[str]", value)

    @classmethod
    def in_words(cls, value: Value) -> str:
        return ", ".join(cls.labels_in(value)) or "none"

    @classmethod
    def withheld(cls, value: Value, label_as: Callable[[str], str]) -> Value:
        return [label_as(one) for one in cls.labels_in(value)]
