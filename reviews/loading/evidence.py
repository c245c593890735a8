"""A round's stored answers as ballots, with what the statistics need of their cases and outputs."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from sys import intern
from threading import Lock
from typing import Any, NamedTuple

from django.db import connection

from core.db import batches, fetch, load_json
from evaluations.copies import Copies, load_copies
from evaluations.dataset import IDS_PER_QUERY, case_tags, text_lengths
from reviews.check_pairs import passes_check
from reviews.loading.counting import STANDING_VOTE, last_changes, reviewer_labels
from reviews.models import Round
from reviews.stats.facts import Ballot, Checks, Deal, make_ballot
from reviews.stats.rating_results import Rating

ROUNDS_FOLLOWED = 4
_ROWS_AT_ONCE = 20_000

# Assignments without an answer too, and all in one statement, so that each is either a ballot or pending.
# Only a first answer is timed.
_TURNS = f"""
    SELECT s.case_id, s.a, s.b, s.link_id, s.pair_number, s.id,
        v.id, v.choice, v.reason, v.flag_a, v.flag_b,
        CASE WHEN v.revision > 0
            THEN (SELECT seconds FROM reviews_vote WHERE assignment_id = s.id AND revision = 0)
            ELSE v.seconds END
    FROM reviews_assignment s LEFT JOIN {STANDING_VOTE}
    WHERE {{turns}} AND {{among}} ORDER BY s.id
"""
_ALL_TURNS = "s.round_id = %s"
_NEW_TURNS = """s.id IN (
    WITH r AS (SELECT CAST(%s AS text) AS id)
    SELECT id FROM reviews_assignment WHERE round_id = (SELECT id FROM r) AND id > {0:d}
    UNION SELECT assignment_id FROM reviews_vote WHERE round_id = (SELECT id FROM r) AND id > {1:d})"""
_FURTHER = """
    SELECT vote_id, question, case_id, candidate, value FROM reviews_furtheranswer
    WHERE {answers} AND {among} ORDER BY id
"""
_NEW_ANSWERS = "vote_id IN (SELECT id FROM reviews_vote WHERE round_id = %s AND id > {:d})"
_MASKED = """
    SELECT DISTINCT case_id, a, masks_a, b, masks_b, names_left FROM reviews_assignment
    WHERE round_id = %s AND id > %s AND pair_number >= 0
        AND (masks_a > 0 OR masks_b > 0 OR names_left IS NOT NULL)
"""
_IMPORTED_ANSWERS = """
    SELECT case_id, question, candidate, value, reviewer FROM reviews_furtheranswer
    WHERE round_id = %s AND {among} ORDER BY id
"""
_IMPORTED_RATINGS = """
    SELECT case_id, candidate, value, reviewer FROM reviews_furtheranswer
    WHERE round_id = %s AND question = %s AND candidate IS NOT NULL ORDER BY id
"""
_IMPORTED = """
    SELECT case_id, a, b, choice, {who}, reason FROM {table} WHERE round_id = %s AND {among} ORDER BY id
