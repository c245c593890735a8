"""What is known of a taught judge. Every figure is from cases that it was not taught on."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from core.figures import Interval, count, percent
from core.schema import Result
from core.values import Choice
from reviews.stats.facts import Ballot
from reviews.stats.judges.results import Scorer

CHECK_CASES = 30


class Agreement(Result):
    agreement: float | None = None
    agreement_interval: Interval | None = None
    kappa: float | None = None


class Gain(Result):
    """All three are on the same pairs: those with a verdict from both the taught and the untaught model."""

    before: Agreement = Field(default_factory=Agreement)
    after: Agreement = Field(default_factory=Agreement)
    longer: Agreement = Field(default_factory=Agreement)
    """The rule "the longer answer wins"."""
    gain_interval: Interval | None = None
    """Of the agreement after, less that before."""
    over_longer_interval: Interval | None = None
    n_items: int = 0
    n_cases: int = 0
    n_unjudged: int = 0
    """Pairs left out for want of a usable verdict."""

    def finding(self) -> str:
        before, after, longer = (one.agreement for one in (self.before, self.after, self.longer))
        if before is None or after is None or longer is None:
            return "No held-out pair has usable verdicts, so it counts as no better than the untaught model."
        low, high = self.gain_interval or (0, 0)
        verdict = "better than" if low > 0 else "no better, but worse, than" if high < 0 else "no better than"
        sentences = [
            f"The taught judge is {verdict} the untaught model.",
            f"It made the people's choice on {percent(after)} of {count(self.n_items, 'held-out pair')}, "
            f"against {percent(before)} untaught{_likely(': a difference', self.gain_interval)}.",
        ]
        low, high = self.over_longer_interval or (0, 0)
        standing = "beats" if low > 0 else "is behind" if high < 0 else "does not clearly beat"
        sentences.append(f"It {standing} the rule “the longer answer wins”, which gets {percent(longer)}.")
        if self.n_unjudged:
            sentences.append(f"Left out for want of a usable verdict: {count(self.n_unjudged, 'pair')}.")
        return " ".join(sentences)


class HeldOut(Result):
    """A version's verdicts when it was last measured, and what later votes are held against."""

    dataset_version: int
    cases: list[str]
    scores: list[tuple[str, str, float]]
    choices: list[tuple[str, str, str, Choice]]
    first: Agreement
    seen: dict[str, list[int | None] | None]
    """The votes behind `first`."""

    def scorer(self, changed: frozenset[tuple[str, str]]) -> Scorer:
        return Scorer(
            "",
            scores={(case, name): score for case, name, score in self.scores if (case, name) not in changed},
            choices=[
                Ballot(case, a, b, choice)
                for case, a, b, choice in self.choices
                if changed.isdisjoint([(case, a), (case, b)])
            ],
        )


class Since(Agreement):
    """A taught judge against the votes that came after it was first measured."""

    status: Literal["no_new_votes", "unjudged", "too_few", "agrees", "agrees_less"] = "no_new_votes"
    n_votes: int = 0
    n_items: int = 0
    n_cases: int = 0
    n_unjudged: int = 0
    """Newly voted pairs on which it has given no verdict."""
    first_agreement: float | None = None
    change_interval: Interval | None = None
    sampled: bool = True

    def finding(self) -> str:
        if self.status == "no_new_votes":
            return "No vote that can test it has come since it was first measured."
        arrived = (
            f"Since it was first measured, people have cast {count(self.n_votes, 'vote')} that can test it"
        )
        if self.agreement is None or self.first_agreement is None:
            return f"{arrived}, on pairs that it has not judged. Whether it still agrees is not known."
        opening = {
            "agrees": "It still agrees with them as often, so far as they can show",
            "agrees_less": "It no longer agrees as often, so do not rely on it",
        }.get(self.status, "They are too few to say whether it still agrees")
        text = (
            f"{arrived}. {opening}. It made their choice on {percent(self.agreement)} "
            f"of {count(self.n_items, 'pair')}, against "
            f"{percent(self.first_agreement)} at first{_likely(': a change', self.change_interval)}."
        )
        text += f" It has not judged {count(self.n_unjudged, 'other pair')}." if self.n_unjudged else ""
        return text + ("" if self.sampled else " Those cases were chosen, not sampled.")


class TaughtJudgeResult(Result):
    """It holds none of what was taught."""

    name: str
    version: int
    base: str
    taught_here: bool
    measured_at: datetime | None
    gain: Gain | None
    """On the held-out cases of the study that taught it."""
    since: Since
    """On this study's votes."""
    n_cases_to_check: int
    """The size of the round that would test it afresh."""

    @property
    def address(self) -> str:
        return f"{self.name}@{self.version}"


def _likely(what: str, interval: Interval | None) -> str:
    if interval is None:
        return ""
    low, high = (f"{round(100 * end):+d}".replace("-", "−") for end in interval)
    return f"{what} that is likely between {low} and {high} points"
