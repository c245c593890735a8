"""Loading the votes that stand in a study."""

from evaluations.models import Study
from reviews.loading.counting import count_votes
from reviews.selectors import round_evidence, study_rounds
from reviews.stats.facts import Ballot
from reviews.stats.standing_votes import gather, reviews_asking


def standing_ballots(study: Study, question: str) -> list[Ballot]:
    """The votes and skips on one main question, such as `report.standings.question`, that still stand."""
    closed = [one for one in study_rounds(study) if one.state == "closed" and one.sampled]
    counts = count_votes(closed)
    loaded = {one.id: round_evidence(one) for one in closed if counts[one.id].n_votes}
    asking = reviews_asking(question, [facts for facts, _ in loaded.values()])
    return gather([loaded[facts.id] for facts in asking]).ballots
