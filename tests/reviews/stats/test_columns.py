import random

import numpy as np
import pytest

from reviews.stats.columns import Columns, FollowedColumns
from reviews.stats.facts import Ballot
from reviews.stats.table import distinct


@pytest.mark.parametrize(("n_keys", "span"), [(0, 1), (1, 1), (200, 20), (200, 1_500), (200, 10**12)])
def test_distinct_keys_are_those_that_numpy_finds(n_keys, span):
    keys = np.random.default_rng(0).integers(span, size=n_keys)
    for found, expected in zip(distinct(keys), np.unique(keys, return_inverse=True), strict=True):
        assert (found.tolist(), found.dtype) == (expected.tolist(), expected.dtype)


def test_followed_columns_are_those_read_afresh_after_any_change():
    rng, ballots, followed = random.Random(0), [], None
    for _ in range(300):
        case, same_as = f"c{rng.randrange(30)}", rng.choice([None] * 20 + ["c1"])
        new = Ballot(case, "x", "y", "a", seconds=rng.choice([None, rng.random()]), same_as=same_as)
        at = rng.randint(0, len(ballots))
        ballots = [*ballots[:at], *[new] * rng.randint(0, 2), *ballots[at + rng.randint(0, 1) :]]
        followed, afresh = FollowedColumns(ballots, followed), Columns(ballots)
        if rng.random() < 0.8:
            cases, places = followed.numbered("case")
            assert cases == list(dict.fromkeys(one.same_as or one.case for one in ballots))
            assert [cases[place] for place in places] == [one.same_as or one.case for one in ballots]
            np.testing.assert_array_equal(followed.floats("seconds"), afresh.floats("seconds"))
