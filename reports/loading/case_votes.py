"""The votes on a few cases, without reading the rest of their round."""

from collections.abc import Collection
from typing import cast

from reviews.models import Assignment, ImportedVote, Round, Vote
from reviews.reviewers import reviewer_labels
from reviews.stats.results import Ballot, Choice


def votes_on_cases(round: Round, case_ids: Collection[str]) -> list[Ballot]:
    """The votes and skips that stand, with their reasons and flags. Check pairs are left out."""
    if round.source == "imported":
        imported = ImportedVote.objects.filter(round=round, case_id__in=case_ids).order_by("id")
        return [
            Ballot(one.case_id, one.a, one.b, cast("Choice", one.choice), one.reviewer, one.reason)
            for one in imported
        ]
    dealt = Assignment.objects.filter(round=round, case_id__in=case_ids, pair_number__gte=0)
    votes = Vote.objects.filter(assignment__in=dealt).select_related("assignment")
    standing = {vote.assignment_id: vote for vote in votes.order_by("assignment_id", "revision")}
    # Read after the votes, so that someone who has only just joined is among them.
    labels = reviewer_labels(round)
    return [_ballot(vote, labels[vote.assignment.link_id]) for vote in standing.values()]


def _ballot(vote: Vote, reviewer: str) -> Ballot:
    pair, choice = vote.assignment, cast("Choice", vote.choice)
    return Ballot(pair.case_id, pair.a, pair.b, choice, reviewer, vote.reason, vote.flag_a, vote.flag_b)
