"""A point on a scale. Stored as that whole number."""

from collections.abc import Callable, Sequence
from typing import Any, Self, cast

from pydantic import Field, model_validator

from core import limits
from core.values import Value
from reviews.questions import Question, Wording
from reviews.questions.output_text import OutputText


class Scale(Question):
    """Answered with a whole number from `min` to `max`."""

    type: str = "scale"
    min: int = Field(default=1, strict=True)
    max: int = Field(default=5, strict=True)
    low: Wording | None = Field(default=None, description="What `min` means.")
    high: Wording | None = Field(default=None, description="What `max` means.")

    @model_validator(mode="after")
    def _has_points(self) -> Self:
        if not 0 < self.max - self.min < limits.SCALE_POINTS:
            raise ValueError(f"needs from 2 to {limits.SCALE_POINTS} points, from `min` up to `max`")
        return self

    @property
    def points(self) -> list[str]:
        return [str(point) for point in range(self.min, self.max + 1)]

    def check(self, entered: Sequence[str], output: OutputText) -> Value:
        if entered and entered[-1] not in self.points:
            raise ValueError(f"must be a whole number from {self.min} to {self.max}")
        return int(entered[-1]) if entered else None

    def bounds(self) -> dict[str, Any]:
        return {"scale": (self.min, self.max)}

    @classmethod
    def is_answer(cls, value: Value) -> bool:
        return type(value) in (int, float)

    @classmethod
    def measure(cls, value: Value) -> float:
        return cast(float, value)

    @classmethod
    def withheld(cls, value: Value, label_as: Callable[[str], str]) -> Value:
        return value
