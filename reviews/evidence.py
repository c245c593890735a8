"""A round's stored answers as ballots, with what the statistics need of their cases and outputs."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from sys import intern
from typing import Any, NamedTuple, cast

from django.db import connection

from core.db import batches, load_json
from evaluations.copies import Copies, load_copies
from evaluations.dataset import IDS_PER_QUERY, text_lengths
from evaluations.models import Case
from reviews.check_pairs import passes_check
from reviews.counting import STANDING_VOTE, reviewer_labels
from reviews.models import Round
from reviews.stats.rating_results import Rating
from reviews.stats.results import Ballot, Checks, Deal

_ROWS_AT_ONCE = 20_000

# Assignments without an answer too, and all in one statement, so that each is either a ballot or pending.
# Only a first answer is timed.
_TURNS = f"""
    SELECT s.case_id, s.a, s.b, s.link_id, s.pair_number, v.id, v.choice, v.reason, v.flag_a, v.flag_b,
        CASE WHEN v.revision > 0
            THEN (SELECT seconds FROM reviews_vote WHERE assignment_id = s.id AND revision = 0)
            ELSE v.seconds END
    FROM reviews_assignment s LEFT JOIN {STANDING_VOTE}
    WHERE s.round_id = %s AND {{among}} ORDER BY s.id
"""
_FURTHER = """
    SELECT vote_id, question, case_id, candidate, value FROM reviews_furtheranswer
    WHERE round_id = %s AND {among} ORDER BY id
"""
_IMPORTED_ANSWERS = """
    SELECT case_id, question, candidate, value, reviewer FROM reviews_furtheranswer
    WHERE round_id = %s AND {among} ORDER BY id
"""
_IMPORTED = """
    SELECT case_id, a, b, choice, {who}, reason FROM {table} WHERE round_id = %s AND {among} ORDER BY id
"""


class LinkAnswers(NamedTuple):
    ballots: list[Ballot]
    pending: list[Deal]
    checks: dict[str, Checks]
    ratings: list[Rating]


class _Case(NamedTuple):
    id: str
    tags: tuple[str, ...]
    lengths: dict[str, int | None]


# A million rows repeat a few names, so ballots share their strings. This also spares each a Python call.
_make_ballot = cast("Callable[[tuple[object, ...]], Ballot]", partial(tuple.__new__, Ballot))


def evidence_on_cases(round: Round, case_ids: Collection[str]) -> dict[str, object]:
    """A review's `EVIDENCE` on a few cases, without reading the rest of its round."""
    if not case_ids:
        return {}
    if round.source == "imported":
        ratings, more = imported_answers(round, case_ids)
        return {"votes": imported_ballots(round, case_ids), "given_ratings": ratings, "more_votes": more}
    answers = link_answers(round, case_ids)
    return {"votes": answers.ballots, "given_ratings": answers.ratings}


def link_answers(round: Round, case_ids: Collection[str] = ()) -> LinkAnswers:
    """The votes and skips that stand, in the order that their pairs were dealt."""
    ballots: list[Ballot] = []
    pending: list[Deal] = []
    ratings: list[Rating] = []
    marks: defaultdict[str, list[bool]] = defaultdict(list)
    cases: dict[str, _Case] = {}
    labels: dict[str, str] = {}
    original = _copies(round, case_ids).original
    for rows in _read(_TURNS, round, case_ids):
        if not labels:
            # Read after the votes, so that those who have only just joined or answered are among them.
            labels = reviewer_labels(round)
            more, rated = _further_answers(round, case_ids)
        _load_cases(round, cases, rows)
        for case_id, a, b, link_id, number, vote_id, choice, reason, flag_a, flag_b, seconds in rows:
            if number < 0:
                if choice not in (None, "skip"):
                    marks[labels[link_id]].append(passes_check(a, choice))
                continue
            if not b:
                ratings += [one._replace(reviewer=labels[link_id]) for one in rated.get(vote_id, ())]
                continue
            case, tags, lengths = cases[case_id]
            deal = len(ballots) + len(pending)
            if choice is None:
                pending.append(Deal(deal=deal, case=case, a=a, b=b, tags=tags, same_as=original(case, a, b)))
                continue
            ballots.append(_make_ballot((
                case, intern(a), intern(b), intern(choice), labels[link_id], reason, flag_a, flag_b,
                seconds, deal, more.get(vote_id, ()), lengths.get(a), lengths.get(b), tags,
                original(case, a, b),
            )))  # fmt: skip
            if vote_id in rated:
                ratings += [
                    Rating(name, case, who, value, labels[link_id], original(case, who, who))
                    for name, _, who, value, *_ in rated[vote_id]
                ]
    checks = {who: Checks(n_answered=len(got), n_passed=sum(got)) for who, got in marks.items()}
    return LinkAnswers(ballots, pending, checks, ratings)


