"""Votes, ratings and verdicts that were collected elsewhere."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from django.db.models import Model
from django.utils import timezone
from pydantic_core import to_json

from core import limits
from core.db import BATCH_ROWS, batches, dump_json, execute, insert_rows, write
from core.errors import PROBLEMS_SHOWN, BadInput, Problem, TooLarge
from evaluations.dataset import candidate_names
from evaluations.models import Case, Study
from evaluations.readers.rows import Batch, QuestionRow, RatingRow, VoteRow
from evaluations.versioning.staging import hold_dataset
from reviews.models import FurtherAnswer, ImportedVerdict, ImportedVote, Round
from reviews.rounds import log_round_event
from reviews.stats.facts import DEFAULT_QUESTION
from reviews.stats.rating_results import RatedQuestion
from teams.audit import Actor

_FIELDS = ("round", "case_id", "a", "b", "choice", "reason")
_ANSWER_FIELDS = ("round", "reviewer", "question", "case_id", "candidate", "value")


def import_votes(
    *,
    study: Study,
    votes: Sequence[VoteRow],
    name: str,
    actor: Actor,
    ratings: Sequence[RatingRow] = (),
    questions: Sequence[QuestionRow] = (),
) -> Round | None:
    """Store a file's rows as one closed round. `None` if the study has had these very rows before.

    Rows go in through short transactions, so that reviewers never wait long, and one more makes them
    count.
    """
    if not votes and not ratings:
        raise BadInput(Problem("has no votes", file=name))
    batch = Batch(name, votes=list(votes), ratings=list(ratings), questions=list(questions))
    digest = _digest(batch)
    with hold_dataset(study):
        study.refresh_from_db(fields=["dataset_version"])
        for leftover in Round.objects.filter(study=study, staging=True):
            _discard(leftover)
        if Round.objects.filter(study=study, digest=digest).exists():
            return None
        cases = set(Case.objects.at(study.id, study.dataset_version).values_list("case_id", flat=True))
        check_votes(batch, cases, set(candidate_names(study.id, study.dataset_version)))
        people = [vote for vote in votes if vote.judge is None]
        main, *further = _questions(people) or [""]
        n_further = sum((vote.question or DEFAULT_QUESTION) in further for vote in people)
        round = Round(
            study=study,
            source="imported",
            dataset_version=study.dataset_version,
            name=name,
            digest=digest,
            staging=True,
            n_imported_votes=len(people) - n_further,
            n_imported_verdicts=len(votes) - len(people),
            n_imported_answers=n_further + len(ratings),
            candidates=sorted(_candidates(people, ratings)),
            question=main,
            further_questions=further,
            imported_questions=[
                RatedQuestion(question=one.name, **one._asdict()).model_dump(mode="json") for one in questions
            ],
        )
        _store(round, batch, actor)
    return round


def holds_votes(study: Study, batch: Batch) -> bool:
    """Whether the study has had these very rows before."""
    return Round.objects.filter(study_id=study.id, digest=_digest(batch), staging=False).exists()


def refuse_own_export(study: Study, batch: Batch) -> None:
    """Answers that came from the study would count twice in it."""
    rounds = Round.objects.filter(study_id=study.id, staging=False).values_list("id", flat=True)
    own = set(rounds) if batch.exported_from else set()
    cause = "was exported from this study's round {}, whose answers count already. Remove that round's rows"
    found = [(id.strip(), place) for id, place in batch.exported_from.items() if id.strip() in own]
    if found:
        raise BadInput([Problem(cause.format(id), *place) for id, place in found])


def withdraw_votes(round: Round, actor: Actor) -> None:
    """Delete an imported file's rows. They stop counting in one step."""
    with write():
        Round.objects.filter(id=round.id).update(staging=True)
        log_round_event(round, actor, "votes.withdrawn")
    _discard(round)


def check_votes(batch: Batch, cases: set[str], candidates: set[str]) -> None:
    """Refuse votes or ratings on cases or candidates that the study lacks, unless it has none at all."""
    if problems := list(islice(_problems(batch, cases, candidates), PROBLEMS_SHOWN + 1)):
        raise BadInput(problems)
    if not candidates and (count := len(_candidates(batch.votes, batch.ratings))) > limits.CANDIDATES:
        cause = f"names {count:,} candidates, and the limit is {limits.CANDIDATES}"
        raise TooLarge(Problem(cause, file=batch.name))
    if len(_questions(batch.votes)) > limits.QUESTIONS:
        raise TooLarge(Problem(f"has more than the limit of {limits.QUESTIONS} questions", file=batch.name))


