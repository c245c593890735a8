"""A round's reviewers, whether they came by a link or in a file."""

from typing import NamedTuple

from reviews.links import LinkInfo, round_links
from reviews.loading.counting import (
    Tally,
    imported_answer_counts,
    reviewer_labels,
    reviewer_tallies,
    standing_exclusions,
)
from reviews.models import ExclusionChange, Round


class Reviewer(NamedTuple):
    key: str
    """What an exclusion knows them by."""
    name: str
    n_votes: int
    n_skipped: int
    exclusion: ExclusionChange | None
    link: LinkInfo | None = None

    @property
    def n_answered(self) -> int:
        return self.n_votes + self.n_skipped


class Roster(NamedTuple):
    shared_link: LinkInfo | None
    reviewers: list[Reviewer]


def roster_of(round: Round) -> Roster:
    excluded = standing_exclusions(round.id)
    if round.source == "imported":
        tallies, further = reviewer_tallies(round), imported_answer_counts(round)
        named = ((who, tallies.get(who, Tally())) for who in {**tallies, **further} if who is not None)
        people = [
            Reviewer(who, who, one.n_votes + further.get(who, 0), one.n_skipped, excluded.get(who))
            for who, one in named
        ]
        return Roster(None, people)
    links, labels = round_links(round, joined=True), reviewer_labels(round)
    return Roster(
        next((link for link in links if link.kind == "shared"), None),
        [
            Reviewer(link.id, labels[link.id], link.n_votes, link.n_skipped, excluded.get(link.id), link)
            for link in links
            if link.kind != "shared"
        ],
    )
