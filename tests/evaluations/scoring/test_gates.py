import itertools
import random
import statistics
from fractions import Fraction

import pytest

from core.errors import BadInput
from core.schema import parse
from evaluations.scoring.gates import check_gates
from evaluations.scoring.method import Method, build_metrics, metric_order
from tests.support.scored_candidates import ABSENT, FAILED, alone, codes, evaluate, priced


def gate(entries, metric, metrics=(), **limits):
    return alone(*entries, metrics=metrics, gates=[{"metric": metric, **limits}]).gates[0]


@pytest.mark.parametrize("missing", [None, FAILED, ABSENT])
@pytest.mark.parametrize(
    ("scores", "bar", "outcome"),
    [((1, 1, 1), 0.75, "pass"), ((1, 1, 1), 0.9, "indeterminate"), ((1, 0, 0), 0.6, "fail")],
)
def test_the_bar_is_held_over_all_cases(scores, bar, outcome, missing):
    figures = evaluate({"a": [*scores, missing]}, quality_bar=bar)
    assert figures.result.candidates[0].bar.result == outcome
    assert figures.result.winner == ("a" if outcome == "pass" else None)
    assert "partial_gate" in codes(figures, blocking=True)


def test_thresholds_are_inclusive_decimals():
    assert alone(*[0.1] * 10, quality_bar=0.1).result == "pass"
    rng = random.Random(1)
    for _ in range(300):
        cents = [rng.randrange(101) for _ in range(rng.choice([2, 4, 5, 10]))]
        exact = float(Fraction(sum(cents), 100 * len(cents)))
        assert gate([cent / 100 for cent in cents], "quality", min=exact, max=exact).result == "pass"


def test_a_near_miss_fails_and_does_not_read_as_a_hit():
    bar = alone(0.7999999, quality_bar=0.8).bar
    assert (bar.result, bar.reason) == ("fail", "quality is 0.7999999; it must be at least 0.8.")


def test_an_error_rate_metric_has_no_worst_value():
    rows = [{"quality": 0.9, "metrics": {"wer": 0.1}}] * 9
    assert gate(rows, "wer", ["wer"], max=0.1).result == "pass"
    assert gate([*rows, FAILED], "wer", ["wer"], max=0.5).result == "indeterminate"
    assert gate([*rows, FAILED], "wer", ["wer"], max=0.05).result == "fail"


def test_a_gate_on_the_error_rate_leaves_absent_outputs_open():
    outcomes = [gate([1, 1, FAILED, ABSENT], "error_rate", max=limit).result for limit in (0.2, 0.25, 0.5)]
    assert outcomes == ["fail", "indeterminate", "pass"]


def test_an_incomplete_cost_can_fail_a_gate_but_never_pass_it():
    assert gate([priced(1, 0.1), priced(1, 0.2)], "cost_usd", max=0.3).result == "pass"
    assert gate([priced(1, 0.1), priced(1, 0.2)], "cost_per_case_usd", max=0.14).result == "fail"
    assert gate([priced(1, 0.1), 1], "cost_usd", max=100).result == "indeterminate"
    assert gate([priced(1, 0.1), 1], "cost_usd", max=0.05).result == "fail"
    assert gate([FAILED], "cost_usd", max=1).result == "indeterminate"


def test_latency_bounds_are_the_extremes_of_every_way_to_fill_the_gaps():
    for n_known, n_missing in itertools.product(range(1, 5), range(4)):
        known = [100.0 * (index + 1) for index in range(n_known)]
        bounds = gate([{"latency_ms": ms} for ms in known] + [1] * n_missing, "latency_ms", max=1).bounds
        fills = itertools.product([0, 150, 1e9], repeat=n_missing)
        medians = [statistics.median([*known, *fill]) for fill in fills]
        assert (bounds.low, bounds.high) == (min(medians), max(medians) if max(medians) < 1e6 else None)


def test_a_stable_case_with_a_pass_missing_is_not_yet_known_to_be_stable():
    bounds = gate([(1, 1, 1), (1, 1, None), (1, 0, None), (None,) * 3], "stability", min=0.5).bounds
    assert (bounds.low, bounds.high) == (0.25, 0.75)


def test_a_fact_that_was_not_reported_is_not_zero():
    rows = [{"facts": {"crashes": 0, "hops": 3}}, {"facts": {"hops": 1}}]
    assert gate(rows, "crashes", max=0).result == "indeterminate"
    assert gate(rows, "facts.hops", max=2).result == "pass"
    assert gate(rows, "hops.total", max=3).result == "fail"


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"metric": "stability", "min": 0.9}, "needs repeats"),
        ({"metric": "qualty", "min": 0.9}, "'qualty' is not measured"),
        ({"metric": "wer", "max": 0.2}, "'wer' is not measured"),
        ({"metric": "exact", "min": 90}, "from 0 to 1"),
        ({"metric": "quality"}, "needs a min or a max"),
        ({"metric": "cost_usd", "min": 2, "max": 1}, "min above its max"),
    ],
)
def test_a_gate_that_could_never_be_decided_is_refused(written, message):
    with pytest.raises(BadInput, match=rf"gates\.0: .*{message}"):
        check_gates(parse(Method, {"metrics": ["exact"], "gates": [written]}))


def test_handed_in_passes_and_facts_can_be_gated():
    method = Method(gates=[{"metric": "stability", "min": 1}, {"metric": "hops", "max": 3}])
    check_gates(method, facts=["hops"], repeated=True)
    with pytest.raises(BadInput, match="hops"):
        check_gates(method, repeated=True)


@pytest.mark.parametrize(
    ("settings", "order"),
    [
        ({}, ["token_f1"]),
        ({"judges": ["openai:j"]}, ["judge"]),
        ({"judges": ["openai:j"], "metrics": ["exact"]}, ["exact", "judge"]),
        ({"metrics": ["exact", "Judge"], "quality_metric": "judge"}, ["judge", "exact"]),
    ],
)
def test_judges_rank_unless_a_metric_is_named_first(settings, order):
    method = Method(**settings)
    assert metric_order(method) == order
    assert [metric.name for metric in build_metrics(method)] == [name for name in order if name != "judge"]
