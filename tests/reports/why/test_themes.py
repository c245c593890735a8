"""A model sorts the reasons. It cannot change a count or a quote, however it replies."""

import json
import re

import pytest

from core.errors import Conflict
from evaluations.models import BatchReply, CallBatch
from evaluations.runs.batch_running import run_batch
from reports.models import StoredFigures
from tests.support.api_client import EVERY_SCOPE, api_for
from tests.support.html_parsing import parse
from tests.support.mock_provider import Raw, Say
from tests.support.published_records import payload_of

REASONS = [f"A is {'rude' if n % 3 else 'mistaken'} ({n})." for n in range(45)]


@pytest.fixture
def study(api, make_study):
    study = make_study(
        [{"id": f"c{n}", "input": f"Private {n}", "zebra": "x", "yak": "y"} for n in range(45)]
    )
    votes = [
        {"case": f"c{n}", "a": "zebra", "b": "yak", "choice": "b", "reviewer": "Reviewer 1", "reason": reason}
        for n, reason in enumerate(REASONS)
    ]
    api.post("studies/study/votes", {"votes": votes})
    return study


def sorter(request):
    if '{"themes"' in request.text:
        return {"themes": ["Bad manners", "Errors"], "counts": [900, 900]}
    lines = re.findall(r"^(\d+)\. .*is (rude|mistaken)", request.text, re.M)
    return {
        "assignments": [
            {"reason": int(n), "theme": 1 + (word != "rude"), "quote": "Forged"} for n, word in lines
        ]
    }


def sort(api, **body):
    started = api.post("studies/study/themes", {"judge": "openai:cheap", "candidate": "zebra", **body})
    assert started.status_code == 202, started.content
    run_batch(started.json()["id"])
    return api.get("studies/study/themes?candidate=zebra").json()["sorting"]


def counts(api):
    why = api.get("studies/study/why?candidate=zebra").json()
    assert {one["original"] for one in why["reasons"]} <= {*REASONS, "A is late."}
    themes = why["themes"]
    return themes and ({one["name"]: one["n_reasons"] for one in themes["themes"]}, themes["n_unsorted"])


def test_the_model_assigns_and_the_code_counts(api, study, provider, signed_in):
    mock = provider(sorter)
    assert sort(api)["state"] == "complete"
    assert counts(api) == ({"Bad manners": 30, "Errors": 15}, 0)
    assert not re.search("zebra|yak|Reviewer 1|Private", "".join(one.text for one in mock.requests))
    page = signed_in.get(f"/studies/{study.id}/why?candidate=zebra").content
    assert b"Model-made" in page
    assert b"Forged" not in page
    links = parse(page).xpath("//a[text()='Its cases']/@href")
    assert [signed_in.get(one).context["page"].paginator.count for one in links] == [30, 15]

    api.post("studies/study/cases", {"rows": [{"id": "c0", "input": "Private 0", "zebra": "z", "yak": "y"}]})
    late = {"case": "c0", "a": "zebra", "b": "yak", "choice": "b", "reason": "A is late."}
    api.post("studies/study/votes", {"votes": [late]})
    assert counts(api) == ({"Bad manners": 30, "Errors": 14}, 1)


def test_no_record_holds_it_and_it_goes_with_its_study(api, study, provider, team):
    provider(sorter)
    sort(api)
    assert counts(api)
    record = api.post("studies/study/records").json()
    assert not re.search("manners|rude", json.dumps(payload_of(record)))
    assert api_for(team, scopes=EVERY_SCOPE).send("DELETE", "studies/study").status_code == 200
    assert [model.objects.count() for model in (CallBatch, BatchReply, StoredFigures)] == [0, 0, 0]


@pytest.mark.parametrize(
    "reply",
    [
        "Sure! Here they are.",
        {"themes": [7, None, "", "x" * 500], "assignments": "all"},
        {
            "assignments": [
                {"reason": 99, "theme": 1},
                {"reason": 1, "theme": -1},
                {"reason": True, "theme": 1},
                3,
            ]
        },
        {"assignments": [{"reason": 1, "theme": 1}, {"reason": 1, "theme": 2}]},
        Say({"themes": ["Cut"], "assignments": [{"reason": 1, "theme": 1}]}, finish="length"),
    ],
)
def test_poor_replies_leave_the_earlier_themes(api, study, provider, reply):
    provider(sorter)
    sort(api)
    provider(lambda _: reply)
    for themes in ([], ["One", "Two"]):
        with pytest.raises(Conflict, match="Try another model"):
            sort(api, themes=themes)
    assert counts(api) == ({"Bad manners": 30, "Errors": 15}, 0)


def test_the_reasons_of_a_failed_call_are_under_no_theme(api, study, provider):
    provider(lambda request: Raw(400, {"error": "no"}) if "(44)" in request.text else sorter(request))
    sort(api, themes=["Mine", "Errors"])
    assert counts(api) == ({"Mine": 26, "Errors": 14}, 5)


def test_a_capped_run_carries_on_without_paying_twice(api, study, provider):
    mock = provider(sorter)
    assert sort(api, max_spend_usd=0)["state"] == "partial"
    assert (counts(api), mock.requests) == (None, [])
    provider(lambda request: sorter(request) if '{"themes"' in request.text else "No.")
    with pytest.raises(Conflict, match="no reason under a theme"):
        sort(api)
    mock = provider(sorter)
    assert sort(api)["state"] == "complete"
    assert (len(mock.requests), CallBatch.objects.count()) == (3, 1)


def test_the_page_says_who_will_see_the_words_before_it_sends_any(api, study, provider, signed_in):
    mock = provider(sorter)
    address, form = (
        f"/studies/{study.id}/why/themes?candidate=zebra",
        {"provider": "openai", "model": "cheap"},
    )
    assert b"will be sent to openai:cheap (at a local address)" in signed_in.post(address, form).content
    assert (mock.requests, CallBatch.objects.count()) == ([], 0)
    running = signed_in.post(address, form | {"confirmed": 4}).url
    assert b"Cancel the run" in signed_in.get(running).content
    run_batch(CallBatch.objects.get().id)
    assert b"Bad manners" in signed_in.get(running, follow=True).content
