from functools import partial

from django.db import models
from django.utils import timezone

from core.db import new_id
from core.models import AppendOnly
from evaluations.models import Evaluation, Study


class StoredFigures(models.Model):
    """They may quote reviewers and judges, so they go with their study or evaluation."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="+", null=True)
    name = models.TextField()
    key = models.TextField(help_text="A digest of all that they were made from.")
    figures = models.TextField(help_text="JSON.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_row_of_figures")]


class SigningKey(models.Model):
    """The public half. The private half is derived from the server's secret, and stored nowhere."""

    id = models.TextField(primary_key=True, help_text="The JWK's kid.")
    generation = models.IntegerField()
    public = models.TextField(help_text="The JWK's x.")
    created_at = models.DateTimeField(default=timezone.now)
    withdrawn_at = models.DateTimeField(null=True)


class Push(AppendOnly):
    """A report that was made elsewhere, with its figures as worked out here."""

    id = models.TextField(primary_key=True, default=partial(new_id, "pu"))
    study = models.ForeignKey(Study, models.CASCADE, related_name="pushes")
    created_at = models.DateTimeField(default=timezone.now)
    by = models.TextField()
    receipts = models.BooleanField()
    headline = models.TextField()
    excerpt = models.BinaryField(help_text="What its page shows, as gzipped JSON.")
    report = models.BinaryField(help_text="Gzipped JSON.")


class Record(AppendOnly):
    id = models.TextField(primary_key=True)
    study = models.ForeignKey(Study, models.CASCADE, related_name="records")
    # Deleting an evaluation must not leave its scores public.
    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="+", null=True)
    created_at = models.DateTimeField()
    by = models.TextField()
    receipts = models.BooleanField()
    pushed = models.BooleanField()
    overridden = models.BooleanField()
    headline = models.TextField()
    key_id = models.TextField()
    excerpt = models.BinaryField(help_text="What its page shows, as gzipped JSON.")
    envelope = models.BinaryField(help_text="Gzipped JSON.")


class Revocation(AppendOnly):
    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="revocation")
    created_at = models.DateTimeField(default=timezone.now)
    by = models.TextField()
