"""What a record's signature covers: the report, and how it came to be published."""

from datetime import datetime

from pydantic import Field

from core.caveats import Caveat
from core.schema import Result
from reports.schema import Report
from reviews.stats.judges.results import ImportedJudge

RECORD_VERSION = 1


class Comparison(Result):
    """What it takes, besides scores and votes, to set the judges against the people."""

    review_id: str
    changed: list[tuple[str, str]] = Field(default_factory=list)
    """Each (case, candidate) whose scored text is not what the people saw."""
    imported: list[ImportedJudge] | None = None
    """The verdicts on what the people saw. `None` if they are just the report's `imported_judges`."""
    own_labs: dict[str, list[str]] = Field(default_factory=dict)
    """For each judge, the candidates that its own lab made."""


class FrozenReport(Report):
    """A report with all that its figures were worked out from."""

    receipts: bool = True
    """False when salted hashes stand in for ids, text and names."""
    pushed: bool = False
    """The evidence was sent from another machine."""
    imported_judges: list[ImportedJudge] = Field(default_factory=list)
    """The verdicts behind `imported_verdicts`."""
    comparison: Comparison | None = None
    question_comparisons: list[Comparison] = Field(default_factory=list)
    """One for each review in `judges_by_question`."""

    @property
    def blocking(self) -> list[Caveat]:
        return [one for one in self.caveats if one.blocking]


class Override(Result):
    """An owner's choice to publish in spite of blocking caveats."""

    by: str
    at: datetime
    reason: str
    caveats: list[Caveat]


class Issue(Result):
    version: int = RECORD_VERSION
    id: str
    issuer: str
    """The server's address."""
    team: str
    published_at: datetime
    software: str
    """Evenhand's version."""
    override: Override | None = None


class Payload(FrozenReport):
    record: Issue
