"""A user's tests. `test_installed.py` runs them on the wheel, in a Django project that has its own `core`."""

import asyncio
import json
import os
import sys
import time
import uuid

import pytest

import evenhand

CASES = [{"id": str(n), "input": f"say {n}", "reference": f"please {n}"} for n in range(6)]


def good(text):
    return text.replace("say", "please")


async def worse(text):
    await asyncio.sleep(0)
    return "no idea" if text[-1] in "01" else good(text)


def is_polite(output):
    return "please" in output


def by_name(report):
    return {one["candidate"]: one for one in report.data["evaluation"]["candidates"]}


@pytest.fixture
def study():
    return f"replies {uuid.uuid4()}"


@pytest.fixture(params=["here", "server"])
def place(request):
    return evenhand if request.param == "here" else evenhand.connect(os.environ["URL"], os.environ["KEY"])


def test_score_gate_and_review(place, study, tmp_path):
    first = place.evaluate(CASES, {"app": good}, study=study, metrics=["exact", is_polite], repeat_n=2)
    assert (by_name(first)["app"]["quality"], len(first.rows())) == (1, 12)
    first.save(tmp_path / "baseline.json")
    assert json.loads((tmp_path / "baseline.json").read_text()) == first.data

    def detailed(text):
        if text == "say 5":
            raise RuntimeError("out of stock")
        usage = {"prompt_tokens": 3, "completion_tokens": 2}
        return {
            "output": "Hm.",
            "cost_usd": 0.5,
            "usage": usage,
            "facts": {"ok": (text < "say 2" and 1) or 0},
        }

    second = place.evaluate(
        CASES, {"app": worse, "other": detailed}, study=study, metrics=["exact", is_polite]
    )
    app, other = by_name(second).values()
    assert (app["n_outputs"], app["metrics"]) == (6, {"exact": 4 / 6, "is_polite": 4 / 6})
    assert (other["cost_usd"], other["tokens"]["input"], other["n_errors"]) == (2.5, 15, 1)
    assert second.rows()[-1]["error"] == "RuntimeError: out of stock"
    with pytest.raises(AssertionError, match=r"(?s)max_regression +fail.*interval.*please 0.*no idea"):
        second.require("app", tmp_path / "baseline.json", max_regression=0.1)

    by_fact = place.evaluate(None, study=study, metrics=["facts.ok"])
    assert by_name(by_fact)["other"]["quality"] == 2 / 5
    with pytest.raises(evenhand.Error, match="loud is 7 for the output of 'app' on case '0'"):
        place.evaluate(None, study=study, metrics=[type("loud", (), {"__call__": lambda _: 7})()])

    assert len(set(place.review(study, reviewers=["Reviewer 1", "Reviewer 2"]).links)) == 2
    assert place.report(study).data["reviews"][0]["state"] == "open"
    with pytest.raises(evenhand.Error, match="votes_per_pairs: is not a known field") as refusal:
        place.review(study, votes_per_pairs=1)
    assert refusal.value.status in (400, 422)


def test_a_scorer_sees_the_outputs_of_a_recipe(place, study):
    recipe = {"provider": "demo", "model": "small"}
    report = place.evaluate(CASES, {"made": recipe}, study=study, metrics=[lambda output: bool(output)])
    assert (by_name(report)["made"]["kind"], by_name(report)["made"]["quality"]) == ("launched", 1)


def test_with_nothing_to_score_by_outputs_are_only_stored(place, study):
    assert place.evaluate([{"input": "Hello"}], study=study).rows() == []
    report = place.evaluate([{"input": "Hello"}], {"app": good}, study=study)
    assert (report.data["evaluation"], report.rows()[0]["output"]) == (None, "Hello")


def test_context_and_sources_reach_functions_and_scorers(place, study):
    def app(text, context):
        return {"output": text, "sources": context[:1]}

    def is_grounded(sources, context):
        return sources == context[:1]

    passages = [{"title": "Returns", "text": "30 days."}, {"title": "Post", "text": "Free."}]
    cases = [{"input": "How long?", "context": passages}]
    report = place.evaluate(cases, {"app": app}, study=study, metrics=[is_grounded])
    [row] = report.rows()
    assert (row["quality"], len(row["context"]), row["sources"][0]["text"]) == (1, 2, "30 days.")


def test_the_project_keeps_its_own_modules_and_settings(place):
    from django.conf import settings

    import core

    started = time.monotonic()
    report = place.evaluate([{"input": "Whose?", "reference": "user"}], {"app": lambda _: core.OWNER})
    report.require(min_quality=1)
    assert report.rows()[0]["latency_ms"] < (time.monotonic() - started) * 1000
    assert (settings.SECRET_KEY, "evaluations" in sys.modules) == ("the user's", False)
    with pytest.raises(evenhand.Error, match="no study 'cases'"):
        place.report("cases")
