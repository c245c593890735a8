from functools import partial
from typing import Self, TypeVar

from django.db import models
from django.utils import timezone

from core.db import JsonText, new_id
from teams.models import Team

M = TypeVar("M", bound=models.Model)
BATCH_PREFIX = "cb"


class Study(models.Model):
    id = models.TextField(primary_key=True, default=partial(new_id, "st"))
    team = models.ForeignKey(Team, models.CASCADE, related_name="studies")
    name = models.TextField()
    dataset_version = models.IntegerField(default=0)
    staging = models.BooleanField(default=False, help_text="Rows of the next version may exist.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "name"], name="one_study_per_name")]


class VersionedQuerySet(models.QuerySet[M]):
    def at(self, study_id: str | models.F, version: int | models.F) -> Self:
        """The rows that make up one dataset version of a study. Either may be a column."""
        in_force = models.Q(replaced_in=None) | models.Q(replaced_in__gt=version)
        return self.filter(in_force, study_id=study_id, added_in__lte=version)


def in_version(table: str, version: str) -> str:
    """`at`, for this app's plain SQL. `version` is a column or a placeholder, and is used twice."""
    replaced = f"{table}.replaced_in"
    return f"({table}.added_in <= {version} AND ({replaced} IS NULL OR {replaced} > {version}))"


class Versioned(models.Model):
    """A row that belongs to the dataset versions from `added_in` up to, but not, `replaced_in`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+", db_index=False)
    added_in = models.IntegerField()
    replaced_in = models.IntegerField(null=True)

    class Meta:
        abstract = True


class Case(Versioned):
    case_id = models.TextField()
    position = models.IntegerField()
    input = JsonText(null=True)
    reference = JsonText(null=True)
    tags = JsonText()
    context = JsonText(null=True)

    objects = VersionedQuerySet["Case"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["study", "case_id"]), models.Index(fields=["study", "position"])]


class Candidate(Versioned):
    name = models.TextField()
    position = models.IntegerField(default=0)
    model = models.TextField(null=True)
    strategy = models.TextField(null=True)
    iterations = models.IntegerField(null=True)
    role = models.TextField(null=True)
    source_url = models.TextField(null=True)
    recipe = JsonText(null=True, help_text="How its outputs are made. None if they were handed in.")

    objects = VersionedQuerySet["Candidate"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["study", "name"])]


class Output(Versioned):
    case_id = models.TextField()
    candidate = models.TextField()
    pass_number = models.IntegerField()
    digest = models.TextField(help_text="Of the answer and its sources. Empty for an error.")
    cost_usd = models.FloatField(null=True)
    latency_ms = models.FloatField(null=True)
    input_tokens = models.BigIntegerField(null=True)
    output_tokens = models.BigIntegerField(null=True)
    error = models.TextField(null=True)
    # The long columns come last, so that reading the others does not page through them.
    details = JsonText(null=True)
    value = JsonText(null=True)

    objects = VersionedQuerySet["Output"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["study", "case_id", "candidate"])]


class DataChange(models.Model):
    """An import or a removal, kept so that it can be undone."""

    id = models.TextField(primary_key=True, default=partial(new_id, "ch"))
    study = models.ForeignKey(Study, models.CASCADE, related_name="changes")
    file = models.TextField(null=True, help_text="None for a removal.")
    version_before = models.IntegerField()
    dataset_version = models.IntegerField()
    counts = JsonText(help_text="Its `Changes`.")
    roles = JsonText(default=dict, help_text="What each of the file's columns was used as, by its header.")
    round_id = models.TextField(null=True, help_text="Holds the votes that came with it.")
    made_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)


class Evaluation(models.Model):
    """One scoring of a dataset version under a sealed method. Once it has ended, it never changes."""

    id = models.TextField(primary_key=True, default=partial(new_id, "ev"))
    study = models.ForeignKey(Study, models.CASCADE, related_name="evaluations")
    dataset_version = models.IntegerField()
    state = models.TextField(default="queued")
    message = models.TextField(null=True, help_text="Why it failed, or what is missing.")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    in_server = models.BooleanField(default=False, help_text="A server runs it, and resumes it.")
    concurrency = models.IntegerField(null=True)
    fingerprint = models.TextField(default="", help_text="Equal for runs of the same command.")
    generated = models.BooleanField(default=False, help_text="Its dataset version has the recipes' outputs.")
    fresh = models.BooleanField(default=False, help_text="It reuses no verdict of another evaluation.")
    calls_planned = models.IntegerField(default=0)
    calls_done = models.IntegerField(default=0)
    calls_failed = models.IntegerField(default=0)
    calls_unpriced = models.IntegerField(default=0)
    spent_usd = models.FloatField(null=True)
    in_flight_usd = models.FloatField(default=0, help_text="Set aside for calls that have no stored reply.")
    keeps = JsonText(default=list, help_text="The evaluations whose usable replies it takes over.")
    launches = JsonText(default=list, help_text="The candidates whose outputs it makes.")
    method = JsonText()
    result = JsonText(null=True)
    caveats = JsonText(default=list)

    class Meta:
        indexes = [models.Index(fields=["created_at"]), models.Index(fields=["state"])]


class Tag(models.Model):
    """A label on an evaluation. It is no part of what is sealed."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="tags", db_index=False)
    name = models.TextField()
    folded = models.TextField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["evaluation", "folded"], name="one_tag")]


