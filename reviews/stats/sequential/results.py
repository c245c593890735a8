"""What the adaptive rule and the planner say."""

from typing import Literal

from core.schema import Result

StopReason = Literal["preferred", "equal", "budget"]
Outlook = Literal["planned_end", "too_early", StopReason]


class Stop(Result):
    """Why an adaptive round has ended."""

    reason: StopReason
    leaders: list[str]
    """The preferred candidate; or a leader, then those equal to it; or nobody, when the budget is spent."""
    sentence: str


class Plan(Result):
    """What a round is likely to need, and what its budget can show."""

    adaptive: bool
    difference: float
    """How far the best candidate's win rate is from a half: 0.1 is 60 votes to 40."""
    power: float
    """The chance that the votes needed do show that difference."""
    votes_needed: int
    minutes_needed: int
    """Of all reviewers together."""
    cases_needed: int
    budget: int
    """The most votes that the round will take."""
    budget_minutes: int
    detectable_difference: float | None
    """The smallest that the budget and the cases show with that chance. `None` if they can show none."""
    enough: bool
    """Whether the budget and the cases suffice for `difference`."""
    more_reviewers_help: bool | None = None
    """Whether they would say more about other reviewers than more cases would. `None` with a shared link."""
    seconds_per_vote: float
    sentence: str


class Remaining(Result):
    """An estimate of what an open round still needs."""

    votes: int
    minutes: int
    at_most_votes: int
    """What is left of the budget."""
    outlook: Outlook
    """How it is likely to end. Only a fixed round has a `planned_end`."""
    sentence: str
