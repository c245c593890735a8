"""Time one tool on seeded synthetic votes: ranking.py TOOL FORM VOTES CANDIDATES CASES.

FORM is `integers` (four arrays) or `names` (a list of tuples of text). Making the votes and importing the
tool are not timed.
"""

import json
import sys
import time
from collections import Counter, namedtuple
from collections.abc import Callable
from importlib import import_module
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

RESAMPLES = 1_000
CHOICES = ["a", "b", "tie"]
# A peer's environment cannot import Evenhand's Ballot, so it gets the fields that ranking reads.
Vote = namedtuple("Vote", "case a b choice reviewer")
Ranker = Callable[[Any], list[float]]


def make_votes(form: str, n_votes: int, names: list[str], n_cases: int, vote: Any) -> Any:
    rng = np.random.default_rng(4)
    size = len(names)
    case = rng.permutation(n_votes) % n_cases
    a = rng.integers(size, size=n_votes)
    b = (a + rng.integers(1, size, size=n_votes)) % size
    ability = np.linspace(-1, 1, size)
    lost = ability[a] - ability[b] + rng.logistic(size=n_votes) < 0
    choice = np.where(rng.random(n_votes) < 0.1, 2, lost)
    if form == "integers":
        return case, a, b, choice
    people = [f"Reviewer {number}" for number in range(50)]
    return [
        vote(f"case-{c}", names[i], names[j], CHOICES[x], people[row % 50])
        for row, (c, i, j, x) in enumerate(zip(*(one.tolist() for one in (case, a, b, choice)), strict=True))
    ]


def with_choix(form: str, names: list[str]) -> Ranker:
    """Count once, then resample the counts. That is choix's fastest way, and it ignores the cases."""
    import choix

    size = len(names)

    def count(votes: Any) -> Any:
        if form == "integers":
            _, a, b, choice = votes
            return np.bincount((a * size + b) * 3 + choice, minlength=size * size * 3)
        counts = np.zeros((size, size, 3))
        for (a, b, choice), n in Counter(map(itemgetter(1, 2, 3), votes)).items():
            counts[names.index(a), names.index(b), CHOICES.index(choice)] = n
        return counts.ravel()

    def fit(counts: Any, start: Any = None) -> Any:
        a_wins, b_wins, ties = counts.reshape(size, size, 3).transpose(2, 0, 1)
        return choix.ilsr_pairwise_dense(a_wins + b_wins.T + (ties + ties.T) / 2, initial_params=start)

    def ranker(votes: Any) -> list[float]:
        counts = count(votes)
        strengths = fit(counts)
        resamples = np.random.default_rng(0).multinomial(counts.sum(), counts / counts.sum(), RESAMPLES)
        np.percentile([fit(resample, strengths) for resample in resamples], [2.5, 97.5], axis=0)
        return list(strengths)

    return ranker


def with_evenhand(form: str, names: list[str]) -> Ranker:
    from reviews.stats.columns import Columns
    from reviews.stats.ranking import rank
    from reviews.stats.table import orient, tabulate, tally

    def ranker(votes: Any) -> list[float]:
        table = orient(len(names), *votes) if form == "integers" else tabulate(Columns(votes))[2]
        return by_name(rank(names, tally(table)))

    return ranker


def whole_review(form: str, names: list[str]) -> Ranker:
    from reviews.stats.facts import RoundFacts
    from reviews.stats.summary import summarise

    facts = RoundFacts(id="w4", source="imported", state="closed", dataset_version=1)
    return lambda votes: by_name(summarise(facts, votes).ranking)


def by_name(ranking: Any) -> list[float]:
    return [rank.strength for rank in sorted(ranking, key=attrgetter("candidate"))]


def main(tool: str, form: str, n_votes: str, n_candidates: str, n_cases: str) -> None:
    names = [f"candidate-{number:03}" for number in range(int(n_candidates))]
    ranker = {"choix": with_choix, "evenhand": with_evenhand, "review": whole_review}[tool](form, names)
    vote = Vote if tool == "choix" else import_module("reviews.stats.facts").Ballot
    ranker(make_votes(form, 20_000, names, 2_000, vote))  # Both tools set things up on their first call.
    votes = make_votes(form, int(n_votes), names, int(n_cases), vote)
    started = time.perf_counter()
    strengths = ranker(votes)
    print(json.dumps({"seconds": time.perf_counter() - started, "strengths": strengths}))


if __name__ == "__main__":
    main(*sys.argv[1:])
