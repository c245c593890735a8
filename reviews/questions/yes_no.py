"""Yes or no. Stored as `True` or `False`."""

from collections.abc import Callable, Sequence

from core.values import Value
from reviews.questions import Question
from reviews.questions.output_text import OutputText


class YesNo(Question):
    """Answered with `yes` or `no`."""

    type: str = "yes_no"

    def check(self, entered: Sequence[str], output: OutputText) -> Value:
        if not entered:
            return None
        if entered[-1] not in ("yes", "no"):
            raise ValueError("must be yes or no")
        return entered[-1] == "yes"

    def as_entered(self, value: Value, output: OutputText) -> Sequence[str]:
        return ["yes" if value else "no"]

    @classmethod
    def is_answer(cls, value: Value) -> bool:
        return isinstance(value, bool)

    @classmethod
    def measure(cls, value: Value) -> float:
        return float(bool(value))

    @classmethod
    def in_words(cls, value: Value) -> str:
        return "yes" if value else "no"

    @classmethod
    def withheld(cls, value: Value, label_as: Callable[[str], str]) -> Value:
        return bool(value)
