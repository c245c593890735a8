import random
from itertools import combinations

import krippendorff
import pytest

from tests.support.vote_shorthand import cases, caveats_of, record, review_of


@pytest.mark.parametrize("seed", range(5))
def test_agreement_matches_krippendorff_over_both_orientations(seed):
    rng = random.Random(seed)
    items = [rng.choices(["a", "b", "tie", "both_bad"], [5, 2, 1, 1], k=rng.randint(1, 5)) for _ in range(40)]
    labels = [[choice.replace("both_bad", "tie") for choice in item] for item in items if len(item) > 1]
    counts = [[item.count(label) for label in ("a", "b", "tie")] for item in labels]
    both = counts + [[b, a, tie] for a, b, tie in counts]
    matches = [one == other for item in labels for one, other in combinations(item, 2)]

    agreement = review_of(cases(*(" ".join([*item, "skip"]) for item in items))).agreement
    assert agreement.alpha == pytest.approx(
        krippendorff.alpha(value_counts=both, level_of_measurement="nominal")
    )
    assert agreement.raw == pytest.approx(sum(matches) / len(matches))
    assert agreement.n_items == len(labels)


@pytest.mark.parametrize(
    ("ballots", "expected"),
    [
        (record(5, 5), (None, None, 0)),
        (cases("tie both_bad", "tie tie"), (None, 1, 2)),
        (cases("a a", "a a a"), (1, 1, 2)),
    ],
)
def test_agreement_is_missing_only_where_it_is_undefined(ballots, expected):
    review = review_of(ballots)
    assert (review.agreement.alpha, review.agreement.raw, review.agreement.n_items) == expected
    assert "low_agreement" not in caveats_of(review)


def test_low_agreement_is_called_out():
    assert "matched 33% of the time" in caveats_of(review_of(cases(*["a a b"] * 10)))["low_agreement"]
