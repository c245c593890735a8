"""Votes collected elsewhere. Those of a round's reviewers come only through their links."""

from pydantic import Field

from api.bodies import Rows
from api.endpoint import Call, post
from api.lookups import TeamStudy
from api.uploads import TableFile
from core.schema import Input, Name
from evaluations.readers import read_all, votes_from_rows
from workspace.imports import ImportSummary, import_into

ORDER = 50

EXAMPLE = {"case": "1", "a": "small", "b": "large", "choice": "b", "reviewer": "Reviewer 1"}


class VoteRows(Input):
    votes: Rows
    """Each has `case`, `a`, `b` and `choice` (`a`, `b`, `tie`, `both_bad` or `skip`), and may have `reviewer`
    and `reason`. One with `judge` is a model's verdict, and never counts as a review."""
    name: Name = Field("votes", description="What the report calls this review.")


@post("studies/{study_id}/votes", status=201, repeatable=True, example={"votes": [EXAMPLE]})
def import_votes(call: Call, study: TeamStudy, body: VoteRows | TableFile) -> ImportSummary:
    """Import votes.

    Each import is one review in the report, marked as imported. The same votes again change nothing.
    """
    if isinstance(body, TableFile):
        batch = read_all(body.file, body.options(), votes=True)
    else:
        batch = votes_from_rows(body.votes, body.name)
    return import_into(study=study, batch=batch, actor=call.actor)
