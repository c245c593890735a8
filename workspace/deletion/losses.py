"""What a deletion takes with it, to be said before it is done."""

from django.db.models import RESTRICT, ForeignObjectRel
from pydantic import Field

from core.figures import count, listed
from core.schema import Result
from evaluations.models import Evaluation, Study
from workspace.deletion.graph import rows_of

# Any model that is not named here is counted under its own name.
NOUNS = {
    "evaluations.StoredReply": "stored model answer",
    "evaluations.BatchReply": "stored model answer",
    "reports.Push": "pushed report",
    "reviews.Link": "reviewer link",
    "reviews.ImportedVote": "vote",
}
# These have a row for each version of one thing.
NAMED_BY = {"evaluations.Case": "case_id", "evaluations.Candidate": "name", "reviews.Vote": "assignment_id"}
BOOKKEEPING = {
    "evaluations.DataChange",
    "evaluations.CallBatch",
    "evaluations.CaseSide",
    "evaluations.JudgeVersion",
    "reviews.Seal",
    "reviews.Assignment",
    "reviews.FurtherAnswer",
    "reviews.ExclusionChange",
    "reports.StoredFigures",
    "api.StoredAnswer",
}


class Losses(Result):
    id: str
    removes: dict[str, int] = Field(description="How many of each thing go with it. Replaced outputs count.")
    refusal: str | None = Field(description="Why it cannot be deleted, if it cannot.")

    def lines(self) -> list[str]:
        return [count(number, noun) for noun, number in self.removes.items()]


def losses_of(subject: Study | Evaluation) -> Losses:
    removes: dict[str, int] = {}
    for model, rows in reversed(rows_of(subject).items()):
        label = model._meta.label
        counted = rows.values(NAMED_BY[label]).distinct() if label in NAMED_BY else rows
        if label not in BOOKKEEPING and (number := counted.count()):
            noun = NOUNS.get(label, str(model._meta.verbose_name))
            removes[noun] = removes.get(noun, 0) + number
    return Losses(id=subject.id, removes=dict(sorted(removes.items())), refusal=refusal_of(subject))


def refusal_of(subject: Study | Evaluation) -> str | None:
    """Evidence that a decision or a baseline cites goes only with its study."""
    citing = [
        f"a {relation.related_model._meta.verbose_name}"
        for relation in subject._meta.get_fields(include_hidden=True)
        if isinstance(relation, ForeignObjectRel)
        and relation.on_delete is RESTRICT
        and relation.related_model._base_manager.filter(**{relation.field.name: subject}).exists()
    ]
    if not citing:
        return None
    return f"This evaluation is the evidence for {listed(citing)}, so it can go only with its study."
