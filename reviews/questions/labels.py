"""Any of a few labels. Stored as a list in the order of the options; an empty one says that none applies."""

from collections.abc import Sequence
from typing import Annotated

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
