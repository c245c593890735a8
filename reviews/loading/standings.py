"""Loading the votes that stand in a study."""

from collections.abc import Collection

from evaluations.models import Study
from reviews.loading.evidence import bare_ballots
from reviews.loading.rounds import bare_facts, study_rounds
from reviews.stats.facts import Ballot
from reviews.stats.standing_votes import gather, reviews_asking


class StandingBallots:
    """The votes and skips on one main question, such as `report.standings.question`, that still stand."""

    def __init__(self, study: Study, question: str) -> None:
        self._rounds = {one.id: one for one in study_rounds(study) if one.state == "closed"}
        self._asking = reviews_asking(question, list(map(bare_facts, self._rounds.values())))

    def on(self, case_ids: Collection[str] = ()) -> list[Ballot]:
        """By default, on every case."""
        reviews = ((one, bare_ballots(self._rounds[one.id], case_ids)) for one in self._asking)
        return gather([(facts, ballots) for facts, ballots in reviews if ballots]).ballots
