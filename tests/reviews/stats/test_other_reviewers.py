import numpy as np
import pytest

from reports.figures.votes_finding import votes_finding
from tests.support.pooled_rounds import panel_coverage
from tests.support.vote_shorthand import cases, record, review_of


def panel(*choices, n_cases=80):
    return [one for n, choice in enumerate(choices) for one in cases(*[choice] * n_cases, reviewer=f"r{n}")]


def test_four_reviewers_against_two():
    review = review_of(panel(*"aaaabb"))
    [pair] = review.pairs
    assert pair.interval == pytest.approx((0.556100, 0.761505), abs=1e-6)
    assert pair.interval_any_reviewers == pytest.approx((0.203682, 0.939898), abs=1e-6)
    assert review.preferred == "alpha"
    finding = votes_finding(review)
    assert finding.title == "Reviewers preferred alpha, but other reviewers might differ"
    assert "4 of 6 reviewers favour alpha, and 2 favour beta." in str(finding)
    assert "likely between 20 and 94%" in str(finding)


def test_the_second_candidate_gets_the_same_figures_turned_round():
    finding = str(votes_finding(review_of(panel(*"bbbbaa"))))
    assert "4 of 6 reviewers favour beta, and 2 favour alpha." in finding
    assert "likely between 20 and 94%" in finding


def test_those_who_favour_one_are_counted_among_those_who_compared_the_two():
    on_gamma = cases(*"a" * 80, b="gamma", reviewer="someone else")
    finding = str(votes_finding(review_of([*panel(*"aaaab"), *on_gamma])))
    assert finding.startswith("These 6 reviewers")
    assert "4 of the 5 who compared these two favour alpha" in finding


def test_without_any_variance_it_is_the_first_interval():
    review = review_of(panel(*"aaa"))
    assert review.pairs[0].interval_any_reviewers == review.pairs[0].interval
    assert votes_finding(review).title == "Reviewers preferred alpha"


@pytest.mark.parametrize(
    ("ballots", "facts"),
    [
        (panel("a", "b"), {}),
        (panel("a", "b", "skip") + record(5, 5), {}),
        (panel(*"aab", n_cases=1), {}),
        (panel(*"aab"), {"state": "open", "ending": None}),
        (panel(*"aab"), {"excluded": [{"reviewer": "r0", "reason": "Too quick"}]}),
    ],
)
def test_it_needs_a_closed_round_with_three_named_voters(ballots, facts):
    [pair] = review_of(ballots, **facts).pairs
    assert (pair.interval_any_reviewers, pair.reviewers) == (None, None)


def test_each_pair_has_its_own_reviewers():
    others = [one._replace(b="gamma") for one in panel("b", "b")]
    with_beta, with_gamma = review_of(others + panel(*"aaaabb")).pairs
    assert with_beta.interval_any_reviewers == pytest.approx((0.203682, 0.939898), abs=1e-6)
    assert with_gamma.interval_any_reviewers is None


@pytest.mark.parametrize("n_reviewers", [3, 6, 10])
def test_it_covers_where_the_first_does_not(n_reviewers):
    first, second = panel_coverage(np.random.default_rng(1), n_reviewers, 500)
    assert first < 0.85
    assert second >= 0.93
