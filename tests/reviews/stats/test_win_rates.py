import numpy as np
import pytest
from scipy import stats

from core.intervals import t_quantile
from reviews.stats.facts import Ballot
from tests.support.vote_shorthand import cases, record, review_of


def near(value):
    return pytest.approx(value, abs=1e-6)


def test_ties_and_both_bad_score_a_half_and_skips_are_no_vote():
    review = review_of(cases("a a tie", "b a", "a", "both_bad b skip"))
    (pair,) = review.pairs
    assert (pair.a_wins, pair.b_wins, pair.ties, pair.both_bad, pair.skipped) == (4, 2, 1, 1, 1)
    assert (review.n_votes, review.n_skipped, review.n_cases, review.both_bad_share) == (8, 1, 4, 1 / 8)
    assert pair.win_rate == near(0.645833)
    assert pair.interval == near((0.179466, 0.938285))


@pytest.mark.parametrize(
    ("wins", "losses", "interval", "preferred"),
    [(10, 0, (0.661491, 1), "alpha"), (0, 10, (0, 0.338509), "beta"), (14, 6, (0.460658, 0.864396), None)],
)
def test_a_preference_needs_the_whole_interval_on_one_side(wins, losses, interval, preferred):
    review = review_of(record(wins, losses))
    assert review.pairs[0].interval == near(interval)
    assert review.preferred == preferred


def test_a_clean_sweep_reaches_exactly_zero_or_one():
    assert review_of(record(7, 0)).pairs[0].interval[1] == 1
    assert review_of(record(0, 7)).pairs[0].interval[0] == 0


def test_a_much_voted_case_counts_once():
    review = review_of(record(20, 20) + cases("a " * 48 + "b " * 12, prefix="busy"))
    assert (review.pairs[0].win_rate, *review.pairs[0].interval) == near((0.507317, 0.355549, 0.657748))
    assert review.preferred is None
    assert all(low < 0 < high for low, high in (rank.interval for rank in review.ranking))


def test_repeating_one_sides_rows_moves_no_result():
    once = record(17, 23, reviewer="Ann")
    review = review_of(once + once[:17] * 5)
    assert (review.pairs[0].win_rate, review.leader, review.preferred) == (near(17 / 40), "beta", None)
    assert review.reviewers[0].win_rates == near({"alpha": 17 / 40, "beta": 23 / 40})
    assert (review.agreement.alpha, review.agreement.raw, review.agreement.n_items) == (None, None, 0)
    assert all(low < 0 < high for low, high in (rank.interval for rank in review.ranking))


def test_copies_of_a_vote_add_no_sureness():
    copied = cases(*["a " * 8] * 14, *["b " * 8] * 6)
    assert review_of(copied).pairs[0].interval == near((0.460658, 0.864396))


def test_no_result_is_surer_than_a_clean_sweep():
    nearly = cases(*["a " * 20] * 9, "a " * 19 + "tie")
    assert review_of(nearly).pairs[0].interval[0] == near(0.661491)


def test_cases_that_all_split_alike_count_once_each():
    # A third has no exact binary form, so a careless variance would be tiny rather than zero.
    t, n, rate = stats.t.ppf(0.975, 39), 40, 1 / 3
    roots = np.roots([1 + t**2 / n, -(2 * rate + t**2 / n), rate**2])
    assert review_of(cases(*["a b b"] * n)).pairs[0].interval == near(sorted(roots))


def test_one_case_gives_a_rate_but_no_interval():
    review = review_of(cases("a " * 50))
    assert (review.pairs[0].win_rate, review.pairs[0].interval, review.preferred) == (1, None, None)
    assert [rank.interval for rank in review.ranking] == [None, None]


def test_a_pair_with_only_skips_is_not_measured():
    review = review_of(cases("skip", "skip"))
    (pair,) = review.pairs
    assert (pair.skipped, pair.win_rate, pair.interval, review.both_bad_share) == (2, None, None, None)


def test_pairs_are_ordered_by_code_point():
    (pair,) = review_of([Ballot("1", "alpha", "Zeta", "a")]).pairs
    assert (pair.a, pair.b, pair.a_wins, pair.b_wins, pair.win_rate) == ("Zeta", "alpha", 0, 1, 0)


def test_the_t_quantile_matches_scipy():
    degrees = [*range(1, 320), 10**4, 10**6]
    assert [t_quantile(n) for n in degrees] == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-9)
