"""Which votes count. Every count and list of votes, in any app, is made from the queries here.

The latest answer to a pair *stands*; imported votes all do. It *counts* unless it is a skip, its reviewer is
excluded, or the pair is a check pair. A model's verdict is never a vote.
"""

from collections.abc import Sequence, Sized
from functools import lru_cache
from typing import Any, NamedTuple

from core.db import fetch
from reviews.models import ExclusionChange, Round
from reviews.stats.identity import name_key

_IN_FORCE = """x.excluded AND NOT EXISTS (
    SELECT 1 FROM reviews_exclusionchange y
    WHERE y.round_id = x.round_id AND y.reviewer = x.reviewer AND y.id > x.id)"""
_EXCLUDED = f"""EXISTS (
    SELECT 1 FROM reviews_exclusionchange x
    WHERE x.round_id = said.round_id AND x.reviewer = said.who AND {_IN_FORCE})"""

# Joins an assignment `s` to the vote that stands on it.
STANDING_VOTE = """reviews_vote v ON v.assignment_id = s.id AND NOT EXISTS (
    SELECT 1 FROM reviews_vote w WHERE w.assignment_id = v.assignment_id AND w.revision > v.revision)"""

# The votes and skips that stand in some rounds `r`. `who` is what an exclusion knows a reviewer by.
_STANDING = f"""(
    SELECT s.case_id, s.a, s.b, v.choice, v.flag_a, v.flag_b, v.reason, l.name AS reviewer, s.link_id AS who,
        r.id AS round_id, r.dataset_version AS version, r.opened_at, s.id AS number
    FROM reviews_round r
        JOIN reviews_assignment s ON s.round_id = r.id
        JOIN {STANDING_VOTE}
        JOIN reviews_link l ON l.id = s.link_id
    WHERE {{rounds}} AND s.pair_number >= 0
    UNION ALL
    SELECT i.case_id, i.a, i.b, i.choice, false, false, i.reason, i.reviewer, i.reviewer,
        r.id, r.dataset_version, r.opened_at, i.id
    FROM reviews_round r JOIN reviews_importedvote i ON i.round_id = r.id
    WHERE {{rounds}} AND NOT r.staging)"""

# To select from: the votes that count in the parameter `study`, and skips whose flags do.
STUDY_VOTES = f"""(
    SELECT * FROM {_STANDING.format(rounds="r.study_id = %(study)s")} said
    WHERE (choice <> 'skip' OR flag_a OR flag_b) AND b <> '' AND NOT {_EXCLUDED})"""

# To select from: the answers to further questions that came with the votes that count.
# `round_id` and `number` are those of the vote.
STUDY_ANSWERS = f"""(
    SELECT said.case_id, said.round_id, said.number, f.id, f.question, f.candidate, f.value
    FROM {STUDY_VOTES} said
        JOIN reviews_assignment s ON s.id = said.number AND s.round_id = said.round_id
        JOIN {STANDING_VOTE}
        JOIN reviews_furtheranswer f ON f.vote_id = v.id)"""

# To select from: models' choices that came in files.
STUDY_VERDICTS = """(
    SELECT i.case_id, i.a, i.b, i.choice, i.reason, i.judge, r.id AS round_id, r.dataset_version AS version,
        r.opened_at, i.id AS number
    FROM reviews_round r JOIN reviews_importedverdict i ON i.round_id = r.id
    WHERE r.study_id = %(study)s AND NOT r.staging)"""

_TALLIES = f"""
    SELECT round_id, who, n - n_skipped, n_skipped, {_EXCLUDED}, name FROM (
        SELECT round_id, who, min(reviewer) AS name, count(*) AS n,
            count(CASE WHEN choice = 'skip' THEN 1 END) AS n_skipped
        FROM {_STANDING.format(rounds="r.id IN ({ids})")} one GROUP BY round_id, who) said
    ORDER BY who
"""
# These tables only grow, and a round's rows commit in the order of their ids.
_LAST_CHANGES = """
    SELECT r.id, (SELECT max(id) FROM reviews_assignment WHERE round_id = r.id),
        (SELECT max(id) FROM reviews_vote WHERE round_id = r.id),
        (SELECT count(*) FROM reviews_exclusionchange WHERE round_id = r.id)
    FROM reviews_round r WHERE r.id IN ({ids}) ORDER BY r.id
"""
_REVIEWERS = "SELECT id, name FROM reviews_link WHERE round_id = %s AND kind <> 'shared' ORDER BY position"


