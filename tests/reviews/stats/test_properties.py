import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviews.stats.facts import Ballot
from tests.support.vote_shorthand import caveats_of, review_of

NAMES = ["alpha", "beta", "gamma", "delta"]

ballot = st.builds(
    lambda case, names, choice, reviewer, flag: Ballot(str(case), *names[:2], choice, reviewer, flag_a=flag),
    st.integers(0, 8),
    st.permutations(NAMES) | st.permutations(NAMES[:2]),
    st.sampled_from(["a", "b", "tie", "both_bad", "skip"]),
    st.sampled_from([None, "R1", "R2"]),
    st.booleans(),
)
ballot_lists = st.lists(ballot, max_size=40)
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def figures(ballots, rename=None):
    """Every figure, keyed by the candidates' first names."""
    rename = rename or {name: name for name in NAMES}
    review = review_of([b._replace(a=rename[b.a], b=rename[b.b]) for b in ballots])
    old = {new: name for name, new in rename.items()}
    found = review.agreement.model_dump() | review.model_dump(
        include={"n_votes", "n_cases", "both_bad_share"}
    )
    found |= {"leader": old.get(review.leader), "preferred": old.get(review.preferred)}
    found |= {"rests on": " ".join(review.lead_rests_on), "caveats": " ".join(caveats_of(review))}
    for pair in review.pairs:
        a, b = old[pair.a], old[pair.b]
        found |= {(a, b): pair.a_wins, (b, a): pair.b_wins}
        if pair.interval:
            found |= {(a, b, "lower"): pair.interval[0], (b, a, "lower"): 1 - pair.interval[1]}
    for rank in review.ranking:
        name = old[rank.candidate]
        group = min(old[other.candidate] for other in review.ranking if other.group == rank.group)
        values = (rank.strength, group, rank.separated, review.flags[rank.candidate], *(rank.interval or ()))
        found |= {(name, place): value for place, value in enumerate(values)}
    for person in review.reviewers:
        found |= {(person.reviewer, old[name]): rate for name, rate in person.win_rates.items()}
    return found


def turned(b):
    choice = {"a": "b", "b": "a"}.get(b.choice, b.choice)
    return b._replace(a=b.b, b=b.a, choice=choice, flag_a=b.flag_b, flag_b=b.flag_a)


@quick
@given(ballot_lists, st.permutations("wxyz"))
def test_renaming_candidates_changes_nothing(ballots, names):
    assert figures(ballots, dict(zip(NAMES, names, strict=True))) == pytest.approx(figures(ballots), abs=1e-7)


@quick
@given(ballot_lists, st.randoms(use_true_random=False))
def test_swapping_sides_changes_nothing(ballots, rng):
    swapped = [turned(b) if rng.random() < 0.5 else b for b in ballots]
    assert figures(swapped) == figures(ballots)


@quick
@given(ballot_lists, st.randoms(use_true_random=False))
def test_the_order_of_votes_changes_nothing(ballots, rng):
    assert figures(rng.sample(ballots, len(ballots))) == pytest.approx(figures(ballots), abs=1e-7)


@quick
@given(ballot_lists)
def test_every_interval_is_finite_has_width_and_holds_its_estimate(ballots):
    review = review_of(ballots)
    for pair in review.pairs:
        assert (pair.interval is None) == (pair.n_cases < 2)
        if pair.interval:
            assert 0 <= pair.interval[0] <= pair.win_rate <= pair.interval[1] <= 1
            assert pair.interval[0] < pair.interval[1]
    for rank in review.ranking:
        if rank.interval:
            assert -math.inf < rank.interval[0] < rank.strength < rank.interval[1] < math.inf
