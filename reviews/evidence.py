"""A round's stored answers as ballots, with what the statistics need of their cases and outputs."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from sys import intern
from typing import Any, NamedTuple, cast

from django.db import connection

from core.db import batches
from evaluations.dataset import IDS_PER_QUERY, text_lengths
from evaluations.models import Case
from reviews.check_pairs import passes_check
from reviews.models import Round
from reviews.reviewers import reviewer_labels
from reviews.stats.results import Ballot, Checks, Deal

_ROWS_AT_ONCE = 20_000

# Assignments without an answer too, and all in one statement, so that each is either a ballot or pending.
_TURNS = """
    SELECT s.case_id, s.a, s.b, s.link_id, s.id, s.pair_number, v.seconds,
        v.choice, v.reason, v.flag_a, v.flag_b, v.more_choices
    FROM reviews_assignment s LEFT JOIN reviews_vote v ON v.assignment_id = s.id
    WHERE s.round_id = %s ORDER BY s.id, v.revision
"""
_IMPORTED = "SELECT case_id, a, b, choice, {who}, reason FROM {table} WHERE round_id = %s ORDER BY id"


class LinkAnswers(NamedTuple):
    ballots: list[Ballot]
    pending: list[Deal]
    checks: dict[str, Checks]


class _Case(NamedTuple):
    id: str
    tags: tuple[str, ...]
    lengths: dict[str, int | None]


# A million rows repeat a few names, so ballots share their strings. This also spares each a Python call.
_make_ballot = cast("Callable[[tuple[object, ...]], Ballot]", partial(tuple.__new__, Ballot))


def link_answers(round: Round) -> LinkAnswers:
    """The votes and skips that stand, in the order that their pairs were dealt."""
    ballots: list[Ballot] = []
    pending: list[Deal] = []
    checked: defaultdict[str, dict[int, bool | None]] = defaultdict(dict)
    cases: dict[str, _Case] = {}
    split, last_id = cache(lambda text: tuple(text.split())), None
    labels: dict[str, str] = {}
    for rows in _read(_TURNS, round):
        # Read after the votes, so that someone who has only just joined is among them.
        labels = labels or reviewer_labels(round)
        _load_cases(round, cases, rows)
        for case_id, a, b, link_id, id, number, seconds, choice, reason, flag_a, flag_b, more in rows:
            if number < 0:
                if choice is not None:
                    checked[labels[link_id]][id] = None if choice == "skip" else passes_check(a, choice)
                continue
            if id == last_id:
                seconds = ballots.pop().seconds  # A change, which is not timed.
            case, tags, lengths = cases[case_id]
            deal, last_id = len(ballots) + len(pending), id
            if choice is None:
                pending.append(Deal(deal=deal, case=case, a=a, b=b, tags=tags))
                continue
            ballots.append(_make_ballot((
                case, intern(a), intern(b), intern(choice), labels[link_id], reason, flag_a, flag_b,
                seconds, deal, split(more), lengths.get(a), lengths.get(b), tags,
            )))  # fmt: skip
    marks = {who: [one for one in passed.values() if one is not None] for who, passed in checked.items()}
    checks = {who: Checks(n_answered=len(got), n_passed=sum(got)) for who, got in marks.items() if got}
    return LinkAnswers(ballots, pending, checks)


def imported_ballots(round: Round, *, verdicts: bool = False) -> list[Ballot]:
    """A file's votes or, with `verdicts`, its verdicts, whose `reviewer` is the judge."""
    table, who = ("reviews_importedverdict", "judge") if verdicts else ("reviews_importedvote", "reviewer")
    ballots: list[Ballot] = []
    cases: dict[str, _Case] = {}
    for rows in _read(_IMPORTED.format(table=table, who=who), round):
        _load_cases(round, cases, rows)
        for case_id, a, b, choice, name, reason in rows:
            case, tags, lengths = cases[case_id]
            ballots.append(_make_ballot((
                case, intern(a), intern(b), intern(choice), name and intern(name), reason, False, False,
                None, None, (), lengths.get(a), lengths.get(b), tags,
            )))  # fmt: skip
    return ballots


def _load_cases(round: Round, cases: dict[str, _Case], rows: list[tuple[Any, ...]]) -> None:
    """Add the tags and the outputs' lengths of each case that these rows are the first to name."""
    study_id, version = round.study_id, round.dataset_version
    new = sorted({row[0] for row in rows}.difference(cases))
    cases.update({id: _Case(id, (), {}) for id in new})
    tagged = Case.objects.at(study_id, version).exclude(tags=[]).values_list("case_id", "tags")
    for ids in batches(new, IDS_PER_QUERY) if version else ():
        for id, tags in tagged.filter(case_id__in=ids):
            cases[id] = cases[id]._replace(tags=tuple(map(intern, tags)))
        for id, name, length in text_lengths(study_id, version, ids):
            cases[id].lengths[intern(name)] = length


def _read(sql: str, round: Round) -> Iterator[list[tuple[Any, ...]]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, [round.id])
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            yield rows
