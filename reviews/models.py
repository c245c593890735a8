from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Literal, cast

from django.db import models
from django.utils import timezone

from core.db import JsonText, new_id
from core.models import AppendOnly
from evaluations.models import Study

if TYPE_CHECKING:  # Every command loads the models, and many need no schema.
    from reviews.questions import Question
    from reviews.stats.facts import Ending
    from reviews.stats.rating_results import RatedQuestion


class Round(models.Model):
    """A review through links, or one imported file of votes."""

    id = models.TextField(primary_key=True, default=partial(new_id, "rd"))
    study = models.ForeignKey(Study, models.CASCADE, related_name="rounds")
    source = models.TextField(help_text="`links` or `imported`.")
    dataset_version = models.IntegerField()
    opened_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)
    closed_as = models.TextField(null=True, help_text="An `Ending`. A deadline holds before it is written.")
    quota_version = models.IntegerField(default=0, help_text="Rises when a link's standing changes.")

    deadline = models.DateTimeField(null=True)
    votes_per_pair = models.IntegerField(default=0)
    n_pairs = models.BigIntegerField(default=0)
    budget = models.BigIntegerField(default=0, help_text="The most votes that it asks for.")
    adaptive = models.BooleanField(default=False)
    margin = models.FloatField(null=True)
    stop = JsonText(null=True, help_text="What an adaptive round knew when it closed itself.")
    shared_link = models.BooleanField(default=False)
    chosen_because = models.TextField(null=True, help_text="Set when the cases do not stand for the study.")
    show_reference = models.BooleanField(default=False)
    stays = models.BooleanField(default=False, help_text="A reviewer stays on a case for several pairs.")
    seconds_per_pair = models.FloatField(null=True, help_text="As estimated from the words on its pages.")

    name = models.TextField(null=True, help_text="An imported file's name.")
    digest = models.TextField(null=True, help_text="Of an imported file's rows.")
    staging = models.BooleanField(default=False, help_text="Its rows are still being imported.")
    n_imported_votes = models.IntegerField(default=0)
    n_imported_verdicts = models.IntegerField(default=0)
    n_imported_answers = models.IntegerField(default=0, help_text="Ratings, and votes on further questions.")
    imported_questions = JsonText(default=list, help_text="Each `RatedQuestion` of an imported file.")

    candidates = JsonText(default=list)
    question = models.TextField(default="")
    further_questions = JsonText(default=list)
    instructions = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "digest"], name="one_round_per_file")]

    @property
    def ending(self) -> "Ending | None":
        """How a round of links ended. `None` while it is open, and for a file."""
        if self.closed_as is None and self.deadline is not None and self.deadline <= timezone.now():
            return "deadline"
        return cast("Ending | None", self.closed_as)

    @property
    def title(self) -> str:
        return self.name or self.question or next((one.text for one in self.questions()), "")

    def questions(self) -> tuple["Question", ...]:
        """Those after the main one."""
        from reviews.questions.kinds import read_questions

        return read_questions(self.further_questions)

    def rated_questions(self) -> list["RatedQuestion"]:
        """Those that are about one output."""
        from reviews.stats.rating_results import RatedQuestion, as_rated

        return as_rated(self.questions()) or list(map(RatedQuestion.model_validate, self.imported_questions))

    @property
    def more_questions(self) -> list[str]:
        """The words of those that are about the pair."""
        return [one.text for one in self.questions() if not one.about_output]

    @property
    def tops_up(self) -> bool:
        """Its `votes_per_pair` includes the votes of earlier reviews."""
        return self.source == "links" and bool(self.seal.earlier.get("n_votes"))

    @property
    def sampled(self) -> bool:
        return self.chosen_because is None

    @property
    def ended_at(self) -> datetime | None:
        return self.deadline if self.ending == "deadline" else self.closed_at

    @property
    def state(self) -> Literal["open", "closed"]:
        return "open" if self.ended_at is None else "closed"


def open_rounds() -> models.Q:
    """`Round.state` is "open", as a filter."""
    return models.Q(source="links", closed_at=None, deadline__gt=timezone.now())


def review_rounds() -> models.Q:
    """The rounds that people voted in, or can: a file of nothing but verdicts is not one."""
    return models.Q(staging=False) & ~models.Q(source="imported", n_imported_votes=0, n_imported_answers=0)


