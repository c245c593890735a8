"""How one output fared in the votes on it."""

from collections.abc import Sequence
from typing import Protocol

from core.values import Value

TALLY_COLUMNS = ("wins", "losses", "ties", "both_bad", "flags")

# By the vote's choice. A skip counts only for its flags.
_FOR_A = {"a": "wins", "b": "losses", "tie": "ties", "both_bad": "both_bad"}
_FOR_B = {"a": "losses", "b": "wins", "tie": "ties", "both_bad": "both_bad"}


class Vote(Protocol):
    @property
    def a(self) -> str: ...
    @property
    def b(self) -> str: ...
    @property
    def choice(self) -> str: ...
    @property
    def flag_a(self) -> bool: ...
    @property
    def flag_b(self) -> bool: ...
    @property
    def reviewer(self) -> str | None: ...
    @property
    def reason(self) -> str | None: ...


def tally_votes(candidate: str, votes: Sequence[Vote]) -> dict[str, int]:
    tally = dict.fromkeys(TALLY_COLUMNS, 0)
    for vote in votes:
        outcomes, flagged = (_FOR_A, vote.flag_a) if vote.a == candidate else (_FOR_B, vote.flag_b)
        if outcome := outcomes.get(vote.choice):
            tally[outcome] += 1
        tally["flags"] += flagged
    return tally


def sides_in_words(vote: Vote) -> str:
    """A reason speaks of A and B, which differ from one vote to the next."""
    return f"A was {vote.a}, B was {vote.b}"


def vote_cells(candidate: str, votes: Sequence[Vote]) -> list[Value]:
    """A spreadsheet's tally columns, then the reasons."""
    if not votes:
        return [None] * (len(TALLY_COLUMNS) + 1)
    reasons = [
        f"{': '.join(filter(None, [vote.reviewer, vote.reason]))} ({sides_in_words(vote)})"
        for vote in votes
        if vote.reason
    ]
    return [*tally_votes(candidate, votes).values(), "\n".join(reasons)]
