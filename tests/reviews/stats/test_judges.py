import random

import pytest
from sklearn.metrics import cohen_kappa_score

from reviews.stats.facts import Ballot, Exclusion, RoundFacts
from reviews.stats.judges.advice import closing_sentence
from reviews.stats.judges.comparison import compare_with_people
from reviews.stats.judges.results import Scorer
from tests.support.vote_shorthand import FINISHED, cases, record

CHOICE = {1: "a", -1: "b", 0: "tie"}


def compare(ballots, *scorers, **facts):
    return compare_with_people(RoundFacts(**FINISHED | facts), ballots, scorers)


def simulate(seed, n_cases, *, judge=0.8, person=0.8, votes=3, pairs=("xy",)):
    """Each answer is the truth with the given chance, and otherwise random. A hard case is hard for all."""
    rng, ballots, choices = random.Random(seed), [], []
    for case in range(n_cases):
        hard = rng.random() < 0.2
        for a, b in pairs:
            truth = rng.choice(["a", "a", "b", "b", "tie"])
            judged, *voted = (
                Ballot(str(case), a, b, truth if rng.random() < chance and not hard else rng.choice("ab"))
                for chance in [judge, *[person] * votes]
            )
            choices.append(judged)
            ballots += voted
    return ballots, Scorer("j", choices=choices)


@pytest.mark.parametrize("seed", range(10))
def test_kappa_is_scikit_learns_over_both_orientations(seed):
    rng = random.Random(seed)
    people, judge = ([rng.choice([1, 1, 0, -1]) for _ in range(40)] for _ in range(2))
    ballots = [
        Ballot(str(case), "x", "y", CHOICE[label])
        if case % 2
        else Ballot(str(case), "y", "x", CHOICE[-label])
        for case, label in enumerate(people)
    ]
    scores = {(str(case), "y"): 0.1 + 0.2 for case in range(40)}
    scores |= {(str(case), "x"): 0.3 + label / 10 for case, label in enumerate(judge)}
    (result,) = compare(ballots, Scorer("j", scores=scores))
    both_ways = ([*labels, *(-label for label in labels)] for labels in (people, judge))
    assert result.kappa == pytest.approx(cohen_kappa_score(*both_ways))
    assert result.agreement == sum(one == other for one, other in zip(people, judge, strict=True)) / 40
    assert result.order_flips is None


def test_a_verdict_that_changes_with_the_order_is_a_flip():
    orders = [("a", "b"), ("a", "a"), ("a", "tie"), ("tie", "both_bad"), ("b", "skip"), ("a", "a")]
    choices = [
        ballot
        for case, (first, second) in enumerate(orders)
        for ballot in (
            Ballot(f"c{case}", "alpha", "beta", first),
            Ballot(f"c{case}", "beta", "alpha", second),
        )
    ]
    (result,) = compare(cases("a", "tie", "a", "a b", "b", "skip"), Scorer("j", choices=choices))
    assert (result.n_items, result.n_both_orders, result.order_flips, result.agreement) == (5, 4, 2, 1)


def test_the_judge_and_the_people_are_both_held_to_a_single_vote():
    (result,) = compare(cases("a a b", "a a a", "b"), Scorer("j", choices=record(3, 0)))
    both = result.one_to_one
    assert (both.n_items, both.judge, both.people) == (2, pytest.approx(5 / 6), pytest.approx(2 / 3))


def test_intervals_cover_the_long_run_figures():
    pairs = ("xy", "xz", "yz")
    (truth,) = compare(*simulate(0, 12_000, pairs=pairs))
    results = [compare(*simulate(seed, 30, pairs=pairs))[0] for seed in range(1, 201)]
    for figure in ("kappa", "agreement"):
        ends = [getattr(result, f"{figure}_interval") for result in results]
        assert sum(low <= getattr(truth, figure) <= high for low, high in ends) >= 184
    gaps = [result.one_to_one.difference_interval for result in results]
    assert sum(low <= 0 <= high for low, high in gaps) >= 184


def test_full_agreement_on_a_few_cases_is_not_certainty():
    (result,) = compare(record(3, 3), Scorer("j", choices=record(3, 3)))
    assert (result.kappa, result.near_enough) == (1, "unsure")
    assert result.kappa_interval[0] < 0.4


def test_disputes_carry_both_sides_reasons_and_leave_out_excluded_reviewers():
    ballots = [
        Ballot("1", "x", "y", "tie", "R1"),
        Ballot("2", "y", "x", "a", "R1", "Right dose"),
        Ballot("2", "y", "x", "b", "R2", "Whatever"),
    ]
    scores = {("1", "x"): 1, ("1", "y"): 0, ("2", "x"): 1, ("2", "y"): 0}
    scorer = Scorer("j", scores=scores, reasons={("2", "x"): "Fluent"})
    (result,) = compare(ballots, scorer, excluded=[Exclusion(reviewer="R2", reason="Careless")])
    first, second = result.disputes
    assert (result.n_opposite, result.n_disputes, second.case) == (1, 2, "1")
    assert (first.case, first.people, first.judge) == ("2", "b", "a")
    assert [(one.about, one.text) for one in first.people_reasons + first.judge_reasons] == [
        ("y", "Right dose"),
        ("x", "Fluent"),
    ]


def test_a_lean_is_measured_against_the_peoples_own():
    ballots = [Ballot(str(case), "y", "x", "ab"[case % 2], length_a=50, length_b=500) for case in range(60)]
    always_x = Scorer("x-fan", choices=[one._replace(choice="b") for one in ballots], own_lab=frozenset("x"))
    faithful, fan = compare(ballots, always_x, Scorer("faithful", choices=ballots, own_lab=frozenset("xy")))
    for lean in (fan.length_lean, fan.own_lab_lean):
        assert (lean.judge, lean.people, lean.beyond_people) == (1, 0.5, True)
    assert (faithful.length_lean.beyond_people, faithful.own_lab_lean) == (False, None)


@pytest.mark.parametrize(
    ("options", "facts", "answer", "words"),
    [
        ({"judge": 1, "person": 0.9}, {}, "yes", "It is near enough to gate on"),
        ({"judge": 0.2}, {}, "no", "not near enough to gate on"),
        ({"judge": 1, "person": 0.9}, {"sampled": False}, "unsure", "chosen, not sampled"),
        ({"judge": 0.9, "votes": 1}, {}, "unsure", "a second vote on each pair"),
    ],
)
def test_the_closing_sentence_says_whether_to_gate(options, facts, answer, words):
    results = compare(*simulate(1, 600, **options), **facts)
    assert results[0].near_enough == answer
    assert words in closing_sentence(results)


def test_a_perfect_record_on_three_cases_does_not_come_nearest():
    ballots, scorer = simulate(1, 200, votes=1)
    results = compare(ballots, scorer, Scorer("lucky", "metric", choices=ballots[:3]), Scorer("absent"))
    assert [result.judge for result in results] == ["lucky", "j"]
    assert closing_sentence(results).startswith("The judge j comes nearest to the people")