class Seal(AppendOnly):
    """The bulky part of a round, which is fixed when it opens."""

    round = models.OneToOneField(Round, models.CASCADE, primary_key=True, related_name="seal")
    plan = JsonText(help_text="The `RoundPlan` as it was asked for.")
    cases = JsonText(help_text="Each case's id and pattern, in the order of dealing. See `layout.py`.")
    matchups = JsonText(help_text="Each pair of candidates, in the order of dealing.")
    untaken = JsonText(default=list, help_text="The ids of the cases that no reviewer had the tags for.")
    earlier = JsonText(default=dict, help_text="The answers of earlier reviews that it adds to: `Earlier`.")


class Link(models.Model):
    """A way into a round. Each link but a shared one is one reviewer."""

    id = models.TextField(primary_key=True, default=partial(new_id, "ln"))
    round = models.ForeignKey(Round, models.CASCADE, related_name="links")
    kind = models.TextField(help_text="`personal`, `shared`, or `joined` through the shared one.")
    position = models.IntegerField()
    name = models.TextField(default="")
    tags = JsonText(default=list, help_text="Its reviewer gets only cases with one of these. Empty: any.")
    language = models.TextField(null=True)
    email = models.TextField(null=True, help_text="Personal data, which no report, record or log holds.")
    quota = models.BigIntegerField(null=True, help_text="How many pairs a personal link is asked for.")
    released = models.BigIntegerField(null=True, help_text="How many of those went to the other links.")
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)

    invited_at = models.DateTimeField(null=True)
    invited_locally = models.BooleanField(null=True, help_text="The mailed link worked on one machine only.")
    reminded_at = models.DateTimeField(null=True)
    mail_failure = models.TextField(null=True, help_text="Why the last mail failed, without its address.")
    mail_stopped_at = models.DateTimeField(null=True, help_text="When its reviewer asked for no more.")


class Assignment(AppendOnly):
    """A pair dealt to a reviewer, with its sides."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="+", db_index=False)
    link = models.ForeignKey(Link, models.CASCADE, related_name="+", db_index=False)
    pair_number = models.BigIntegerField(help_text="Negative for a check pair.")
    case_id = models.TextField()
    a = models.TextField(help_text="The candidate shown as A.")
    b = models.TextField()  # Empty when outputs are shown one at a time.
    masks_a = models.IntegerField()
    masks_b = models.IntegerField()
    names_left = models.TextField(null=True, help_text="Those not masked in either output, one to a line.")
    dealt_at = models.FloatField(help_text="Unix time.")

    class Meta:
        indexes = [models.Index(fields=["round", "id"])]
        constraints = [models.UniqueConstraint(fields=["link", "pair_number"], name="a_pair_once_each")]


class Vote(AppendOnly):
    """An answer to an assignment. The one with the highest revision stands."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="+", db_index=False)
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="votes", db_index=False)
    revision = models.IntegerField(help_text="0, and one more for each change.")
    choice = models.TextField()
    flag_a = models.BooleanField()
    flag_b = models.BooleanField()
    seconds = models.FloatField(null=True, help_text="From dealing to the first answer.")
    cast_at = models.FloatField(help_text="Unix time.")
    reason = models.TextField(null=True)

    class Meta:
        indexes = [models.Index(fields=["round", "id"])]
        constraints = [models.UniqueConstraint(fields=["assignment", "revision"], name="a_form_counts_once")]


class FurtherAnswer(AppendOnly):
    """An answer to any question but the main one. It stands as long as its vote does."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="+")
    vote = models.ForeignKey(Vote, models.CASCADE, related_name="+", null=True, help_text="None if imported.")
    reviewer = models.TextField(null=True, help_text="A name in an imported file.")
    question = models.TextField(help_text="Its name.")
    case_id = models.TextField()
    candidate = models.TextField(null=True, help_text="Whose output it is about. None for the pair.")
    value = JsonText(help_text="What the question's kind made of it.")


class ExclusionChange(AppendOnly):
    """An owner's excluding or reinstating of a reviewer. The latest for each reviewer stands."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="exclusion_changes")
    reviewer = models.TextField(help_text="A link's id, or a name in an imported file.")
    excluded = models.BooleanField()
    reason = models.TextField()
    by = models.TextField()
    at = models.DateTimeField(default=timezone.now)


class ImportedRow(AppendOnly):
    round = models.ForeignKey(Round, models.CASCADE, related_name="+")
    case_id = models.TextField()
    a = models.TextField()
    b = models.TextField()
    choice = models.TextField()
    reason = models.TextField(null=True)

    class Meta:
        abstract = True


class ImportedVote(ImportedRow):
    reviewer = models.TextField(null=True)


class ImportedVerdict(ImportedRow):
    """A model's choice, with `a` shown first. It has a table of its own so that no review can count it."""

    judge = models.TextField()
