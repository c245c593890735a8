"""Each scorer against the people, on every question but the main one."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import NormalDist

import numpy as np

from core.figures import Interval
from core.values import Choice
from evaluations.scoring.differences import ALL_PAIRS_UP_TO
from reviews.stats.facts import Ballot
from reviews.stats.judges.comparison import compare_table
from reviews.stats.judges.results import QuestionAgreement, Scorer
from reviews.stats.judges.score_table import ScoreTable
from reviews.stats.rating_results import RatedQuestion, Rating
from reviews.stats.ratings import RatedOutputs, points_of
from reviews.stats.results import Review
from reviews.stats.table import Floats, distinct
from reviews.stats.watching import FIXED

_ON_PAIRS = {"n_items", "agreement", "agreement_interval", "kappa", "kappa_interval"}
# With fewer, Fisher's variance has no meaning.
_LEAST_CASES = 4


def compare_by_question(review: Review, scorers: Sequence[Scorer]) -> Iterator[QuestionAgreement]:
    table = ScoreTable(scorers)
    for place, question in enumerate(review.more_questions):
        yield from _agreements(review, question, review.votes_on(place, review.votes), table, {})
    counted = review.counted_ratings()
    for asked in review.rated_questions:
        if ratings := [one for one in counted if one.question == asked.question]:
            yield from _on_ratings(review, asked, ratings, table)


def _on_ratings(
    review: Review, asked: RatedQuestion, ratings: list[Rating], table: ScoreTable
) -> Iterator[QuestionAgreement]:
    rated = RatedOutputs(ratings, FIXED)
    means = rated.by_output(points_of(asked, ratings)).round(9)
    if np.isnan(means).any():
        return
    cases = [ratings[row].case for row in rated.first.tolist()]
    correlations = {}
    for place, scores in enumerate(table.of(cases, rated.names, rated.candidate)):
        if (both := ~np.isnan(scores)).any():
            n_cases = len(distinct(rated.case[both])[0])
            correlations[place] = int(both.sum()), *_spearman(scores[both].round(9), means[both], n_cases)
    # Of labels and marks there is no telling which way is up.
    is_ordered = asked.type in ("yes_no", "scale") and len(rated.names) <= ALL_PAIRS_UP_TO
    higher = list(_higher(rated, cases, means)) if is_ordered else []
    yield from _agreements(review, asked.question, higher, table, correlations)


def _higher(rated: RatedOutputs, cases: list[str], means: Floats) -> Iterator[Ballot]:
    """Which of each two outputs of a case has the higher mean. These serve this comparison alone."""
    choices: dict[float, Choice] = {1: "a", 0: "tie", -1: "b"}
    for a, b in combinations(range(len(rated.names)), 2):
        of_a, of_b = rated.shared(a, b)
        signs = np.sign(means[of_a] - means[of_b]).tolist()
        for first, second, sign in zip(of_a.tolist(), of_b.tolist(), signs, strict=True):
            if cases[first] == cases[second]:
                yield Ballot(cases[first], rated.names[a], rated.names[b], choices[sign])


def _agreements(
    review: Review,
    question: str,
    ballots: Sequence[Ballot],
    table: ScoreTable,
    correlations: dict[int, tuple[int, float | None, Interval | None]],
) -> Iterator[QuestionAgreement]:
    results = compare_table(review, ballots, table, evidence=False)
    on_pairs = {(one.judge, one.kind, one.source): one.model_dump(include=_ON_PAIRS) for one in results}
    for place, scorer in enumerate(table.scorers):
        figures = on_pairs.get((scorer.name, scorer.kind, scorer.source), {})
        n_outputs, correlation, interval = correlations.get(place, (0, None, None))
        if figures or n_outputs:
            yield QuestionAgreement(
                review_id=review.id,
                question=question,
                judge=scorer.name,
                kind=scorer.kind,
                source=scorer.source,
                n_outputs=n_outputs,
                correlation=correlation,
                correlation_interval=interval,
                **figures,
            )


def _spearman(x: Floats, y: Floats, n_cases: int) -> tuple[float | None, Interval | None]:
    """The interval is Bonett and Wright's (2000), as if each case gave one output, however many it has."""
    if not (np.ptp(x) and np.ptp(y)):
        return None, None
    rho = float(np.corrcoef(_ranks(x), _ranks(y))[0, 1])
    if n_cases < _LEAST_CASES:
        return rho, None
    # A perfect order is taken as one swap short of it, so that its interval has a width.
    most = 1 - 12 / (n_cases**3 - n_cases)
    centre = math.atanh(max(-most, min(most, rho)))
    half = NormalDist().inv_cdf(0.975) * math.sqrt((1 + rho**2 / 2) / (n_cases - 3))
    return rho, (min(rho, math.tanh(centre - half)), max(rho, math.tanh(centre + half)))


def _ranks(values: Floats) -> Floats:
    """Equal values share the mean of their places."""
    _, level, n = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(np.cumsum(n) - (n - 1) / 2, dtype=np.float64)[level]
