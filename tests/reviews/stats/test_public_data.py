import csv
import json

import pytest

from reviews.stats.facts import Ballot
from tests.support.vote_shorthand import review_of


@pytest.mark.parametrize("folder", ["vicuna80", "pandalm"])
def test_public_votes_give_the_expected_figures(public_data, folder):
    expected = json.loads((public_data / folder / "expected.json").read_text(encoding="utf-8"))
    with (public_data / folder / "votes.csv").open(encoding="utf-8", newline="") as file:
        review = review_of([Ballot(**row) for row in csv.DictReader(file)], source="imported", ending=None)

    assert (review.n_votes, review.preferred) == (expected["n_votes"], expected["preferred"])
    for pair, wanted in zip(review.pairs, expected["pairs"], strict=True):
        for field, value in wanted.items():
            assert getattr(pair, field) == pytest.approx(value, abs=1e-6), (pair.a, pair.b, field)
    assert [rank.candidate for rank in review.ranking] == list(expected["strength"])
    strengths = {rank.candidate: rank.strength for rank in review.ranking}
    assert strengths == pytest.approx(expected["strength"], abs=1e-6)
    assert review.agreement.alpha == pytest.approx(expected["alpha"], abs=1e-6)
    assert review.agreement.n_items == expected["agreement_n_items"]
