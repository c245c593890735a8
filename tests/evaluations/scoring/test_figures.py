import random

import pytest

from evaluations.judging import Comparison
from evaluations.scoring.agent_profile import four_sides
from evaluations.scoring.differences import paired_interval
from evaluations.scoring.evaluation import summarise_again
from evaluations.scoring.gpu_prices import read_gpu_prices
from evaluations.scoring.method import Method
from evaluations.scoring.results import CaseResult, EvaluationResult
from evaluations.scoring.sameness import incumbent_references, measures_sameness
from tests.support.scored_candidates import (
    ABSENT,
    FAILED,
    alone,
    cases_of,
    codes,
    evaluate,
    judged,
    panel,
    priced,
)


def test_steady_pass_means_can_hide_unstable_cases():
    result = alone((1, 0), (0, 1))
    assert (result.quality_stdev, result.stability, result.unstable_items) == (0, 0, 2)


def test_a_range_of_exactly_the_threshold_is_stable():
    assert alone((0.80, 0.85), (0.85, 0.9)).stability == 1


def test_quality_is_the_mean_of_pass_means_and_counts_the_first_pass():
    one = alone((1, 0), (None, 0), (None, 0))
    assert (one.quality, one.n_scored, one.stability_scored_n) == (0.5, 1, 1)
    assert one.quality_stdev == pytest.approx(0.5**0.5)


def test_without_repeats_stability_is_not_measured():
    one = alone(1, 0)
    assert {one.quality_stdev, one.stability, one.unstable_items, one.stability_scored_n} == {None}


def test_a_pass_that_was_never_made_counts_as_missing():
    figures = evaluate({"a": [1]}, info={"a": {"kind": "launched"}}, repeat_n=2, quality_bar=1)
    assert (figures.result.state, figures.result.candidates[0].result) == ("partial", "indeterminate")


@pytest.mark.parametrize(("alpha", "beta", "binary"), [(8, 2, True), (2, 2, False), (5, 1, False)])
def test_the_quality_interval_covers_the_truth(alpha, beta, binary):
    rng, truth, covered = random.Random(1), alpha / (alpha + beta), 0
    for _ in range(600):
        scores = [rng.betavariate(alpha, beta) for _ in range(30)]
        low, high = alone(*[float(rng.random() < p) if binary else p for p in scores]).quality_interval
        covered += low <= truth <= high
    assert covered / 600 >= 0.93


@pytest.mark.parametrize("n", [5, 30, 200])
@pytest.mark.parametrize(
    "chances",
    [
        {1: 0.05, 0: 0.95},
        {1: 0.3, -1: 0.3, 0: 0.4},
        {1: 0.5, -1: 0.5},
        {1: 0.9, 0: 0.1},
        {0.05: 0.97, -1: 0.03},
        {0.25: 0.4, 0: 0.4, -0.5: 0.2},
    ],
)
def test_the_paired_interval_covers_the_truth(chances, n):
    rng, truth = random.Random(n), sum(gap * chance for gap, chance in chances.items())
    intervals = [
        paired_interval(rng.choices(list(chances), list(chances.values()), k=n)) for _ in range(1000)
    ]
    # The worst of these is truly 94%, and a thousand draws can miss that by two points.
    assert sum(low <= truth <= high for low, high in intervals) >= 920


def test_pairing_finds_a_steady_lead_that_separate_intervals_hide():
    base = [index / 125 for index in range(100)]
    result = evaluate({"b": [*base, 1], "a": [*(score + 0.05 for score in base), FAILED]}).result
    [difference], (a, b) = result.differences, result.candidates
    assert (difference.ahead, difference.n_cases, difference.difference) == ("a", 100, pytest.approx(0.05))
    assert a.quality_interval[0] < b.quality_interval[1]


def test_dropped_verdicts_are_counted_by_cause_and_are_not_zeros():
    figures = evaluate(
        {"a": [judged(5, "empty", 4), judged("truncated", "unparseable", "error")]}, judges=panel(3)
    )
    [one] = figures.result.candidates
    assert (one.quality, one.n_scored, one.review_required) == (0.875, 1, ["c2"])
    assert [(judge.mean, judge.n, judge.dropped) for judge in one.judges] == [
        (1, 1, {"truncated": 1}),
        (None, 0, {"empty": 1, "unparseable": 1}),
        (0.75, 1, {"error": 1}),
    ]
    assert (figures.result.state, figures.result.ungraded) == ("partial", ["c2"])
    assert "truncated" not in codes(figures)


def test_judges_disagree_from_two_points_apart():
    figures = evaluate({"a": [judged(4, 5), judged(3, 5), judged(5, "error")]}, judges=panel(2))
    [one] = figures.result.candidates
    assert (one.n_disagreements, one.review_required) == (1, ["c2", "c3"])
    assert "judge_disagreement" in codes(figures, blocking=False)


@pytest.mark.parametrize("bar", [None, 0.75])
def test_a_judge_that_would_pick_another_is_named(bar):
    split = evaluate({"a": [judged(5, 5, 1)], "b": [judged(2, 2, 5)]}, judges=panel(3), quality_bar=bar)
    assert [(flip.judge, flip.pick) for flip in split.result.judge_flips] == [("openai:j3", "b")]
    assert "single_judge_flip" in codes(split)
    gap = {"a": [judged(5, 5, "error")], "b": [judged(2, 2, 2)]}
    assert evaluate(gap, judges=panel(3), quality_bar=bar).result.judge_flips == []