class Tally(NamedTuple):
    """What stands of one reviewer's answers."""

    n_votes: int = 0
    n_skipped: int = 0
    excluded: bool = False
    name: str | None = None


# By link id, or by name for an imported file, where `None` is nobody known.
Tallies = dict[str | None, Tally]


class VoteCount(NamedTuple):
    n_votes: int
    n_skipped: int
    n_reviewers: int


def count_votes(rounds: Sequence[Round]) -> dict[str, VoteCount]:
    """By round id, in the same few queries however many rounds there are."""
    counts, shared = {}, {round.id for round in rounds if round.shared_link}
    for round_id, tallies in _tallies(rounds).items():
        counted = {who: tally for who, tally in tallies.items() if not tally.excluded}
        names = {tally.name for tally in counted.values() if tally.name is not None and tally.n_votes}
        counts[round_id] = VoteCount(
            n_votes=sum(tally.n_votes for tally in counted.values()),
            n_skipped=sum(tally.n_skipped for tally in counted.values()),
            n_reviewers=len(set(map(name_key, names)) if round_id in shared else names),
        )
    return counts


def reviewer_tallies(round: Round) -> Tallies:
    return _tallies([round])[round.id]


def imported_answer_counts(round: Round) -> dict[str | None, int]:
    """By name: a file's ratings and its votes on further questions."""
    sql = "SELECT reviewer, count(*) FROM reviews_furtheranswer WHERE round_id = %s GROUP BY 1 ORDER BY 1"
    return dict(fetch(sql, [round.id])) if round.n_imported_answers else {}


def _tallies(rounds: Sequence[Round]) -> dict[str, Tallies]:
    """Only a round that has changed is counted again."""
    kept = {row[0]: _kept_tallies(*row) for row in last_changes(rounds)}
    fresh: dict[str, Tallies] = {round_id: {} for round_id, found in kept.items() if not found}
    rows = fetch(_TALLIES.format(ids=_places(fresh)), [*fresh] * 2) if fresh else []
    for round_id, who, n_votes, n_skipped, excluded, name in rows:
        fresh[round_id][who] = Tally(n_votes, n_skipped, bool(excluded), name)
    for round_id, tallies in fresh.items():
        kept[round_id].append(tallies)
    return {round_id: found[0] for round_id, found in kept.items()}


@lru_cache(maxsize=256)
def _kept_tallies(*_as_of: object) -> list[Tallies]:
    """A place for a round's tallies, empty until they are counted."""
    return []


def last_changes(rounds: Sequence[Round]) -> tuple[tuple[Any, ...], ...]:
    """It differs after every deal, answer, exclusion and reinstatement."""
    return tuple(fetch(_LAST_CHANGES.format(ids=_places(rounds)), [round.id for round in rounds]))


def _places(values: Sized) -> str:
    return ", ".join(["%s"] * len(values)) or "NULL"


def standing_exclusions(round_id: str) -> dict[str, ExclusionChange]:
    """By link id, or by name for an imported file."""
    sql = f"SELECT * FROM reviews_exclusionchange x WHERE round_id = %s AND {_IN_FORCE} ORDER BY id"
    return {one.reviewer: one for one in ExclusionChange.objects.raw(sql, [round_id])}


def reviewer_labels(round: Round) -> dict[str, str]:
    """By link id. Links that were joined under one name are one reviewer, unless only some are excluded."""
    links = fetch(_REVIEWERS, [round.id])
    if not round.shared_link:
        return dict(links)
    excluded = standing_exclusions(round.id)
    people: dict[tuple[str, bool], str] = {}
    labels, taken = {}, set()
    for link_id, name in links:
        person = name_key(name), link_id in excluded
        if person not in people:
            label, number = name, 1
            while name_key(label) in taken:
                number += 1
                label = f"{name} ({number})"
            people[person] = label
            taken.add(name_key(label))
        labels[link_id] = people[person]
    return labels