def _candidates(votes: Sequence[VoteRow], ratings: Sequence[RatingRow]) -> set[str]:
    return {vote.a for vote in votes} | {vote.b for vote in votes} | {one.candidate for one in ratings}


def _questions(votes: Sequence[VoteRow]) -> list[str]:
    """In the order met. Beside a file that names its question, one that does not asked the default one."""
    met = dict.fromkeys(vote.question for vote in votes)
    return [] if not any(met) else list(dict.fromkeys(question or DEFAULT_QUESTION for question in met))


def _problems(batch: Batch, cases: set[str], candidates: set[str]) -> Iterator[Problem]:
    kinds: list[tuple[Sequence[VoteRow | RatingRow], tuple[str, ...]]]
    kinds = [(batch.votes, ("a", "b")), (batch.ratings, ("candidate",))]
    for rows, columns in kinds if cases or candidates else ():
        for number, row in enumerate(rows, 1):
            if cases and row.case not in cases:
                yield Problem(f"the study has no case {row.case!r}", batch.name, row.row or number, "case")
            for column in columns if candidates else ():
                if (name := getattr(row, column)) not in candidates:
                    yield Problem(
                        f"the study has no candidate {name!r}", batch.name, row.row or number, column
                    )


def _digest(batch: Batch) -> str:
    """Of what the rows say: not of the file's name, its format or its rows' numbers."""
    digest = hashlib.sha256()
    for votes in batches(batch.votes):
        digest.update(to_json([(*vote[:7], vote.question) if vote.question else vote[:7] for vote in votes]))
    for ratings in batches(batch.ratings):
        digest.update(to_json([one[:-1] for one in ratings]))
    # The same numbers on another scale say something else.
    digest.update(to_json(batch.questions) if batch.questions else b"")
    return digest.hexdigest()


def _rows(
    round: Round, batch: Batch
) -> Iterator[tuple[type[Model], Sequence[str], Iterable[Sequence[object]]]]:
    id, further = round.id, set(round.further_questions)
    people = [vote for vote in batch.votes if vote.judge is None]
    main = (v for v in people if not further or (v.question or DEFAULT_QUESTION) not in further)
    yield ImportedVote, (*_FIELDS, "reviewer"), ((id, *v[:4], v.reason, v.reviewer) for v in main)
    more = (
        (id, v.reviewer, question, v.case, None, dump_json([v.a, v.b, v.choice, v.reason]))
        for v in (people if further else ())
        if (question := v.question or DEFAULT_QUESTION) in further
    )
    rated = ((id, r.reviewer, r.question, r.case, r.candidate, dump_json(r.value)) for r in batch.ratings)
    yield FurtherAnswer, _ANSWER_FIELDS, chain(more, rated)
    verdicts = [vote for vote in batch.votes if vote.judge is not None]
    # A model's verdicts on another question are another judge's, and are never pooled with these.
    others = _questions(verdicts)[1:]
    judges = (f"{v.judge} ({v.question})" if v.question in others else v.judge for v in verdicts)
    named = zip(verdicts, judges, strict=True)
    yield ImportedVerdict, (*_FIELDS, "judge"), ((id, *v[:4], v.reason, judge) for v, judge in named)


def _store(round: Round, batch: Batch, actor: Actor) -> None:
    with write():
        round.save(force_insert=True)
    for model, fields, rows in _rows(round, batch):
        insert_rows(model, fields, rows)
    with write():
        round.staging, round.closed_at = False, timezone.now()
        round.save(update_fields=["staging", "closed_at"])
        log_round_event(
            round,
            actor,
            "votes.imported",
            n_votes=round.n_imported_votes,
            n_verdicts=round.n_imported_verdicts,
            n_further_answers=round.n_imported_answers,
        )


def _discard(round: Round) -> None:
    """Remove what an interrupted import left behind."""
    for table in (model._meta.db_table for model in (ImportedVote, ImportedVerdict, FurtherAnswer)):
        sql = f"DELETE FROM {table} WHERE id IN (SELECT id FROM {table} WHERE round_id = %s LIMIT %s)"
        n_deleted = BATCH_ROWS
        while n_deleted == BATCH_ROWS:
            with write():
                n_deleted = execute(sql, [round.id, BATCH_ROWS])
    with write():
        round.delete()
