import json

import pytest

from core.errors import BadInput
from evaluations.scoring.evaluation import with_bar
from evaluations.scoring.gpu_prices import read_gpu_prices
from tests.support.scored_candidates import FAILED, alone, codes, evaluate, priced

TIERS = {"large": [priced(1, 0.5)] * 2, "medium": [priced(0.8, 0.2)] * 2, "small": [priced(0.5, 0.01)] * 2}


def winner(candidates, **settings):
    return evaluate(candidates, **settings).result.winner


@pytest.mark.parametrize(("bar", "name"), [(0.5, "small"), (0.8, "medium"), (0.81, "large"), (None, None)])
def test_the_cheapest_that_passes_wins(bar, name):
    assert winner(TIERS, quality_bar=bar) == name


def test_without_a_winner_the_result_says_why():
    assert "no quality bar" in evaluate(TIERS).result.winner_reason
    gated = evaluate(TIERS, quality_bar=0.9, gates=[{"metric": "cost_usd", "max": 0.5}]).result
    assert gated.winner is None
    assert "no candidate passes the bar of 0.9 and every gate" in gated.winner_reason
    assert "missing" in evaluate({"a": [1, None]}, quality_bar=0.9).result.winner_reason


def test_a_candidate_with_no_score_never_wins():
    assert winner({"a": [FAILED]}, quality_bar=0) is None


def test_an_unpriced_candidate_wins_only_when_no_priced_one_passes():
    candidates = {"priced": [priced(0.7, 9)], "good": [0.8], "best": [0.9]}
    assert (winner(candidates, quality_bar=0.7), winner(candidates, quality_bar=0.8)) == ("priced", "best")


def test_a_part_priced_candidate_does_not_look_cheapest():
    figures = evaluate({"part": [priced(1, 0.0016), 1], "whole": [priced(1, 1)] * 2}, quality_bar=1)
    part = figures.result.candidates[0]
    assert figures.result.winner == "whole"
    assert (part.cost_usd, part.cost_complete, part.cost_per_case_usd) == (0.0016, False, None)
    assert "part: 1 of 2 outputs priced" in next(
        one.text for one in figures.caveats if one.code == "unpriced"
    )


def test_free_is_a_price_and_equal_costs_go_to_quality():
    assert winner({"free": [priced(0.8, 0)], "paid": [priced(1, 0.01)]}, quality_bar=0.5) == "free"
    tied = {"a": [priced(0.8, 0.3), priced(0.8, 0)], "b": [priced(1, 0.1), priced(1, 0.2)]}
    assert winner(tied, quality_bar=0.5) == "b"


def test_being_run_more_often_does_not_make_a_candidate_dearer():
    assert winner({"thrice": [(priced(1, 1),) * 3], "once": [priced(1, 2)]}, quality_bar=1) == "thrice"


def test_an_output_that_is_judged_again_is_paid_for_once():
    again = {"quality": 1, "judged_again": True}
    one = alone(
        (priced(1, 2, latency_ms=5), again),
        (FAILED, {**FAILED, "judged_again": True}),
        gates=[{"metric": "cost_usd", "max": 2}],
    )
    assert (one.cost_usd, one.cost_complete, one.n_errors, one.n_outputs, one.result) == (
        2,
        True,
        1,
        2,
        "pass",
    )


@pytest.mark.parametrize("bar", [None, 0.4, 0.8, 1])
def test_another_bar_gives_what_a_fresh_evaluation_would(bar):
    candidates = {**TIERS, "holed": [priced(1, 0.001), FAILED]}
    stored = evaluate(candidates, quality_bar=0.6).result
    before = stored.model_dump()
    assert with_bar(stored, bar) == evaluate(candidates, quality_bar=bar)
    assert stored.model_dump() == before


def test_a_bar_outside_the_scale_is_refused():
    with pytest.raises(BadInput, match="quality_bar"):
        with_bar(evaluate(TIERS).result, 80)


def test_projection_is_at_list_price_and_savings_are_against_the_incumbent():
    cheap = priced(1, 0.001, call={"list_cost_usd": 0.002})
    figures = evaluate(
        {"new": [cheap] * 2, "old": [priced(1, 0.004)] * 2}, incumbent="old", volume_per_month=1000
    )
    new, old = figures.result.candidates
    assert (new.cost_usd, new.projected_api_usd_per_month, old.projected_api_usd_per_month) == (0.002, 2, 4)
    assert (new.savings.share, new.savings.projected_usd_per_month, old.savings) == (0.75, 2, None)
    assert not {"no_incumbent", "unpriced"} & codes(figures)


def test_self_hosting_uses_the_operators_table(tmp_path, monkeypatch):
    assert len(read_gpu_prices().offers) >= 3
    rates = {"input_tokens_per_second": 1000, "output_tokens_per_second": 100}
    table = {"as_of": "2026-01-01", "offers": [{"cloud": "ours", "gpu": "L4", "usd_per_hour": 2, **rates}]}
    (tmp_path / "gpus.json").write_text(json.dumps(table))
    monkeypatch.setenv("EVENHAND_GPU_PRICES", str(tmp_path / "gpus.json"))
    settings = {"volume_per_month": 3600, "evidence": {"gpu_prices": read_gpu_prices()}}
    one = alone({"input_tokens": 1000, "output_tokens": 200}, **settings)
    assert [(cost.gpu_hours, cost.usd_per_month) for cost in one.self_hosted] == [(3, 6)]
    assert (one.cost_usd, one.projected_api_usd_per_month, one.tokens.input) == (None, None, 1000)
    assert alone(1, **settings).self_hosted == []
