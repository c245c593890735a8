"""The replies that need not be paid for: an evaluation's own, those it keeps, and the team's verdicts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Max, QuerySet

from core.db import batches
from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import BATCH_PREFIX, BatchReply, StoredReply
from evaluations.providers.calls import Call, Reply


class Question(NamedTuple):
    key: str
    """The same in any evaluation that asks this again of the same case."""
    call: Call
    failure: Callable[[Reply], str | None]
    """Why a reply is of no use, if it is not."""
    shared_as: str | None = None
    """For a verdict: the same wherever this judge is sent this prompt for this pass."""


class Found(NamedTuple):
    reply: Reply
    own: bool
    """False for one taken over from an earlier evaluation."""


def journal_table(run_id: str) -> tuple[type[StoredReply | BatchReply], str]:
    """With the field that points at the evaluation or the batch."""
    return (BatchReply, "batch") if run_id.startswith(BATCH_PREFIX) else (StoredReply, "evaluation")


def journal_rows(run_id: str) -> QuerySet[Any]:
    table, owner = journal_table(run_id)
    return table._default_manager.filter(**{owner: run_id})


@dataclass(frozen=True)
class KnownReplies:
    keeps: Sequence[str]
    """The evaluations that are carried on, the latest first."""
    team_id: str | None
    """`None` to reuse no verdict."""
    own_id: str = ""

    def may_hold_any(self) -> bool:
        return bool(self.keeps) or any(rows.exclude(question=None).exists() for rows in self._verdicts())

    def find(self, questions: Sequence[Question]) -> dict[str, Found]:
        found: dict[str, Found] = {}
        for some in batches(questions, IDS_PER_QUERY // 2):
            for source in filter(None, [self.own_id, *self.keeps]):
                found.update(self._journalled(source, [one for one in some if one.key not in found]))
            for verdicts in self._verdicts():
                lacking = [one for one in some if one.shared_as and one.key not in found]
                found.update(self._reused(verdicts, lacking))
        return found

    def _journalled(self, source: str, questions: list[Question]) -> Iterator[tuple[str, Found]]:
        by_key, own = {one.key: one for one in questions}, source == self.own_id
        stored = journal_rows(source).filter(key__in=by_key)
        for key, text in stored.values_list("key", "reply"):
            reply = Reply.model_validate_json(text)
            if own or not by_key[key].failure(reply):
                yield key, Found(reply, own)

    def _reused(self, verdicts: QuerySet[Any], questions: list[Question]) -> Iterator[tuple[str, Found]]:
        """The latest verdict. Of cases that have one prompt, each gets its own verdict back."""
        alike = verdicts.filter(question__in={one.shared_as for one in questions})
        if not (latest := dict(alike.values_list("question").annotate(Max("id")))):
            return
        same_case = alike.filter(key__in=[one.key for one in questions])
        own_latest = dict(same_case.values_list("key").annotate(Max("id")))
        ids = [own_latest.get(one.key) or latest.get(one.shared_as) for one in questions]
        texts = dict(
            verdicts.model.objects.filter(id__in=[id for id in ids if id]).values_list("id", "reply")
        )
        for question, id in zip(questions, ids, strict=True):
            if id in texts and not question.failure(reply := Reply.model_validate_json(texts[id])):
                reply.reused, reply.cost_usd = True, 0.0
                yield question.key, Found(reply, own=False)

    def _verdicts(self) -> list[QuerySet[Any]]:
        if not self.team_id:
            return []
        return [
            StoredReply.objects.filter(evaluation__study__team=self.team_id).exclude(evaluation=self.own_id),
            BatchReply.objects.filter(batch__study__team=self.team_id).exclude(batch=self.own_id),
        ]
