"""The votes that count on a study's cases, and whether they were on the text being shown."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from sys import intern
from typing import Any, NamedTuple

from django.db import connection

from evaluations.dataset import IDS_PER_QUERY, same_text
from reviews.counting import STUDY_VOTES

_SAME_TEXT = same_text("vote")

# For other queries to select from. It takes the parameters `study` and `version`.
VOTES_ON_SHOWN_TEXT = f"(SELECT * FROM {STUDY_VOTES} vote WHERE {_SAME_TEXT})"

_VOTES = f"""
    SELECT case_id, a, b, choice, flag_a, flag_b, reason, reviewer, round_id, version, {_SAME_TEXT}
    FROM {STUDY_VOTES} vote WHERE {{among}} ORDER BY opened_at, number
"""


class StandingVote(NamedTuple):
    case_id: str
    a: str
    b: str
    choice: str
    flag_a: bool
    flag_b: bool
    reason: str | None
    reviewer: str | None
    round_id: str
    dataset_version: int
    same_text: bool
    """Whether the voter saw the input and outputs of the version being shown."""

    @property
    def winner(self) -> str | None:
        return {"a": self.a, "b": self.b}.get(self.choice)

    @property
    def loser(self) -> str | None:
        return {"a": self.b, "b": self.a}.get(self.choice)

    @property
    def flagged(self) -> list[str]:
        return [name for name, flag in ((self.a, self.flag_a), (self.b, self.flag_b)) if flag]


def standing_votes(study_id: str, version: int, case_ids: Sequence[str]) -> dict[str, list[StandingVote]]:
    """By case, oldest first, in one query however many cases there are."""
    if not case_ids:
        return {}
    among, named = among_cases(case_ids)
    wanted, found = set(case_ids), defaultdict(list)
    rows = select(_VOTES.format(among=among), {"study": study_id, "version": version, **named})
    for case, a, b, choice, flag_a, flag_b, reason, who, round_id, seen, same in rows:
        if case in wanted:
            # A million rows repeat a few names, which they share. SQLite gives its truth values as numbers.
            said = intern(case), intern(a), intern(b), intern(choice), bool(flag_a), bool(flag_b), reason
            found[case].append(StandingVote(*said, who and intern(who), intern(round_id), seen, bool(same)))
    return found


def among_cases(case_ids: Collection[str]) -> tuple[str, dict[str, str]]:
    """A condition that spares a query the other cases, with its parameters. Of many, it lets all through."""
    if not 0 < len(case_ids) <= IDS_PER_QUERY:
        return "true", {}
    named = {f"case{number}": id for number, id in enumerate(case_ids)}
    return f"case_id IN ({', '.join(f'%({name})s' for name in named)})", named


def select(sql: str, params: dict[str, Any]) -> Iterator[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        while rows := cursor.fetchmany(20_000):
            yield from rows
