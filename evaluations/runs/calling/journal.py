"""The paid replies of an evaluation or a batch, and its running totals, stored together."""

from django.db.models import Count

from core.db import batches, insert_rows, write
from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import CallBatch, Evaluation
from evaluations.providers.calls import Reply
from evaluations.runs.calling.known_replies import KnownReplies, Question, journal_rows, journal_table
from evaluations.runs.states import TOTALS, ensure_running

FAILURE_CHARACTERS = 400
FAILURES_SHOWN = 8


def commonest_failures(run: Evaluation | CallBatch) -> list[tuple[str, int]]:
    """Why calls failed, each reason with its number of calls."""
    failed = journal_rows(run.id).exclude(failure=None)
    counted = failed.values_list("failure").annotate(n=Count("id")).order_by("-n", "failure")
    return [(str(failure), n) for failure, n in counted[:FAILURES_SHOWN]]


class Journal:
    def __init__(self, run: Evaluation | CallBatch) -> None:
        self.run = run
        team_id = None if run.fresh else run.study.team_id
        self.known = KnownReplies(run.keeps if isinstance(run, Evaluation) else [], team_id, run.id)
        self._unstored: list[tuple[str, str, str | None, str | None, str]] = []
        self._stored_totals: list[object] = []
        # Ctrl-C can cut a write short on either side of its commit.
        self._last_write_in_doubt = False

    def add(self, question: Question, reply: Reply) -> None:
        run = self.run
        if failure := question.failure(reply):
            failure = f"{question.call.label}: {failure}"[:FAILURE_CHARACTERS].replace("\0", "")
        # A reused verdict is not offered again, so that it goes with the study that paid for it.
        shared_as = None if failure or reply.reused else question.shared_as
        text = reply.model_dump_json(exclude_defaults=True)
        self._unstored.append((question.key, run.id, shared_as, failure, text))
        run.calls_done += 1
        run.calls_failed += failure is not None
        run.calls_unpriced += reply.cost_usd is None and reply.error is None

    def pay(self, reply: Reply) -> None:
        if reply.cost_usd is not None:
            self.run.spent_usd = (self.run.spent_usd or 0) + reply.cost_usd

    def store(self) -> None:
        run = self.run
        totals = [getattr(run, name) for name in TOTALS]
        if totals == self._stored_totals:
            return
        with write():
            if self._last_write_in_doubt:
                for keys in batches([row[0] for row in self._unstored], IDS_PER_QUERY):
                    journal_rows(run.id).filter(key__in=keys).delete()
            self._last_write_in_doubt = True
            table, owner = journal_table(run.id)
            insert_rows(table, ["key", owner, "question", "failure", "reply"], self._unstored)
            run.save(update_fields=TOTALS)
        self._unstored, self._stored_totals, self._last_write_in_doubt = [], totals, False

    def ensure_running(self) -> None:
        ensure_running(self.run)
