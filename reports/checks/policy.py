"""The rules that a candidate is checked against."""

from typing import Any, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from core.schema import Input

RULES = ("min_cases", "max_error_rate", "max_ungraded_rate", "min_quality", "max_regression")


class Policy(Input):
    """Every limit is inclusive, and holds over all cases, scored or not."""

    min_cases: int | None = Field(None, ge=0)
    max_error_rate: float | None = Field(None, ge=0, le=1)
    max_ungraded_rate: float | None = Field(None, ge=0, le=1)
    min_quality: float | None = Field(None, ge=0, le=1)
    max_regression: float | None = Field(None, ge=0, le=1)
    """The largest drop in quality from the reference run, as a difference and not a proportion."""
    allow_unfit_judge: StrictBool | None = None
    """Lets scores pass that come from a judge which the report finds not near enough to the people."""

    @field_validator(*RULES, mode="before")
    @classmethod
    def _is_a_number(cls, value: Any) -> Any:
        # A rule that a template left blank must not switch itself off.
        if value is None or isinstance(value, bool):
            raise ValueError("must be a number. To do without this rule, leave it out")
        return value

    @model_validator(mode="after")
    def _has_a_rule(self) -> Self:
        if self.model_fields_set.isdisjoint(RULES):
            raise ValueError(f"the policy has no rule. Give any of {', '.join(RULES)}")
        return self
