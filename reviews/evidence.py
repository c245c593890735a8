"""A round's stored answers as ballots, with what the statistics need of their cases and outputs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from itertools import combinations
from sys import intern
from typing import Any, NamedTuple, cast

from django.db import connection

from core.db import batches, load_json
from evaluations.dataset import IDS_PER_QUERY, text_lengths
from evaluations.models import Case, Output
from reviews.check_pairs import passes_check
from reviews.counting import STANDING_VOTE, reviewer_labels
from reviews.models import Round
from reviews.questions import Rating
from reviews.stats.results import LEFT_OUT_LISTED, Ballot, Checks, Deal, LeftOut, LeftOutPair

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


def votes_on_cases(round: Round, case_ids: Collection[str]) -> list[Ballot]:
    """The votes and skips that stand on a few cases, without reading the rest of their round."""
    if not case_ids:
        return []
    if round.source == "imported":
        return imported_ballots(round, case_ids)
    return link_answers(round, case_ids).ballots


def link_answers(round: Round, case_ids: Collection[str] = ()) -> LinkAnswers:
    """The votes and skips that stand, in the order that their pairs were dealt."""
    ballots: list[Ballot] = []
    pending: list[Deal] = []
    ratings: list[Rating] = []
    marks: defaultdict[str, list[bool]] = defaultdict(list)
    cases: dict[str, _Case] = {}
    labels: dict[str, str] = {}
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
            case, tags, lengths = cases[case_id]
            deal = len(ballots) + len(pending)
            if choice is None:
                pending.append(Deal(deal=deal, case=case, a=a, b=b, tags=tags))
                continue
            ballots.append(_make_ballot((
                case, intern(a), intern(b), intern(choice), labels[link_id], reason, flag_a, flag_b,
                seconds, deal, more.get(vote_id, ()), lengths.get(a), lengths.get(b), tags,
            )))  # fmt: skip
            if vote_id in rated:
                ratings += [one._replace(reviewer=labels[link_id]) for one in rated[vote_id]]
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
    for rows in _read(_IMPORTED, round, case_ids, table=table, who=who):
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


def _read(sql: str, round: Round, case_ids: Collection[str], **names: str) -> Iterator[list[tuple[Any, ...]]]:
    among = f"case_id IN ({', '.join(['%s'] * len(case_ids))})" if case_ids else "true"
    with connection.cursor() as cursor:
        cursor.execute(sql.format(among=among, **names), [round.id, *case_ids])
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            yield rows


def failed_pairs(file: Round, ballots: Sequence[Ballot]) -> LeftOut:
    """A file does not say which cases were up for review, so all the study's are taken to have been."""
    failures = _failures(file)
    if not failures:
        return LeftOut()
    voted = {
        (one.case, *sorted((one.a, one.b)))
        for one in ballots
        if one.case in failures and one.choice != "skip"
    }
    left_out = LeftOut()
    only_errored: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for case, failed in sorted(failures.items()):
        for a, b in combinations(sorted(failed), 2):
            if not (failed[a] or failed[b]) or (case, a, b) in voted:
                continue
            left_out.n_failed += 1
            if failed[a] != failed[b]:
                errored, answered = (a, b) if failed[a] else (b, a)
                only_errored[errored][answered] += 1
            if len(left_out.pairs) < LEFT_OUT_LISTED:
                left_out.pairs.append(LeftOutPair(case=case, a=a, b=b, why="failed"))
    left_out.only_errored = {name: dict(counts) for name, counts in only_errored.items()}
    return left_out


def _failures(file: Round) -> dict[str, dict[str, bool]]:
    """For each case with an error, whether each candidate's first pass failed."""
    outputs = Output.objects.at(file.study_id, file.dataset_version)
    # Not one query: PostgreSQL joins them row by row while its statistics lag behind an import.
    with_errors = set(outputs.filter(digest="").values_list("case_id", flat=True))
    rows = outputs.order_by("-pass_number").values_list("case_id", "candidate", "digest")
    failures: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    compared = set(file.candidates)
    for ids in batches(sorted(with_errors), IDS_PER_QUERY):
        for case, candidate, digest in rows.filter(case_id__in=ids):
            if candidate in compared:
                failures[case][candidate] = not digest
    return failures
