"""Which of the two is better, in some respect. A round's main question is always of this kind."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, get_args

from core import limits
from core.values import Choice, Value
from reviews.questions import Question

if TYPE_CHECKING:
    from reviews.questions.output_text import OutputText

CONTROLS = tuple(f"choice_{number}" for number in range(2, limits.QUESTIONS + 1))

gettext_noop = str  # Marks a text for translation, which templates do. This module is free of Django.


class Option(NamedTuple):
    choice: Choice
    keys: str
    button: str
    """Its words under the main question."""
    label: str
    is_side: bool = False


OPTIONS = (
    Option("a", "a 1", gettext_noop("Choose A"), gettext_noop("Answer A"), is_side=True),
    Option("tie", "e 3", gettext_noop("Equally good"), gettext_noop("Equal")),
    Option("both_bad", "x 4", gettext_noop("Both bad"), gettext_noop("Both bad")),
    Option("skip", "s 5", gettext_noop("Skip"), gettext_noop("Skip")),
    Option("b", "b 2", gettext_noop("Choose B"), gettext_noop("Answer B"), is_side=True),
)
_CHOICES = get_args(Choice)


def check_choice(choice: str) -> str:
    if choice not in _CHOICES:
        raise ValueError(f"must be one of {', '.join(_CHOICES)}")
    return choice


class Pairwise(Question):
    about_output: ClassVar[bool] = False
    type: str = "pairwise"

    def check(self, entered: Sequence[str], output: "OutputText") -> Value:
        """Browsers insist on an answer; scripts need not."""
        return check_choice(entered[-1]) if entered else "skip"
