"""All that a reviewer's page may know.

These types are an allow-list: none has a field for a candidate, a case's id, a cost, a score or a
database id, so no template can give one away.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from core.passages import Passage
from core.values import Choice, Value
from reviews.questions import Entries, Question

Status = Literal[
    "join",  # A shared link, which asks for a name.
    "start",  # There is a pair to take, and a button that takes it.
    "pair",
    "waiting",  # Every pair left is with another reviewer, and may yet come back.
    "finished",
    "closed",
    "expired",
    "revoked",
]

# Why an adaptive round closed itself. Whether it found a preference is a result, so reviewers are not told.
ClosedBecause = Literal[
    "answered",  # The votes so far answer the team's question.
    "budget",  # It has all the votes that the team planned to ask for.
]

Outcome = Literal[
    "counted",
    "changed",
    "repeated",  # This form was sent before, and its first answer stands.
    "refused",  # The link takes no more votes. Its status says why.
]


@dataclass(frozen=True)
class Answer:
    """What a reviewer says of a pair. `a` and `b` are the sides as they were shown."""

    choice: Choice
    reason: str = ""
    flag_a: bool = False
    flag_b: bool = False
    further: Entries = field(default_factory=dict)
    """What was entered for `Brief.more_questions`. Any may be left out."""


@dataclass(frozen=True)
class Support:
    """What is shown under an output."""

    sources: tuple[Passage, ...] = ()
    evidence: tuple[tuple[str, str], ...] = ()
    """The name and the text of each that the round shows and the output has."""


@dataclass(frozen=True)
class BlindPair:
    ticket: str
    """Goes back with the form. It ties an answer to this pair, and is good for one answer."""
    position: int
    """1 for the reviewer's first pair."""
    input: Value
    reference: Value
    """`None` unless the case has one and the round shows it."""
    a: Value
    b: Value
    sides_to_rate: str = "ab"
    """Nobody is asked twice about one output."""
    answer: Answer | None = None
    """The vote as it stands, when the pair is shown so that it can be changed."""
    context: tuple[Passage, ...] = ()
    support: tuple[Support, Support] = (Support(), Support())
    """A's and B's."""
    sides_read: str = ""
    """Those whose output the reviewer has met already, in a round that stays on its cases."""


@dataclass(frozen=True)
class OwnVote:
    position: int
    input: Value
    answer: Answer


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    exact: bool
    """When false, `total` is the most there can be: other reviewers may take some."""


@dataclass(frozen=True)
class Brief:
    """What a round asks."""

    question: str
    """Empty when nothing is asked about pairs. Outputs are then shown one at a time, as A."""
    instructions: str
    deadline: datetime
    more_questions: tuple[Question, ...] = ()
    """Asked with `question`."""
    adaptive: bool = False
    """The round closes as soon as it has enough votes, so it may ask for far fewer than the total."""
    seconds_per_pair: float | None = None
    """`None` for a round that was opened without an estimate."""

    @property
    def asks_for_marks(self) -> bool:
        return any(one.type == "marks" for one in self.more_questions)


@dataclass(frozen=True)
class Visit:
    """What a link shows now."""

    status: Status
    brief: Brief
    reviewer: str
    """Empty on a shared link."""
    progress: Progress
    pair: BlindPair | None = None
    changeable: Sequence[int] = range(0)
    """The positions of the votes that can be changed."""
    votes: tuple[OwnVote, ...] = ()
    """Set when the reviewer asks to see their votes."""
    earlier_page: int | None = None
    """The page of votes before these, if there is one."""
    closed_because: ClosedBecause | None = None
    """Set, with the status `closed`, when the round closed itself."""
    has_all_votes: bool = False
    """A reviewer can finish before the round does."""
    team: str = ""
    """Who is asking. Set with the statuses `join` and `start`."""
