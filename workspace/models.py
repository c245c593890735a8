from functools import partial

from django.db import models
from django.utils import timezone

from approvals.models import Entry
from core.db import JsonText, new_id
from evaluations.models import Evaluation, Study
from teams.models import Member, Team


class Baseline(Entry):
    """A candidate's scores in one evaluation, which a member accepted as what later ones must live up to."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="baselines", db_index=False)
    evaluation = models.ForeignKey(Evaluation, models.RESTRICT, related_name="+")
    candidate = models.TextField()
    policy = JsonText()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_baseline_per_number")]


class Delivery(models.Model):
    """One notice on its way to one webhook."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    message_id = models.TextField()
    webhook = models.TextField()
    type = models.TextField()
    body = models.TextField()
    state = models.TextField(default="pending")
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    n_tries = models.IntegerField(default=0)
    last_answer = models.TextField(null=True)


class Upload(models.Model):
    """A file that waits in the file storage while a member checks how it was read."""

    id = models.TextField(primary_key=True, default=partial(new_id, "up"))
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    study = models.ForeignKey(
        Study, models.CASCADE, null=True, related_name="+", help_text="None: a new one."
    )
    name = models.TextField()
    other_names = models.JSONField(default=list, help_text="Of the files that were sent with the first.")
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def names(self) -> list[str]:
        return [self.name, *self.other_names]


class SavedSpec(models.Model):
    """A spec without cases, kept under a name to be run on whatever the study holds by then."""

    id = models.TextField(primary_key=True, default=partial(new_id, "sp"))
    study = models.ForeignKey(Study, models.CASCADE, related_name="saved_specs", db_index=False)
    name = models.TextField()
    spec = JsonText()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_spec_per_name")]
