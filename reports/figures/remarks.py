"""What reviewers wrote and flagged."""

from collections.abc import Iterable
from typing import NamedTuple

from core.figures import UNNAMED_REVIEWER
from reports.figures.tallies import sides_in_words
from reviews.stats.facts import Ballot, RoundFacts

REMARKS_SHOWN = 200


class Remark(NamedTuple):
    case: str
    reviewer: str
    choice: str
    flagged: list[str]
    reason: str | None
    sides: str


class Remarks(NamedTuple):
    shown: list[Remark]
    total: int


def pick_remarks(review: RoundFacts, votes: Iterable[Ballot], limit: int | None = None) -> Remarks:
    """The first `limit` votes with a reason or a flag: explained flags first, excluded reviewers last."""
    excluded = review.excluded_reviewers()
    found = [vote for vote in votes if vote.reason or vote.flag_a or vote.flag_b]
    found.sort(key=lambda one: (one.reviewer in excluded, not one.reason, not (one.flag_a or one.flag_b)))
    return Remarks([_remark(one, excluded=one.reviewer in excluded) for one in found[:limit]], len(found))


def _remark(vote: Ballot, *, excluded: bool) -> Remark:
    choice = {
        "a": f"chose {vote.a} over {vote.b}",
        "b": f"chose {vote.b} over {vote.a}",
        "tie": f"found {vote.a} and {vote.b} equally good",
        "both_bad": f"found {vote.a} and {vote.b} both bad",
        "skip": f"skipped {vote.a} vs {vote.b}",
    }[vote.choice]
    flagged = [name for name, flag in ((vote.a, vote.flag_a), (vote.b, vote.flag_b)) if flag]
    reviewer = f"{vote.reviewer} (excluded)" if excluded else vote.reviewer or UNNAMED_REVIEWER
    return Remark(vote.case, reviewer, choice, flagged, vote.reason, sides_in_words(vote))
