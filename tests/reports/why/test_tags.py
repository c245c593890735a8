"""Naming tags, with allowance for how many there are."""

import random

import pytest
from scipy import stats

from reports.why.tags import Measure, Standing, compare_tags


def votes(rng, rates, n_cases, **options):
    """One vote on each case, which has one tag."""
    won = [(float(rng.random() < rate), tag) for tag, rate in enumerate(rates) for _ in range(n_cases)]
    return Measure("votes", "votes", "", [Standing(x, 1 - x, [f"t{tag}"]) for x, tag in won], **options)


def named(*measures):
    return {one.tag for one in compare_tags(measures).results if one.behind or one.weaker}


def test_between_equals_with_many_tags_one_is_seldom_named():
    rng = random.Random(7)
    studies = [votes(rng, [0.5] * 30, 20) for _ in range(200)]
    assert sum(bool(named(one)) for one in studies) <= 10

    def unallowed(measure):
        alone = (measure._replace(cases=measure.cases[at : at + 20]) for at in range(0, 600, 20))
        return any(map(named, alone))

    assert sum(map(unallowed, studies[:50])) > 15


@pytest.mark.parametrize(("watched", "n_cases"), [(False, 40), (True, 60)])
def test_a_real_weakness_is_found_among_many(watched, n_cases):
    rng = random.Random(3)
    found = [named(votes(rng, [0.1] + [0.5] * 14, n_cases, watched=watched)) for _ in range(20)]
    assert found.count({"t0"}) >= 18


def test_the_interval_is_students_with_the_risk_shared_out():
    measure = votes(random.Random(1), [0.2, 0.9, 0.9], 30)
    tags = compare_tags([measure])
    gaps = [one.own - one.rivals for one in measure.cases[:30]] + [1, -1]
    assert tags.n_comparisons == 6
    assert tags.results[0].gap_interval == pytest.approx(
        stats.ttest_1samp(gaps, 0).confidence_interval(1 - 0.05 / 6)
    )


def test_a_leader_can_be_weaker_on_a_tag_without_being_behind():
    [worst, *_] = compare_tags([votes(random.Random(2), [0.5, 0.95, 0.95], 80)]).results
    assert (worst.tag, worst.behind, worst.weaker) == ("t0", False, True)


def test_more_faults_are_worse_and_a_lone_candidate_is_set_against_itself():
    cases = [Standing(float(tag == "hard"), None, [tag]) for tag in ("hard", "easy") * 20]
    assert named(Measure("rating", "faults", "", cases, more_is_worse=True)) == {"hard"}
    assert named(Measure("score", "exact", "", cases)) == {"easy"}
