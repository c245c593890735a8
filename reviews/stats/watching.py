"""Which interval a round's way of ending allows, and how to say so."""

from typing import NamedTuple

from reviews.stats.facts import Ending, RoundFacts
from reviews.stats.results import IntervalKind


class Rule(NamedTuple):
    kind: IntervalKind
    confidence: float
    may_prefer: bool
    note: str


FIXED = Rule("fixed", 0.95, True, "Win rates have 95% intervals for a number of votes that was fixed ahead.")
ADAPTIVE = Rule("anytime", 0.95, True, "Win rates have 95% intervals that hold however often you look.")
OPEN = Rule(
    "anytime",
    0.95,
    False,
    "Win rates have 95% intervals that hold however often you look. At the planned end they give way to "
    "sharper ones, and only then can a preference be named.",
)
# A fixed round's planned test spends the whole 5% risk, so the chance to stop early gets only 1% more.
EARLY = Rule(
    "anytime",
    0.99,
    True,
    "Win rates have 99% intervals that allow for the round being stopped at any moment.",
)

RANKING_NOTE = (
    "The ranking's intervals are not safe to watch: they do not allow for looking early or for stopping on a "
    "lead. Go by the win rates."
)
_ENDINGS: dict[Ending, str] = {
    "complete": "The round closed itself when all its votes were in.",
    "deadline": "The round ended at its deadline.",
    "early": "The round was closed by hand before its planned end.",
    "preferred": "The round closed itself when one candidate was preferred to every other.",
    "equal": "The round closed itself when its leaders were equal within the margin.",
    "budget": "The round closed itself when its budget of votes was spent.",
}


def rule_for(facts: RoundFacts) -> Rule:
    if facts.source == "imported":
        return FIXED
    if facts.adaptive:
        return ADAPTIVE
    if facts.state == "open":
        return OPEN
    return FIXED if facts.ending in ("complete", "deadline") else EARLY


def depth_of(facts: RoundFacts) -> int:
    """How many of a case's votes an anytime interval goes by."""
    return (facts.votes_per_pair or 1) if facts.adaptive else 1


def ending_note(facts: RoundFacts, preferred: str | None) -> str:
    if facts.source == "imported":
        return "The votes were imported, and are taken to be complete."
    if facts.ending is None:
        return f"The round is {facts.state}."
    # An exclusion, or a later methodology, can overturn what a round found when it stopped.
    if facts.ending == "budget" and preferred:
        return "The round closed itself when it had no more votes to ask for."
    note = facts.stop.sentence if facts.stop else _ENDINGS[facts.ending]
    if facts.ending == "preferred" and preferred is None:
        since = "without the excluded reviewers" if facts.excluded else "under today's rules"
        return f"{note} That no longer holds {since}."
    if facts.excluded and facts.ending == "equal":
        return f"{note} That may not hold without the excluded reviewers."
    if facts.adaptive and not facts.stop and facts.ending != "equal" and preferred is None:
        return f"{note} The result is inconclusive."
    return note