"""


class LinkAnswers(NamedTuple):
    ballots: list[Ballot]
    pending: list[Deal]
    checks: dict[str, Checks]
    ratings: list[Rating]
    masks: list[int]
    """How many each dealt output has, if it has any."""
    names_left: list[str]


# A case's id, its tags, and the length of each candidate's output.
# A million rows repeat a few names, so ballots share these and their other strings.
_Case = tuple[str, tuple[str, ...], dict[str, int | None]]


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
    # What a transaction reads may yet be rolled back, so it is never kept.
    if case_ids or round.state != "open" or connection.in_atomic_block:
        reader = _LinkReader()
        reader.read(round, case_ids)
        return reader.answers()
    lock, kept = _kept_reader(round.id)
    with lock:
        reader = kept.pop() if kept else _LinkReader()
        if not reader.labels.items() <= reviewer_labels(round).items():
            reader = _LinkReader()
        reader.read(round)
        kept.append(reader)
        return reader.answers()


def link_ratings(round: Round, case_ids: Collection[str]) -> list[Rating]:
    """Those of `link_answers`. On a few cases, it spares reading the outputs for their lengths."""
    if not case_ids:
        return link_answers(round).ratings
    reader = _LinkReader({id: (id, (), {}) for id in case_ids})
    reader.read(round, case_ids)
    return reader.answers().ratings


@lru_cache(maxsize=ROUNDS_FOLLOWED)
def _kept_reader(_round_id: str) -> tuple[Lock, list["_LinkReader"]]:
    """A reader is taken out while it reads, so one that fails midway is not used again."""
    return Lock(), []


class _LinkReader:
    """Each reading takes in only the assignments that were dealt or answered since the last."""

    def __init__(self, cases: dict[str, _Case] | None = None) -> None:
        self.labels: dict[str, str] = {}
        self._cases = cases or {}
        self._last_ids: tuple[int, int] | None = None
        # Each is by assignment.
        self._dealt: dict[int, Ballot | Deal] = {}
        self._ratings: dict[int, list[Rating]] = {}
        self._marks: dict[int, tuple[str, bool] | None] = {}
        self._masked: set[tuple[str, str, int]] = set()
        self._names_left: set[str] = set()

    def answers(self) -> LinkAnswers:
        marks: defaultdict[str, list[bool]] = defaultdict(list)
        for who, passed in filter(None, self._marks.values()):
            marks[who].append(passed)
        return LinkAnswers(
            [one for one in self._dealt.values() if isinstance(one, Ballot)],
            [one for one in self._dealt.values() if not isinstance(one, Ballot)],
            {who: Checks(n_answered=len(got), n_passed=sum(got)) for who, got in marks.items()},
            [one for id in sorted(self._ratings) for one in self._ratings[id]],
            [n_masks for _, _, n_masks in self._masked if n_masks],
            sorted(self._names_left),
        )

    def read(self, round: Round, case_ids: Collection[str] = ()) -> None:
        last, dealt, labels = self._last_ids, self._dealt, None
        # Noted before the rows, since one that is read twice does no harm.
        for _, assignment, vote, _ in () if case_ids else last_changes([round]):
            self._last_ids = assignment or 0, vote or 0
        turns = _NEW_TURNS.format(*last) if last else _ALL_TURNS
        copies = _copies(round, case_ids)
        original, copied = copies.original, copies.cases
        for rows in _read(_TURNS, round, case_ids, turns=turns):
            if labels is None:
                # Read after the votes, so that those who have only just joined or answered are among them.
                labels = self.labels = reviewer_labels(round) | self.labels
                more, rated = _further_answers(round, case_ids, after=last[1] if last else 0)
                has_ratings = bool(rated or self._ratings)
            _load_cases(round, self._cases, rows)
            for case_id, a, b, link_id, number, id, vote_id, choice, reason, flag_a, flag_b, seconds in rows:
                who = labels[link_id]
                if number < 0:
                    self._marks[id] = None if choice in (None, "skip") else (who, passes_check(a, choice))
                    continue
                case, tags, lengths = self._cases[case_id]
                if has_ratings and (vote_id in rated or id in self._ratings):
                    self._ratings[id] = [
                        Rating(intern(name), case, intern(own), value, who, original(case, own, own))
                        for name, _, own, value, *_ in rated.get(vote_id, ())
                    ]
                if not b:
                    continue
                deal = dealt[id].deal if last and id in dealt else len(dealt)
                same_as = original(case, a, b) if case in copied else None
                if choice is None:
                    dealt[id] = Deal(deal=deal, case=case, a=a, b=b, tags=tags, same_as=same_as)
                    continue
                dealt[id] = make_ballot((
                    case, intern(a), intern(b), intern(choice), who, reason, flag_a, flag_b,
                    seconds, deal, more.get(vote_id, ()), lengths.get(a), lengths.get(b), tags, same_as,
                ))  # fmt: skip
        if not case_ids:
            self._read_masks(round, after=last[0] if last else 0)

    def _read_masks(self, round: Round, *, after: int) -> None:
        for case_id, a, masks_a, b, masks_b, names in fetch(_MASKED, [round.id, after]):
            self._masked.update([(case_id, a, masks_a), (case_id, b, masks_b)])
            self._names_left.update(() if names is None else names.split("\n"))


def _further_answers(
    round: Round, case_ids: Collection[str], *, after: int
) -> tuple[dict[int, tuple[str, ...]], dict[int, list[Rating]]]:
    """By vote past the id `after`: its choices on the pair, in their questions' order, and its ratings."""
    more: dict[int, tuple[str, ...]] = {}
    rated: dict[int, list[Rating]] = {}
    added = cache(lambda choices, value: (*choices, load_json(value)))
    answers = _NEW_ANSWERS.format(after) if after else "round_id = %s"
    for rows in _read(_FURTHER, round, case_ids, answers=answers):
        for vote_id, question, case_id, candidate, value in rows:
            if candidate is None:
                more[vote_id] = added(more.get(vote_id, ()), value)
            else:
                rated.setdefault(vote_id, []).append(Rating(question, case_id, candidate, load_json(value)))
    return more, rated


def bare_ballots(round: Round, case_ids: Collection[str] = ()) -> list[Ballot]:
    """For counting who voted on what: those of a file have nothing of their cases' text."""
    if round.source == "links":
        return link_answers(round, case_ids).ballots
    parts = _read(_IMPORTED, round, case_ids, table="reviews_importedvote", who="reviewer")
    return [Ballot(*row) for rows in parts for row in rows]


def ratings_on(round: Round, question: str) -> list[Rating]:
    """On one question. Those of a file do not say which cases are copies."""
    if round.source == "links":
        return [one for one in link_answers(round).ratings if one.question == question]
    value_of = cache(load_json)
    return [
        Rating(question, case, candidate, value_of(text), who)
        for case, candidate, text, who in fetch(_IMPORTED_RATINGS, [round.id, question])
    ]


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
            ballots.append(make_ballot((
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
            more[question].append(make_ballot((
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
    for ids in batches(new, IDS_PER_QUERY):
        tags = case_tags(study_id, version, ids) if version else {}
        lengths: dict[str, dict[str, int | None]] = {id: {} for id in ids}
        for id, name, length in text_lengths(study_id, version, ids) if version else ():
            lengths[id][intern(name)] = length
        cases.update({id: (id, tags.get(id, ()), own) for id, own in lengths.items()})


def _read(sql: str, round: Round, case_ids: Collection[str], **names: str) -> Iterator[list[tuple[Any, ...]]]:
    among = f"case_id IN ({', '.join(['%s'] * len(case_ids))})" if case_ids else "true"
    with connection.cursor() as cursor:
        cursor.execute(sql.format(among=among, **names), [round.id, *case_ids])
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            yield rows