class StoredReply(models.Model):
    """A line of an evaluation's journal: what one call gave, kept so that it is not paid for again."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="+", db_index=False)
    key = models.TextField()
    question = models.TextField(null=True, help_text="Set on a verdict that the team may reuse.")
    failure = models.TextField(null=True, help_text="Why the reply is of no use.")
    reply = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["evaluation", "key"], name="one_reply")]
        indexes = [models.Index(fields=["question"])]


class HandedScores(models.Model):
    """What a user's scorer gave the outputs, for an evaluation that runs where the scorer cannot."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="+")
    scorer = models.TextField()
    rows = JsonText(help_text="Each is a case, a candidate, a pass and a score.")


class Score(models.Model):
    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="+", db_index=False)
    output_id = models.BigIntegerField()
    pass_number = models.IntegerField(help_text="The output's own, unless it was judged several times.")
    quality = models.FloatField(null=True)
    metrics = JsonText()
    judged = JsonText(null=True, help_text="The verdicts, and notes on what the judges saw.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["evaluation", "output_id", "pass_number"], name="one_score")
        ]


class CallBatch(models.Model):
    """Model calls about a study that are no evaluation. It has an evaluation's states and totals."""

    id = models.TextField(primary_key=True, default=partial(new_id, BATCH_PREFIX))
    study = models.ForeignKey(Study, models.CASCADE, related_name="batches")
    job = models.TextField(help_text="A name in `settings.BATCH_JOBS`.")
    state = models.TextField(default="queued", db_index=True)
    message = models.TextField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    in_server = models.BooleanField(default=False)
    concurrency = models.IntegerField(default=1)
    fresh = models.BooleanField(default=False)
    cap_usd = models.FloatField(null=True)
    calls_planned = models.IntegerField(default=0)
    calls_done = models.IntegerField(default=0)
    calls_failed = models.IntegerField(default=0)
    calls_unpriced = models.IntegerField(default=0)
    spent_usd = models.FloatField(null=True)
    in_flight_usd = models.FloatField(default=0)
    request = JsonText()
    result = JsonText(null=True)


class BatchReply(models.Model):
    """A `StoredReply` of a batch."""

    batch = models.ForeignKey(CallBatch, models.CASCADE, related_name="+", db_index=False)
    key = models.TextField()
    question = models.TextField(null=True, db_index=True)
    failure = models.TextField(null=True)
    reply = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "key"], name="one_batch_reply")]


class CaseSide(models.Model):
    """Whether judges may be taught on a case. It is drawn once, for every judge of the study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    case_id = models.TextField()
    key = models.TextField(help_text="Its `case_key` then.")
    taught = models.BooleanField()


class TaughtJudge(models.Model):
    """It holds its study's text and its experts' words, and so goes with that study."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    study = models.ForeignKey(Study, models.CASCADE, related_name="taught_judges")
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "name"], name="one_judge_per_name")]


class JudgeVersion(models.Model):
    """Its lesson never changes. Its measurement grows with the votes."""

    judge = models.ForeignKey(TaughtJudge, models.CASCADE, related_name="versions", db_index=False)
    number = models.IntegerField()
    base = models.TextField(help_text="The model that was taught, as `provider:model`.")
    digest = models.TextField(help_text="Of the base and the lesson.")
    edited = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    measured_at = models.DateTimeField(null=True)
    judge_mode = models.TextField(default="pointwise", help_text="How it is measured.")
    notes = JsonText(default=list)
    measurement = JsonText(null=True, help_text="Its `Gain`.")
    held_out = JsonText(null=True, help_text="Its `HeldOut`.")
    case_ids = JsonText(help_text="The cases that it was taught on.")
    case_keys = JsonText(help_text="The `case_key` and `own_key` of each.")
    lesson = JsonText()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["judge", "number"], name="one_judge_version")]