def test_judge_spend_is_kept_apart_and_says_when_it_is_incomplete():
    paid = judged(5, "error", verdict={"cost_usd": 0.25}, cost_usd=1)
    result = evaluate({"a": [paid]}, judges=panel(2)).result
    assert (result.judge_cost_usd, result.judge_cost_complete, result.candidates[0].cost_usd) == (
        0.25,
        True,
        1,
    )
    assert not evaluate({"a": [paid, judged(5, 5)]}, judges=panel(2)).result.judge_cost_complete


def test_order_flips_are_counted_for_each_judge():
    pair = Comparison(opponent="b", score=0.5, shown_first=1, shown_second=0, order_flip=True)
    assert (
        alone(judged(3, verdict={"comparisons": [pair]}), judged(5), judges=panel(1)).judges[0].order_flips
        == 1
    )


def test_a_shared_lab_is_reported():
    judges = [{"provider": "openai", "model": "j1", "lab": "OpenAI"}]
    for model, raised in [("gpt-4o", True), ("claude-haiku-4-5", False)]:
        figures = evaluate({"a": [judged(5)]}, info={"a": {"model": model}}, judges=judges)
        assert ("judge_same_lab" in codes(figures)) == raised


@pytest.mark.parametrize(("served", "raised"), [("gpt-4o-2024-08-06", False), ("gpt-4o-mini", True)])
def test_a_snapshot_is_recorded_and_another_model_is_a_substitution(served, raised):
    figures = evaluate({"a": [{"call": {"served_model": served}}]}, info={"a": {"model": "gpt-4o"}})
    assert figures.result.candidates[0].served_models == [served]
    assert ("substituted_model" in codes(figures)) == raised


@pytest.mark.parametrize(
    ("candidates", "blocking"),
    [
        ({"a": [1, 0], "b": [0, 0]}, set()),
        ({"a": [1, None], "b": [0, None]}, set()),
        ({"a": [1, None], "b": [None, 1]}, {"different_subsets"}),
        ({"a": [1, None], "b": [1, 1]}, {"different_subsets", "unequal_counts"}),
        ({"a": [1, FAILED], "b": [1, ABSENT]}, {"unanswered_cases"}),
        ({"a": [1, {**FAILED, "call": {"truncated": True}}]}, {"unanswered_cases", "truncated"}),
        ({"a": [{"quality": 1, "call": {"placeholder": True}}]}, {"placeholder"}),
        ({"a": [judged(5, verdict={"placeholder": True})]}, {"placeholder"}),
    ],
)
def test_caveats_block_only_when_they_should(candidates, blocking):
    assert codes(evaluate(candidates), blocking=True) == blocking


def test_thirty_cases_are_no_small_sample():
    assert ["small_sample" in codes(evaluate({"a": [1] * n})) for n in (29, 30)] == [True, False]


def test_the_incumbent_stands_in_only_where_there_is_no_reference():
    method = Method(incumbent="old")
    assert measures_sameness(method, has_references=False)
    assert not measures_sameness(method, has_references=True)
    assert not measures_sameness(Method(incumbent="old", metrics=["json_valid"]), has_references=False)
    outputs = [("1", 2, "late"), ("1", 1, "first"), ("2", 1, None), ("2", 2, "retry"), ("3", 1, None)]
    assert incumbent_references(outputs) == {"1": "first", "2": "retry"}
    assert "sameness" in codes(evaluate({"old": [1]}, incumbent="old", evidence={"sameness": True}))


def test_absent_facts_stay_absent_on_every_side():
    one = alone({"quality": 1, "facts": {"retries": 2, "tests_failed": 0}, "evidence": {"diff": "+"}}, 0)
    lines = {side: {line.label: line.value for line in lines} for side, lines in four_sides(one).items()}
    assert lines == {
        "correctness": {"Failed outputs": 0, "Outputs with diff": 1, "Tests failed": 0},
        "quality": {"Quality": 0.5},
        "execution": {"Retries": 2},
        "economics": {},
    }
    assert [(fact.name, fact.mean, fact.n) for fact in one.facts] == [
        ("tests_failed", 0, 1),
        ("retries", 2, 1),
    ]


def test_a_saved_report_gives_the_same_figures_again_and_an_edited_one_does_not():
    usage = {"input_tokens": 9, "output_tokens": 3, "latency_ms": 7, "facts": {"rework": 1}}
    candidates = {
        "a": [
            (judged(5, 2, cost_usd=0.1, **usage), judged(4, "error", cost_usd=0.2)),
            (FAILED, judged(3, 3)),
        ],
        "b": [priced(0.5, 0.3, call={"served_model": "other", "retries": 1}), ABSENT],
    }
    figures = evaluate(
        candidates,
        info={"b": {"model": "m", "kind": "launched", "recipe": {"prompt": "{input}"}, "strategy": "loop"}},
        evidence={"gpu_prices": read_gpu_prices()},
        judges=panel(2),
        rubric="standard",
        metrics=["judge", "wer:normalize=true"],
        quality_bar=0.2,
        gates=[{"metric": "rework", "max": 1}],
        incumbent="b",
        volume_per_month=10,
    )
    saved = EvaluationResult.model_validate_json(figures.result.model_dump_json())
    cases = [CaseResult.model_validate_json(case.model_dump_json()) for case in cases_of(candidates)]
    assert summarise_again(saved, cases) == figures
    cases[0].outputs[0].quality = 1
    assert summarise_again(saved, cases).result != saved