def _further_answers(
    round: Round, case_ids: Collection[str]
) -> tuple[dict[int, tuple[str, ...]], dict[int, list[Rating]]]:
    """By vote: its choices on the pair, in the order of their questions, and its ratings."""
    more: dict[int, tuple[str, ...]] = {}
    rated: dict[int, list[Rating]] = {}
    added = cache(lambda choices, value: (*choices, load_json(value)))
    for rows in _read(_FURTHER, round, case_ids):
        for vote_id, question, case_id, candidate, value in rows:
            if candidate is None:
                more[vote_id] = added(more.get(vote_id, ()), value)
            else:
                rated.setdefault(vote_id, []).append(Rating(question, case_id, candidate, load_json(value)))
    return more, rated


def imported_ballots(round: Round, case_ids: Collection[str] = (), *, verdicts: bool = False) -> list[Ballot]:
    """A file's votes or, with `verdicts`, its verdicts, whose `reviewer` is the judge."""
    table, who = ("reviews_importedverdict", "judge") if verdicts else ("reviews_importedvote", "reviewer")
    ballots: list[Ballot] = []
    cases: dict[str, _Case] = {}
    original = _copies(round, case_ids).original
    for rows in _read(_IMPORTED, round, case_ids, table=table, who=who):
        _load_cases(round, cases, rows)
        for case_id, a, b, choice, name, reason in rows:
            case, tags, lengths = cases[case_id]
            ballots.append(_make_ballot((
                case, intern(a), intern(b), intern(choice), name and intern(name), reason, False, False,
                None, None, (), lengths.get(a), lengths.get(b), tags, original(case, a, b),
            )))  # fmt: skip
    return ballots


def imported_answers(round: Round, case_ids: Collection[str] = ()) -> tuple[list[Rating], list[list[Ballot]]]:
    """A file's ratings, and its votes on each question after the main one."""
    if not round.n_imported_answers:
        return [], []
    ratings: list[Rating] = []
    more: dict[str, list[Ballot]] = {question: [] for question in round.more_questions}
    original = _copies(round, case_ids).original
    cases: dict[str, _Case] = {}
    for rows in _read(_IMPORTED_ANSWERS, round, case_ids):
        _load_cases(round, cases, [row for row in rows if row[2] is None])
        for case, question, candidate, text, who in rows:
            value, reviewer = load_json(text), who and intern(who)
            if candidate is not None:
                about = intern(question), intern(case), intern(candidate)
                ratings.append(Rating(*about, value, reviewer, original(case, candidate, candidate)))
                continue
            a, b, choice, reason = value
            case, tags, lengths = cases[case]
            more[question].append(_make_ballot((
                case, intern(a), intern(b), intern(choice), reviewer, reason, False, False,
                None, None, (), lengths.get(a), lengths.get(b), tags, original(case, a, b),
            )))  # fmt: skip
    return ratings, list(more.values())


def _copies(round: Round, case_ids: Collection[str]) -> Copies:
    """The votes on a few cases are read only to be shown, which is not worth a pass over the study."""
    return Copies([], {}) if case_ids else load_copies(round.study_id, round.dataset_version)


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


def _read(sql: str, round: Round, case_ids: Collection[str], **names: str) -> Iterator[list[tuple[Any, ...]]]:
    among = f"case_id IN ({', '.join(['%s'] * len(case_ids))})" if case_ids else "true"
    with connection.cursor() as cursor:
        cursor.execute(sql.format(among=among, **names), [round.id, *case_ids])
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            yield rows
