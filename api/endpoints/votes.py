"""Votes collected elsewhere. Those of a round's reviewers come only through their links."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field, StringConstraints

from api.bodies import Rows
from api.endpoint import Call, post
from api.lookups import TeamStudy
from api.uploads import TableFile
from core.schema import Input, Name
from evaluations.readers import ReadOptions, read_all, votes_from_rows
from workspace.imports import ImportSummary, import_into

ORDER = 50

EXAMPLE = {"case": "1", "a": "small", "b": "large", "choice": "b", "reviewer": "Reviewer 1"}


Scale = Annotated[
    Annotated[str, StringConstraints(max_length=50)] | None,
    Field(description="The range of the ratings that are numbers, as in `1-4`. Default: `1-5`."),
]


class VoteFile(TableFile):
    """A file of votes or of ratings, and how to read it."""

    scale: Scale = None


class VoteRows(Input):
    votes: Rows
    """Each has `case`, `a`, `b` and `choice` (`a`, `b`, `tie`, `both_bad` or `skip`), and may have `reviewer`
    and `reason`. One with `judge` is a model's verdict, and never counts as a review. `question` tells
    several questions apart. Ratings have `case`, `candidate`, `question` and `value`, and may have
    `reviewer`."""
    scale: Scale = None
    name: Name = Field("votes", description="What the report calls this review.")


@post("studies/{study_id}/votes", status=201, repeatable=True, example={"votes": [EXAMPLE]})
def import_votes(call: Call, study: TeamStudy, body: VoteRows | VoteFile) -> ImportSummary:
    """Import votes or ratings.

    Each import is one review in the report, marked as imported. The same votes again change nothing.
    """
    scaled = ReadOptions.from_text(scale=body.scale)
    if isinstance(body, VoteFile):
        batch = read_all(body.file, replace(body.options(), scale=scaled.scale), votes=True)
    else:
        batch = votes_from_rows(body.votes, body.name, scaled)
    return import_into(study=study, batch=batch, actor=call.actor)
