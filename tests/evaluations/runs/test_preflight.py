"""What is refused, or estimated, before anything is spent or stored."""

import pytest

from evaluations.models import Case, Evaluation
from evaluations.runs import estimating
from tests.support.api_client import problem
from tests.support.evaluation_runs import cases, launch, rows, save
from tests.support.mock_provider import KEY, Raw

REFUSED = [
    ({"candidates": [launch("a", provider="nobody")]}, "no such provider"),
    ({"candidates": [launch("a", "unnamed", "app")]}, "no such app"),
    ({"candidates": [launch("a", prompt="Hello")]}, "no case would reach it"),
    ({"candidates": [launch("a", prompt="{question}")]}, "no input has the field {question}"),
    ({"candidates": [launch("a", provider="anthropic", parameters={"seed": 1})]}, "seed"),
    ({"candidates": [launch("a", transcribe=True)]}, "recording"),
    ({"candidates": [launch("a"), launch("a")]}, "given twice"),
    ({"candidates": [{"name": "a", "model": "cheap"}]}, "give it a provider"),
    ({"gates": [{"metric": "stability", "min": 0.9}]}, "repeat"),
    ({"gates": [{"metric": "bleu", "min": 0.9}]}, "bleu"),
    ({"judges": ["vllm:j", "vllm:j"]}, "judges"),
    ({"incumbent": "b"}, "not a candidate"),
    ({"cases": [{"input": "q"}], "metrics": ["exact"]}, "no case has a reference"),
    ({"judges": ["vllm:j"], "judge_evidence": ["diff"]}, "no output has the evidence"),
    ({"retry_failed": True}, "no earlier evaluation"),
    ({"cases": [{"input": "q", "expected": "a"}]}, "'expected' would be taken for a candidate's outputs"),
    ({"cases": "cases.csv"}, "cases"),
    ({"apps": {"x": {"command": "true"}}}, "apps: is not a known field"),
    ({"hosts": {"x": {}}}, "hosts: is not a known field"),
    ({"prices": {}}, "prices: is not a known field"),
    ({"candidates": [launch("a", command="true")]}, "command: is not a known field"),
]


@pytest.mark.parametrize(("change", "words"), REFUSED)
def test_a_spec_that_cannot_work_is_refused(us, provider, change, words):
    mock = provider()
    spec = {"cases": cases(2), "candidates": [launch("a")], **change}
    assert words in problem(us.ask(**spec), 400)["detail"]
    assert (mock.calls, Case.objects.count(), Evaluation.objects.count()) == (0, 0, 0)


def test_a_cap_needs_the_price_of_a_third_party_but_not_of_a_local_model(us, provider, monkeypatch):
    provider()
    us.hand_in(rows(2))
    spec = {"judges": ["vllm:j"], "max_spend_usd": 1}
    assert "The cap leaves out vllm:j" in us.ask(**spec, dry_run=True).json()["notes"][0]
    assert us.evaluate(**spec)["evaluation"]["state"] == "complete"
    monkeypatch.setattr("evaluations.providers.gateway.Gateway.third_party", lambda *_: "elsewhere")
    assert "no known price for vllm:j" in problem(us.ask(**spec), 400)["detail"]


def test_null_asks_for_a_settings_default(us, provider):
    provider()
    nulls = dict.fromkeys(["metrics", "judges", "gates", "repeat_n", "tags", "concurrency", "quality_bar"])
    report = us.evaluate(cases=cases(2), candidates=[launch("a", prompt=None, parameters=None)], **nulls)
    assert report["evaluation"]["quality_metric"] == "token_f1"
    assert "colour: is not a known field" in problem(us.ask(colour=None), 400)["detail"]


def test_a_client_cannot_give_an_address(us, provider):
    mock = provider()
    for candidate in (
        launch("a", base_url=mock.url),
        launch("a", provider=mock.url),
        launch("a", mock.url, "app"),
        launch("a", parameters={"base_url": mock.url}),
    ):
        problem(us.ask(cases=cases(1), candidates=[candidate]), 400)
    judges = [{"provider": "openai", "model": "cheap", "url": mock.url}]
    problem(us.api.post("grade", {"output": "a", "judges": judges}), 400)
    assert (mock.calls, mock.listings) == (0, [])


