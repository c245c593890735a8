import random
import statistics

import pytest

from evaluations.judging import Verdict, combine, combine_scores, with_existing


def verdicts(*points):
    return [Verdict(judge=f"j{i}", score=None if p is None else (p - 1) / 4) for i, p in enumerate(points)]


@pytest.mark.parametrize(
    ("points", "median", "disagreement", "review_required"),
    [
        ((5, 4, 1), 0.75, True, True),
        ((5, None, 2), 0.625, True, True),
        ((5, None, 4), 0.875, False, False),
        ((None, None), None, False, True),
        ((4, 5), 0.875, False, False),
        ((3, 5), 0.75, True, True),
        ((4, None), 0.75, False, True),
        ((1,), 0, False, False),
        ((), None, False, False),
    ],
)
def test_verdicts_combine_by_median(points, median, disagreement, review_required):
    found = combine(verdicts(*points))
    assert (found.median, found.disagreement, found.review_required) == (
        median,
        disagreement,
        review_required,
    )


def test_the_figures_beside_the_median():
    found = combine_scores([0.9, 0.8, 0.4], weighted=True)
    assert (found.median, found.mean, found.variance_band) == (0.8, 0.7, "high")
    assert (round(found.weighted, 5), round(found.variance, 4)) == (0.81056, 4.6667)
    assert round(found.divergence, 3) == 0.432
    assert combine_scores([0.9, 0.8, 0.4]).weighted is None
    assert combine_scores([0, 0], weighted=True).weighted == 0


def test_edges_are_not_moved_by_rounding():
    assert not combine_scores([0.3, 0.55]).disagreement
    assert not combine_scores([1 / 3, 7 / 12]).disagreement
    assert combine_scores([0.3, 0.6]).median == 0.45
    assert combine_scores([0.7, 0.78]).variance_band == "low"
    at_the_edges = {0.2: [0.7, *[0.8] * 8, 0.9], 0.5: [0.7, 0.8, 0.8, 0.9]}
    for variance, scores in at_the_edges.items():
        found = combine_scores(scores)
        assert (found.variance, found.variance_band) == (variance, "moderate")


def test_an_existing_score_is_one_more_verdict():
    assert combine(with_existing(verdicts(5, 4), 0.25)).median == 0.75
    assert combine(with_existing(verdicts(5), 0)).median == 0.5
    assert with_existing(verdicts(5), None) == verdicts(5)


def test_the_figures_match_the_standard_library():
    rng = random.Random(1)
    for _ in range(200):
        scores = [rng.random() for _ in range(rng.randint(1, 7))]
        found = combine_scores([None, *scores])
        expected = statistics.median(scores), statistics.mean(scores), 100 * statistics.pvariance(scores)
        assert (found.median, found.mean, found.variance) == pytest.approx(expected, abs=1e-7)
