import pytest

from reviews.stats.caveats import review_disagrees
from reviews.stats.facts import Ballot, Checks, Exclusion
from reviews.stats.results import Review
from reviews.stats.summary import summarise
from tests.support.vote_shorthand import caveats_of, record, review_of


def by_name(review):
    return {one.reviewer: one for one in review.reviewers}


def test_each_reviewer_has_a_count_a_time_a_side_and_an_agreement():
    people = by_name(
        review_of(
            [
                Ballot("1", "x", "y", "a", "R1", seconds=10),
                Ballot("1", "y", "x", "b", "R2", seconds=3),
                Ballot("1", "x", "y", "b", "R3"),
                Ballot("2", "y", "x", "tie", "R1", seconds=20),
                Ballot("2", "x", "y", "both_bad", "R2", seconds=5),
                Ballot("3", "y", "x", "a", "R1", seconds=600),
                Ballot("3", "y", "x", "a", "R1"),
                Ballot("3", "y", "x", "skip", "R2", seconds=900),
            ],
            checks={"R1": Checks(n_answered=2, n_passed=2), "R4": Checks(n_answered=1, n_passed=0)},
        )
    )
    figures = {
        name: (one.n_votes, one.median_seconds, one.side_a_share, one.agreement, one.n_compared)
        for name, one in people.items()
    }
    assert figures == {
        "R1": (4, 20, 1, 0.75, 2),
        "R2": (2, 4, 0, 0.75, 2),
        "R3": (1, None, 0, 0, 1),
        "R4": (0, None, None, None, 0),
    }
    assert (people["R1"].checks.n_passed, people["R2"].checks, people["R4"].checks.n_answered) == (2, None, 1)


@pytest.mark.parametrize(("answered", "passed", "raised"), [(1, 0, False), (4, 2, True), (4, 3, False)])
def test_a_reviewer_who_fails_check_pairs_is_named(answered, passed, raised):
    checks = {"R1": Checks(n_answered=answered, n_passed=passed)}
    assert ("failed_checks" in caveats_of(review_of(record(3, 1, reviewer="R1"), checks=checks))) == raised


@pytest.mark.parametrize("facts", [{}, {"ending": "early"}])
def test_an_excluded_reviewer_counts_in_nothing_but_the_result_with_them(facts):
    kept = [*record(36, 4, reviewer="R1"), *record(36, 4, reviewer="R2")]
    dropped = [ballot._replace(flag_a=True) for ballot in record(0, 40, reviewer="R3") * 2]
    review = review_of(dropped + kept, excluded=[Exclusion(reviewer="R3", reason="Wrong link")], **facts)
    alone, everyone = review_of(kept, **facts), review_of(dropped + kept, **facts)
    for field in ("n_votes", "pairs", "ranking", "agreement", "preferred"):
        assert getattr(review, field) == getattr(alone, field)
        assert getattr(review.with_excluded, field) == getattr(everyone, field)
    assert (review.flags, review.n_reviewers, review.reviewers[:2]) == (alone.flags, 2, alone.reviewers)
    assert (review.reviewers[2].excluded, review.reviewers[2].agreement) == (True, pytest.approx(0.1))
    assert caveats_of(review)["excluded_reviewers"] == (
        "The figures leave out 80 votes by R3 (Wrong link). "
        "With them no candidate is preferred; without them alpha is preferred."
    )
    loaded = Review.model_validate_json(review.model_dump_json())
    assert summarise(loaded, loaded.votes) == review


def test_excluding_everyone_leaves_no_votes():
    review = review_of(record(9, 0, reviewer="R1"), excluded=[Exclusion(reviewer="R1", reason="A trial")])
    assert (review.n_votes, review.leader, review.with_excluded.n_votes) == (0, None, 9)


@pytest.mark.parametrize("facts", [{}, {"state": "open", "ending": None}])
def test_a_tag_has_the_result_of_its_own_cases(facts):
    law = [ballot._replace(tags=("law", "all")) for ballot in record(12, 1, prefix="l")]
    tax = [ballot._replace(tags=("all", "tax")) for ballot in record(2, 5, prefix="t")]
    review = review_of([*tax, *law, *record(3, 0)], **facts)
    assert [(one.tag, one.n_votes, one.leader) for one in review.tags] == [
        ("all", 20, "alpha"),
        ("law", 13, "alpha"),
        ("tax", 7, "beta"),
    ]
    assert review.tags[1].pairs == review_of(law, **facts).pairs


@pytest.mark.parametrize(
    ("ballots", "winner", "facts", "raised"),
    [
        (record(35, 5), "beta", {}, True),
        (record(5, 35), "alpha", {}, True),
        (record(35, 5), "alpha", {}, False),
        (record(22, 18), "beta", {}, False),
        (record(35, 5), None, {}, False),
        (record(35, 5), "gamma", {}, False),
        (record(35, 5), "beta", {"sampled": False}, False),
        (record(35, 5), "beta", {"stale": True}, False),
        (record(35, 5), "beta", {"state": "open", "ending": None}, False),
    ],
)
def test_people_disagree_with_the_winner_only_when_it_clearly_lost(ballots, winner, facts, raised):
    found = review_disagrees(review_of(ballots, **facts), winner)
    assert bool(found and "88%" in found.text) == raised