def test_a_missing_or_refused_key_is_named_and_never_shown(us, provider, monkeypatch):
    mock = provider(models=Raw(401, {"error": {"message": f"Incorrect API key {KEY}"}}))
    us.hand_in(rows(2))
    refused = problem(us.ask(judges=["openai:cheap"]), 400)["detail"]
    assert ("OPENAI_API_KEY" in refused, KEY in refused) == (True, False)
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "Set OPENAI_API_KEY" in problem(us.ask(judges=["openai:cheap"]), 400)["detail"]
    assert mock.calls == 0


def test_a_misspelt_model_costs_one_probe_that_holds_no_data(us, provider):
    mock = provider(lambda request: Raw(404, "model not found"), models=["cheap"])
    response = us.ask(cases=cases(5), candidates=[launch("a", "chaep"), launch("b", "chaep")])
    assert "It lists cheap" in problem(response, 400)["detail"]
    assert [request.text for request in mock.requests] == ["Say OK."]


def test_handed_in_and_launched_outputs_never_share_a_name(us, provider):
    provider()
    us.hand_in(rows(1))
    assert "another name" in problem(us.ask(candidates=[launch("alpha")]), 400)["detail"]
    us.evaluate(candidates=[launch("model")])
    assert (
        "another name"
        in problem(us.api.post("studies/study/cases", {"rows": rows(1, ["model"])}), 400)["detail"]
    )


@pytest.mark.parametrize("mode", ["pointwise", "side_by_side", "pairwise"])
def test_a_dry_run_counts_the_calls_that_the_run_makes(us, provider, mode):
    mock = provider()
    us.hand_in(rows(3, ["people"]))
    spec = {
        "candidates": [launch("a"), launch("b", "dear", replicates=3)],
        "judges": ["openai:cheap", "vllm:j"],
        "judge_mode": mode,
        "repeat_n": 2,
    }
    found = us.ask(**spec, dry_run=True).json()
    assert (mock.calls, Evaluation.objects.count(), found["unpriced"]) == (0, 0, ["vllm:j"])
    assert found["estimated_cost_usd"] > 0
    us.evaluate(**spec)
    assert mock.calls == found["calls"]


def test_a_large_study_is_counted_whole_and_priced_from_a_sample(us, provider, monkeypatch):
    provider()
    ragged = [
        {**row, "output": "word " * (place // 10)} for place, row in enumerate(rows(1200, ["a", "b"])[7:])
    ]
    us.hand_in([*ragged, {**cases(1)[0], "candidate": "a", "error": "failed"}])
    sampled = us.ask(judges=["openai:cheap"], dry_run=True).json()
    monkeypatch.setattr(estimating, "PRICED_CASES", 1200)
    whole = us.ask(judges=["openai:cheap"], dry_run=True).json()
    assert sampled["calls"] == whole["calls"] == len(ragged)
    assert sampled["estimated_cost_usd"] == pytest.approx(whole["estimated_cost_usd"], rel=0.03)


def test_a_dry_run_on_the_command_line_stores_nothing(cli, provider):
    mock = provider()
    spec = save(cli, "spec.json", {"cases": cases(4), "candidates": [launch("a")]})
    said = cli("eval", spec, "--judge", "openai:dear", "--dry-run", env=mock.env).stdout
    assert said.startswith("8 calls: 4 to candidates, 4 to judges. Estimated cost: $")
    assert ("no study" in cli("report", "spec", code=3).stderr, mock.calls) == (True, 0)


def test_the_operators_providers_are_listed_by_name_alone(us, provider, monkeypatch):
    provider()
    for name in ("ANTHROPIC_API_KEY", "OLLAMA_BASE_URL"):
        monkeypatch.delenv(name)
    providers = ["openai", "gemini", "openrouter", "azure", "vllm", "llamacpp", "demo"]
    assert us.api.get("providers").json() == {"providers": providers, "apps": ["mock"]}
