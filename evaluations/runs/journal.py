"""An evaluation's paid replies and its running totals, stored together."""

from django.db.models import Count

from core.db import batches, insert_rows, write
from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import Evaluation, StoredReply
from evaluations.providers.calls import Reply
from evaluations.runs.known_replies import KnownReplies, Question
from evaluations.runs.states import TOTALS, ensure_running

FAILURE_CHARACTERS = 400
FAILURES_SHOWN = 8
_FIELDS = ["key", "evaluation", "question", "failure", "reply"]


def commonest_failures(evaluation: Evaluation) -> list[tuple[str, int]]:
    """Why calls failed, each reason with its number of calls."""
    failed = StoredReply.objects.filter(evaluation=evaluation).exclude(failure=None)
    counted = failed.values_list("failure").annotate(n=Count("id")).order_by("-n", "failure")
    return [(str(failure), n) for failure, n in counted[:FAILURES_SHOWN]]


class Journal:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        team_id = None if evaluation.fresh else evaluation.study.team_id
        self.known = KnownReplies(evaluation.keeps, team_id, evaluation.id)
        self._unstored: list[tuple[str, str, str | None, str | None, str]] = []
        self._stored_totals: list[object] = []
        # Ctrl-C can cut a write short on either side of its commit.
        self._last_write_in_doubt = False

    def add(self, question: Question, reply: Reply) -> None:
        evaluation = self.evaluation
        if failure := question.failure(reply):
            failure = f"{question.call.label}: {failure}"[:FAILURE_CHARACTERS].replace("\0", "")
        # A reused verdict is not offered again, so that it goes with the study that paid for it.
        shared_as = None if failure or reply.reused else question.shared_as
        text = reply.model_dump_json(exclude_defaults=True)
        self._unstored.append((question.key, evaluation.id, shared_as, failure, text))
        evaluation.calls_done += 1
        evaluation.calls_failed += failure is not None
        evaluation.calls_unpriced += reply.cost_usd is None and reply.error is None

    def pay(self, reply: Reply) -> None:
        if reply.cost_usd is not None:
            self.evaluation.spent_usd = (self.evaluation.spent_usd or 0) + reply.cost_usd

    def store(self) -> None:
        evaluation = self.evaluation
        totals = [getattr(evaluation, name) for name in TOTALS]
        if totals == self._stored_totals:
            return
        with write():
            if self._last_write_in_doubt:
                for keys in batches([row[0] for row in self._unstored], IDS_PER_QUERY):
                    StoredReply.objects.filter(evaluation=evaluation, key__in=keys).delete()
            self._last_write_in_doubt = True
            insert_rows(StoredReply, _FIELDS, self._unstored)
            evaluation.save(update_fields=TOTALS)
        self._unstored, self._stored_totals, self._last_write_in_doubt = [], totals, False

    def ensure_running(self) -> None:
        ensure_running(self.evaluation)
