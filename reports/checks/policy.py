"""The rules that a candidate is checked against."""

from typing import Annotated, Any, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from core import limits
from core.schema import Input, Name

SCORE_RULES = ("min_cases", "max_error_rate", "max_ungraded_rate", "min_quality", "max_regression")
USAGE_RULES = ("max_cost_usd", "max_latency_ms")
VOTE_RULES = ("min_win_rate", "max_flag_rate")
NUMBER_RULES = (*SCORE_RULES, *VOTE_RULES, *USAGE_RULES)
PEOPLE_RULES = (*VOTE_RULES, "min_rating")
RULES = (*NUMBER_RULES, "min_rating", "by_tag")


class Limits(Input):
    """Every limit is inclusive, and holds over all cases, scored or not."""

    min_cases: int | None = Field(None, ge=0)
    max_error_rate: float | None = Field(None, ge=0, le=1)
    max_ungraded_rate: float | None = Field(None, ge=0, le=1)
    min_quality: float | None = Field(None, ge=0, le=1)
    max_regression: float | None = Field(None, ge=0, le=1)
    """The largest drop in quality from the reference run, as a difference and not a proportion."""
    min_win_rate: float | None = Field(None, ge=0, le=1)
    """For the lower end of the interval, in the standings."""
    against: Name | None = None
    """The rival in `min_win_rate`."""
    min_rating: dict[Name, Annotated[float, Field(strict=True)]] | None = Field(None, min_length=1)
    """The lowest mean, by the name of a question about each output."""
    max_flag_rate: float | None = Field(None, ge=0, le=1)
    """Of the times that reviewers were shown the candidate, the share with a serious problem."""
    max_cost_usd: float | None = Field(None, ge=0)
    """For all the candidate's outputs together."""
    max_latency_ms: float | None = Field(None, ge=0)
    """For the median."""
    allow_unfit_judge: StrictBool | None = None
    """Lets scores pass that come from a judge which the report finds not near enough to the people."""

    @field_validator(*NUMBER_RULES, mode="before")
    @classmethod
    def _is_a_number(cls, value: Any) -> Any:
        # A rule that a template left blank must not switch itself off.
        if value is None or isinstance(value, bool):
            raise ValueError("must be a number. To do without this rule, leave it out")
        return value

    @field_validator("min_rating", "by_tag", mode="before", check_fields=False)
    @classmethod
    def _is_not_blank(cls, value: Any) -> Any:
        if value is None:
            raise ValueError("must be an object. To do without this rule, leave it out")
        return value

    @model_validator(mode="after")
    def _has_a_rule(self) -> Self:
        if not self.has_any(RULES):
            names = (name for name in RULES if name in type(self).model_fields)
            raise ValueError(f"the policy has no rule. Give any of {', '.join(names)}")
        return self

    def has_any(self, rules: tuple[str, ...]) -> bool:
        return any(getattr(self, name, None) is not None for name in rules)


class Policy(Limits):
    """Every limit is inclusive, and holds over all cases, scored or not."""

    by_tag: dict[Name, Limits] | None = Field(None, min_length=1, max_length=limits.TAGS)
    """Further limits, on the cases with one tag. Each takes `against` from here, unless it has its own."""

    @model_validator(mode="after")
    def _has_its_rival(self) -> Self:
        if any(one.min_win_rate is not None and not one.against for one in self.parts().values()):
            raise ValueError("min_win_rate needs `against`, the name of the candidate to beat")
        if self.against and all(one.min_win_rate is None for one in self.parts().values()):
            raise ValueError("`against` goes only with min_win_rate")
        return self

    def parts(self) -> dict[str | None, Limits]:
        """By tag, and under `None` the limits on all cases."""
        by_tag: dict[str | None, Limits] = {
            tag: one.model_copy(update={"against": one.against or self.against})
            for tag, one in (self.by_tag or {}).items()
        }
        return {None: self, **by_tag}

    def asks_for(self, rules: tuple[str, ...]) -> bool:
        return any(one.has_any(rules) for one in self.parts().values())
