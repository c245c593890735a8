"""Short ways to write votes."""

from reviews.stats.caveats import review_caveats
from reviews.stats.facts import Ballot, RoundFacts
from reviews.stats.summary import summarise

FINISHED = {"id": "rd_1", "source": "links", "state": "closed", "ending": "complete", "dataset_version": 1}


def review_of(ballots, **facts):
    return summarise(RoundFacts(**FINISHED | facts), ballots)


def cases(*choices, a="alpha", b="beta", reviewer=None, prefix="c"):
    """One case per argument, which holds that case's choices with spaces between."""
    return [
        Ballot(f"{prefix}{number}", a, b, choice, reviewer)
        for number, case in enumerate(choices)
        for choice in case.split()
    ]


def record(wins, losses, **options):
    """One vote per case."""
    return cases(*["a"] * wins, *["b"] * losses, **options)


def caveats_of(review):
    return {caveat.code: caveat.text for caveat in review_caveats(review)}
