"""Votes and verdicts that were collected elsewhere."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import islice

from django.utils import timezone
from pydantic_core import to_json

from core import limits
from core.db import BATCH_ROWS, batches, execute, insert_rows, write
from core.errors import PROBLEMS_SHOWN, BadInput, Problem, TooLarge
from evaluations.dataset import candidate_names
from evaluations.importing import hold_dataset
from evaluations.models import Case, Study
from evaluations.readers.rows import VoteRow
from reviews.models import ImportedVerdict, ImportedVote, Round
from reviews.rounds import log_round_event
from teams.audit import Actor

_FIELDS = ("round", "case_id", "a", "b", "choice", "reason")


def import_votes(*, study: Study, votes: Sequence[VoteRow], name: str, actor: Actor) -> Round | None:
    """Store a file's rows as one closed round. `None` if the study has had these very rows before.

    Rows go in through short transactions, so that reviewers never wait long, and one more makes them
    count.
    """
    if not votes:
        raise BadInput(Problem("has no votes", file=name))
    digest = _digest(votes)
    with hold_dataset(study):
        study.refresh_from_db(fields=["dataset_version"])
        for leftover in Round.objects.filter(study=study, staging=True):
            _discard(leftover)
        if Round.objects.filter(study=study, digest=digest).exists():
            return None
        cases = set(Case.objects.at(study.id, study.dataset_version).values_list("case_id", flat=True))
        check_votes(votes, name, cases, set(candidate_names(study.id, study.dataset_version)))
        n_verdicts = sum(vote.judge is not None for vote in votes)
        round = Round(
            study=study,
            source="imported",
            dataset_version=study.dataset_version,
            name=name,
            digest=digest,
            staging=True,
            n_imported_votes=len(votes) - n_verdicts,
            n_imported_verdicts=n_verdicts,
            candidates=sorted(_candidates([vote for vote in votes if vote.judge is None])),
        )
        _store(round, votes, actor)
    return round


def holds_votes(study: Study, votes: Sequence[VoteRow]) -> bool:
    """Whether the study has had these very rows before."""
    return Round.objects.filter(study_id=study.id, digest=_digest(votes), staging=False).exists()


def withdraw_votes(round: Round, actor: Actor) -> None:
    """Delete an imported file's rows. They stop counting in one step."""
    with write():
        Round.objects.filter(id=round.id).update(staging=True)
        log_round_event(round, actor, "votes.withdrawn")
    _discard(round)


def check_votes(votes: Sequence[VoteRow], name: str, cases: set[str], candidates: set[str]) -> None:
    """Refuse votes on cases or candidates that the study lacks, unless it has none at all."""
    if problems := list(islice(_problems(votes, name, cases, candidates), PROBLEMS_SHOWN + 1)):
        raise BadInput(problems)
    if not candidates and (count := len(_candidates(votes))) > limits.CANDIDATES:
        raise TooLarge(
            Problem(f"names {count:,} candidates, and the limit is {limits.CANDIDATES}", file=name)
        )


def _candidates(votes: Sequence[VoteRow]) -> set[str]:
    return {vote.a for vote in votes} | {vote.b for vote in votes}


def _problems(
    votes: Sequence[VoteRow], name: str, cases: set[str], candidates: set[str]
) -> Iterator[Problem]:
    for number, vote in enumerate(votes if cases or candidates else (), 1):
        if cases and vote.case not in cases:
            yield Problem(f"the study has no case {vote.case!r}", name, vote.row or number, "case")
        for column, candidate in (("a", vote.a), ("b", vote.b)) if candidates else ():
            if candidate not in candidates:
                yield Problem(f"the study has no candidate {candidate!r}", name, vote.row or number, column)


def _digest(votes: Sequence[VoteRow]) -> str:
    """Of what the rows say: not of the file's name, its format or its rows' numbers."""
    digest = hashlib.sha256()
    for batch in batches(votes):
        digest.update(to_json([vote[:-1] for vote in batch]))
    return digest.hexdigest()


def _store(round: Round, votes: Sequence[VoteRow], actor: Actor) -> None:
    id = round.id
    with write():
        round.save(force_insert=True)
    people = ((id, v.case, v.a, v.b, v.choice, v.reason, v.reviewer) for v in votes if v.judge is None)
    judges = ((id, v.case, v.a, v.b, v.choice, v.reason, v.judge) for v in votes if v.judge is not None)
    insert_rows(ImportedVote, (*_FIELDS, "reviewer"), people)
    insert_rows(ImportedVerdict, (*_FIELDS, "judge"), judges)
    with write():
        round.staging, round.closed_at = False, timezone.now()
        round.save(update_fields=["staging", "closed_at"])
        log_round_event(
            round,
            actor,
            "votes.imported",
            n_votes=round.n_imported_votes,
            n_verdicts=round.n_imported_verdicts,
        )


def _discard(round: Round) -> None:
    """Remove what an interrupted import left behind."""
    for table in (ImportedVote._meta.db_table, ImportedVerdict._meta.db_table):
        sql = f"DELETE FROM {table} WHERE id IN (SELECT id FROM {table} WHERE round_id = %s LIMIT %s)"
        n_deleted = BATCH_ROWS
        while n_deleted == BATCH_ROWS:
            with write():
                n_deleted = execute(sql, [round.id, BATCH_ROWS])
    with write():
        round.delete()
