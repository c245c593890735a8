"""A round's review: stored without its votes, and worked out afresh with them."""

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from threading import Lock
from typing import TYPE_CHECKING

from core.schema import Result
from evaluations.models import Evaluation, Study
from reports.figures.remarks import REMARKS_SHOWN, Remarks, pick_remarks
from reports.figures.scorers import outputs_seen
from reports.loading.cache import stored
from reviews.loading.counting import last_changes, reviewer_labels
from reviews.loading.evidence import ROUNDS_FOLLOWED, evidence_on_cases
from reviews.loading.rounds import round_evidence
from reviews.models import Round
from reviews.stats.results import Review, Standings
from reviews.stats.sequential.results import Remaining

if TYPE_CHECKING:
    from reviews.stats.following import Followed


class RoundSummary(Result):
    review: Review
    """Without its votes."""
    remarks: Remarks
    remaining: Remaining | None


@lru_cache(maxsize=ROUNDS_FOLLOWED)
def _last_look(_round_id: str) -> tuple[Lock, "Followed"]:
    from reviews.stats.following import Followed

    return Lock(), Followed()


class ReportedRound:
    """One round for the length of one report, so that its votes are read once at most."""

    def __init__(self, study: Study, round: Round) -> None:
        self.study, self.round = study, round
        self.made_from = (
            study.dataset_version,
            (round.ending, round.ended_at, round.deadline, round.quota_version),
            reviewer_labels(round),
            last_changes([round]),
        )

    @cached_property
    def with_votes(self) -> Review:
        # The statistics need numpy, which a report from stored figures should not wait for.
        from reviews.stats.summary import summarise

        facts, ballots = round_evidence(self.round)
        if facts.state != "open":
            return summarise(facts, ballots)
        lock, followed = _last_look(facts.id)
        with lock:
            return summarise(facts, ballots, followed=followed)

    @cached_property
    def outputs_seen(self) -> dict[str, set[str]]:
        review = self.with_votes
        return outputs_seen(chain(review.votes, *review.more_votes), review.given_ratings)

    @cached_property
    def summary(self) -> RoundSummary:
        return stored(
            RoundSummary, self._summarise, study=self.study, name=self.round.id, made_from=self.made_from
        )

    def with_votes_on(self, case_ids: Collection[str]) -> Review:
        """Every figure, and the answers on these cases alone."""
        review = self.summary.review
        if "with_votes" not in vars(self):
            return review.model_copy(update=evidence_on_cases(self.round, case_ids))
        return review.model_copy(update=self.with_votes.evidence_on(set(case_ids)))

    def _summarise(self) -> RoundSummary:
        # It brings in the dealing and masking code, which a study without rounds should not wait for.
        from reviews.progress import round_remaining

        review = self.with_votes
        return RoundSummary(
            review=review.without_evidence(),
            remarks=pick_remarks(review, review.votes, REMARKS_SHOWN),
            remaining=round_remaining(self.round),
        )


class _StoredStandings(Result):
    standings: Standings | None


def study_standings(
    study: Study, rounds: Sequence[ReportedRound], earlier: Evaluation | None = None
) -> Standings | None:
    """They rest on closed rounds alone, so a vote in an open one costs nothing here.

    `earlier` is the evaluation whose own rounds these are, if they are not all the study's.
    """
    closed = {one.round.id: one for one in rounds if one.round.state == "closed" and one.round.sampled}
    if not closed:
        return None

    def work_out() -> _StoredStandings:
        # The statistics need numpy, which a report from stored figures should not wait for.
        from reviews.stats.standings import work_out_standings

        reviews = [one.summary.review for one in closed.values()]
        return _StoredStandings(
            standings=work_out_standings(reviews, lambda review: closed[review.id].with_votes)
        )

    return stored(
        _StoredStandings,
        work_out,
        study=study,
        evaluation=earlier,
        name=f"standings {earlier.id if earlier else ''}",
        made_from=[(id, one.made_from) for id, one in closed.items()],
    ).standings
