from functools import partial

from django.db import models
from django.utils import timezone

from core.db import JsonText, new_id
from core.models import AppendOnly
from evaluations.models import Evaluation, Study
from teams.models import Team


class Entry(AppendOnly):
    """A member's line in a history whose highest number stands. Their name is copied, as they may leave."""

    number = models.IntegerField()
    member_id = models.TextField()
    by = models.TextField()
    at = models.DateTimeField(default=timezone.now)
    reason = models.TextField()

    class Meta:
        abstract = True


class Decision(Entry):
    id = models.TextField(primary_key=True, default=partial(new_id, "dc"))
    study = models.ForeignKey(Study, models.CASCADE, related_name="decisions", db_index=False)
    outcome = models.TextField(help_text="`winner`, `none` or `inconclusive`.")
    winner = models.TextField(null=True)
    evaluation = models.ForeignKey(Evaluation, models.RESTRICT, null=True, related_name="+")
    dataset_version = models.IntegerField()
    evidence_digest = models.TextField()
    evidence = JsonText(help_text="What its author was shown. This app never reads inside it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_decision_per_number")]


class Revision(Entry):
    """A slot's standard from `at` on. It names its study and decision by plain text, and so outlives them."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="revisions", db_index=False)
    slot = models.TextField()
    restores = models.IntegerField(null=True, help_text="The revision that a rollback goes back to.")
    study_id = models.TextField()
    study_name = models.TextField()
    decision_id = models.TextField()
    candidate = models.TextField()
    recipe = JsonText()
    withdrawn = models.BooleanField(default=False, help_text="From here on the slot has no standard.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["team", "slot", "number"], name="one_revision_per_number")
        ]
