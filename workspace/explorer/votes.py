"""The votes and imported verdicts on a study's cases, and whether they were on the text being shown."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from sys import intern
from typing import Any, NamedTuple

from django.db import connection

from core.db import load_json
from evaluations.dataset import IDS_PER_QUERY
from evaluations.versioning.comparing import same_text, with_other_text
from reviews.loading.counting import STUDY_ANSWERS, STUDY_VERDICTS, STUDY_VOTES
from reviews.models import Round

_SAME_TEXT = same_text("vote")

# For other queries to select from. It takes the parameters `study` and `version`.
VOTES_ON_SHOWN_TEXT = f"(SELECT * FROM {STUDY_VOTES} vote WHERE {_SAME_TEXT})"

_VOTES = f"""
    SELECT case_id, a, b, choice, flag_a, flag_b, reason, reviewer, round_id, version, {_SAME_TEXT}, number
    FROM {STUDY_VOTES} vote WHERE {{among}} ORDER BY opened_at, number
"""
_ANSWERS = f"""
    SELECT round_id, number, question, value
    FROM {STUDY_ANSWERS} answer WHERE candidate IS NULL AND {{among}} ORDER BY id
"""
_VERDICTS = f"""
    SELECT case_id, judge, a, b, choice, reason, round_id, version, {_SAME_TEXT}
    FROM {STUDY_VERDICTS} vote WHERE {{among}} ORDER BY opened_at, number
"""
_NEITHER = {"tie": "equal", "both_bad": "both bad", "skip": "skipped"}


class Answer(NamedTuple):
    """To a further question about the pair."""

    question: str
    choice: str


@dataclass(slots=True)
class _FileChoice:
    a: str
    """The one that was shown first."""
    b: str
    choice: str
    reason: str | None
    round_id: str
    dataset_version: int
    same_text: bool

    @property
    def outcome(self) -> str:
        return _in_words(self.choice, self.a, self.b)


@dataclass(slots=True)
class FileVerdict(_FileChoice):
    judge: str


@dataclass(slots=True)
class FurtherVote(_FileChoice):
    question: str
    reviewer: str | None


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
    answers: tuple[Answer, ...] = ()

    def answers_in_words(self) -> list[tuple[Answer, str]]:
        return [(one, _in_words(one.choice, self.a, self.b)) for one in self.answers]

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
    params = {"study": study_id, "version": version, **named}
    answers = _answers(study_id, among, params)
    rows = select(_VOTES.format(among=among), params)
    for case, a, b, choice, flag_a, flag_b, reason, who, round_id, seen, same, number in rows:
        if case in wanted:
            # A million rows repeat a few names, which they share. SQLite gives its truth values as numbers.
            said = intern(case), intern(a), intern(b), intern(choice), bool(flag_a), bool(flag_b), reason
            source = who and intern(who), intern(round_id), seen, bool(same)
            found[case].append(StandingVote(*said, *source, answers.get((round_id, number), ())))
    return found


def imported_verdicts(study_id: str, version: int, case_ids: Sequence[str]) -> dict[str, list[FileVerdict]]:
    """As `standing_votes`."""
    among, named = among_cases(case_ids)
    wanted, found = set(case_ids), defaultdict(list)
    rows = select(_VERDICTS.format(among=among), {"study": study_id, "version": version, **named})
    for case, judge, a, b, choice, reason, round_id, seen, same in rows if case_ids else ():
        if case in wanted:
            said = intern(a), intern(b), intern(choice), reason
            found[case].append(FileVerdict(*said, intern(round_id), seen, bool(same), intern(judge)))
    return found


def _answers(study_id: str, among: str, params: dict[str, Any]) -> dict[tuple[str, int], tuple[Answer, ...]]:
    """By their vote's round and number."""
    asking = Round.objects.filter(study_id=study_id).exclude(further_questions=[]).only("further_questions")
    texts = {(round.id, one.name): one.text for round in asking for one in round.questions()}
    found: dict[tuple[str, int], tuple[Answer, ...]] = {}
    for round_id, number, name, value in select(_ANSWERS.format(among=among), params) if texts else ():
        answer = Answer(texts.get((round_id, name), name), load_json(value))
        found[round_id, number] = (*found.get((round_id, number), ()), answer)
    return found


def _in_words(choice: str, a: str, b: str) -> str:
    return {"a": f"{a} over {b}", "b": f"{b} over {a}"}.get(choice) or f"{a} and {b} {_NEITHER[choice]}"


def among_cases(case_ids: Collection[str]) -> tuple[str, dict[str, str]]:
    """A condition that spares a query the other cases, with its parameters. Of many, it lets all through."""
    if not 0 < len(case_ids) <= IDS_PER_QUERY:
        return "true", {}
    named = {f"case{number}": id for number, id in enumerate(case_ids)}
    return f"case_id IN ({', '.join(f'%({name})s' for name in named)})", named


def select(sql: str, params: dict[str, Any]) -> Iterator[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(with_other_text(sql, params), params)
        while rows := cursor.fetchmany(20_000):
            yield from rows
