"""Ratings' figures against independent oracles."""

from collections import defaultdict
from statistics import fmean

import krippendorff
import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from reviews.stats.facts import Ballot, RoundFacts
from reviews.stats.judges.by_question import compare_by_question
from reviews.stats.judges.results import Scorer
from reviews.stats.rating_results import RatedQuestion, Rating
from reviews.stats.ratings import pooled_results, rating_results
from reviews.stats.summary import summarise

SCALE = RatedQuestion(question="q", type="scale", scale=(1, 5))


def facts(ratings, **more):
    given = {"id": "r", "source": "imported", "state": "closed", "dataset_version": 1} | more
    return RoundFacts(**given, rated_questions=[SCALE], given_ratings=ratings)


def uneven(seed):
    random = np.random.default_rng(seed)
    return [
        Rating("q", f"c{case}", name, int(np.clip(level + random.integers(-1, 2), 1, 5)), who)
        for case in range(30)
        for name, level in zip("xy", random.integers(1, 6, 2), strict=True)
        for who in "ABC"
        if random.random() < 0.6
    ]


def means_of(ratings):
    given = defaultdict(list)
    for one in ratings:
        given[one.case, one.candidate].append(one.value)
    return {output: fmean(values) for output, values in given.items()}


def gaps_of(values):
    return [
        values[case, "x"] - values[case, "y"]
        for case, name in values
        if name == "x" and (case, "y") in values
    ]


@pytest.mark.parametrize("seed", range(4))
def test_differences_and_agreement_match_other_libraries(seed):
    ratings = uneven(seed)
    [result] = rating_results(facts(ratings))
    means = means_of(ratings)
    gaps = gaps_of(means)
    assert result.differences[0].difference == pytest.approx(fmean(gaps))
    assert result.differences[0].interval == pytest.approx(
        stats.ttest_1samp([*gaps, 4, -4], 0).confidence_interval()
    )
    said = {(one.reviewer, one.case, one.candidate): one.value for one in ratings}
    table = [[said.get((who, *output), np.nan) for output in means] for who in "ABC"]
    assert result.agreement.alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement="interval"))


def test_copies_and_repeats_add_no_cases():
    ratings = uneven(0)
    copies = [one._replace(case=f"{one.case} again", same_as=one.case) for one in ratings]
    once, twice = (rating_results(facts(given))[0] for given in (ratings, ratings + copies))
    assert (twice.differences, twice.n_cases) == (once.differences, once.n_cases)
    assert twice.agreement.alpha == pytest.approx(once.agreement.alpha)


def test_an_open_round_is_safe_to_watch_and_names_no_lead():
    random, missed = np.random.default_rng(1), 0
    for _ in range(40):
        ratings = [Rating("q", str(case), "x", 5 if random.random() < 0.75 else 1) for case in range(80)]
        looks = (rating_results(facts(ratings[:n], source="links", state="open"))[0] for n in range(5, 81, 5))
        missed += any(not low <= 4 <= high for low, high in (one.candidates[0].interval for one in looks))
    assert missed <= 2
    apart = [
        Rating("q", str(case), name, value) for case in range(40) for name, value in (("x", 5), ("y", 1))
    ]
    watched, ended = (
        rating_results(facts(apart, **more))[0] for more in ({"source": "links", "state": "open"}, {})
    )
    assert watched.differences[0].interval[0] > 0
    assert (watched.differences[0].ahead, ended.differences[0].ahead) == (None, "x")


def test_a_judge_is_set_against_rated_and_pairwise_questions():
    ratings, random = uneven(5), np.random.default_rng(5)
    means = means_of(ratings)
    scores = {output: round(mean + random.normal()) / 4 for output, mean in means.items()}
    both = [case for case, name in means if name == "x" and (case, "y") in means]
    judged = np.sign(gaps_of(scores))
    contrary = [{1: "b", 0: "tie", -1: "a"}[sign] for sign in judged]
    ballots = [
        Ballot(case, "x", "y", "a", more_choices=(one,)) for case, one in zip(both, contrary, strict=True)
    ]
    review = summarise(facts(ratings, more_questions=["Worse?"]), ballots)

    pairwise, rated = compare_by_question(review, [Scorer("judge", scores=scores)])

    assert (pairwise.question, pairwise.agreement) == ("Worse?", pytest.approx(fmean(judged == 0)))
    assert rated.correlation == pytest.approx(
        stats.spearmanr([*scores.values()], [*means.values()]).statistic
    )
    people = np.sign(gaps_of(means))
    assert rated.kappa == pytest.approx(cohen_kappa_score([*judged, *-judged], [*people, *-people]))


def test_an_interval_that_is_safe_to_watch_heeds_every_rating():
    """On each output a lenient first reviewer gives x a 5, and two more give it a 1."""
    ratings = [
        Rating("q", str(case), name, value, who)
        for who, values in (("A", (5, 2)), ("B", (1, 2)), ("C", (1, 2)))
        for case in range(30)
        for name, value in zip("xy", values, strict=True)
    ]
    [early] = rating_results(facts(ratings, source="links", ending="early"))
    low, high = early.candidates[0].interval
    assert low < early.candidates[0].mean - 0.3 < high
    assert early.differences[0].ahead is None
    [pooled] = pooled_results([facts(ratings[:60]), facts(ratings[60:])], anytime=False)
    assert pooled.candidates[0].interval == pytest.approx((7 / 3, 7 / 3), abs=0.8)
