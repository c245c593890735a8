"""The calls and options that users' scripts are written against, by their fixed names."""

from datetime import UTC, datetime
from urllib.parse import urlsplit

from evaluations.runs.running import run_evaluation
from tests.support.api_client import ROWS, VOTES, problem
from tests.support.html_parsing import form_of, input_of, is_finished, sides_of
from tests.support.published_records import envelope_of, fetch, keys, payload_of

JUDGES = [{"provider": "openai", "model": "judge"}]


def test_every_option_of_a_round_reaches_its_reviewers(api, study, client):
    third = [{**row, "candidate": "gamma", "output": "other"} for row in ROWS[::2]]
    api.post(f"{study}/cases", {"rows": third})
    options = {
        "reviewers": ["Reviewer 1", "Reviewer 2", "Reviewer 3"],
        "votes_per_pair": 2,
        "question": "Which is kinder?",
        "cases": ["c2", "c3", "c4"],
        "candidates": ["alpha", "gamma"],
        "deadline": "2099-06-01T17:00:00+02:00",
        "adaptive": False,
    }
    opened = api.post(f"{study}/rounds", options).json()
    assert datetime.fromisoformat(opened["deadline"]) == datetime(2099, 6, 1, 15, tzinfo=UTC)
    seen = []
    for name, link in zip(options["reviewers"], opened["links"], strict=True):
        path = urlsplit(link).path
        assert name in client.get(path).text
        page = client.post(path, follow=True)
        while not is_finished(page):
            assert "Which is kinder?" in page.text
            seen.append((input_of(page), *sorted(sides_of(page))))
            page = client.post(path, form_of(page, choice="tie")[1], follow=True)
    assert sorted(seen) == [(f"Question {n}?", "other", f"right {n}") for n in (2, 2, 3, 3, 4, 4)]


def test_null_leaves_out_any_option_of_a_round(api, study):
    names = ["reviewers", "votes_per_pair", "question", "cases", "candidates", "deadline", "adaptive"]
    assert len(api.post(f"{study}/rounds", dict.fromkeys(names)).json()["links"]) == 1
    assert api.post(f"{study}/rounds", {"adaptive": True}).json()["adaptive"] is True


def test_an_evaluation_takes_a_whole_spec(transactional_db, api, provider, monkeypatch):
    provider()
    monkeypatch.setattr("evaluations.runs.services.run_in_background", lambda id: None)
    spec = {
        "name": "support-replies",
        "cases": [{"id": "1", "input": "Where is my order?", "reference": "Sent."}],
        "candidates": [{"name": "small", "provider": "openai", "model": "cheap", "prompt": "Say: {input}"}],
        "quality_metric": "judge",
        "judges": JUDGES,
        "repeat_n": 3,
        "quality_bar": 0.7,
        "incumbent": "small",
        "volume_per_month": 100_000,
        "gates": [{"metric": "stability", "min": 0.9}, {"metric": "cost_usd", "max": 2}],
        "max_spend_usd": 5,
    }
    study = f"studies/{api.post('studies', {'name': 'empty'}).json()['id']}"
    started = api.post(f"{study}/evaluations", spec)
    assert (started.status_code, started.json().get("state")) == (202, "queued"), started.content
    run_evaluation(started.json()["id"])
    evaluation = api.get(f"{study}/report").json()["evaluation"]
    assert (evaluation["state"], evaluation["winner"], evaluation["bar"]) == ("complete", "small", 0.7)
    assert [(one["quality"], one["stability"]) for one in evaluation["candidates"]] == [(0.75, 1)]


def test_grading_takes_metrics_and_judges_together(api, provider):
    provider()
    body = {"input": "q", "output": "Lima", "reference": "Lima", "metrics": ["exact"], "judges": JUDGES}
    grade = api.post("grade", body).json()
    assert (grade["quality"], grade["metrics"]["exact"]) == (1, 1)
    assert [(one["score"], one["reason"]) for one in grade["verdicts"]] == [(0.75, "fine")]


def test_a_record_opens_without_a_key_and_shows_cases_only_when_asked(api, study):
    assert api.post(f"{study}/votes", {"votes": VOTES}).status_code == 201
    run_evaluation(api.post(f"{study}/evaluations", {"metrics": ["exact"]}).json()["id"])
    for body, shown in (({}, False), ({"show_receipts": True}, True)):
        record = api.post(f"{study}/records", body).json()
        assert fetch(record["url"]).status_code == 200
        assert ("Question 1?" in str(payload_of(record))) is shown
        assert envelope_of(record)["signatures"][0]["keyid"] in [key["kid"] for key in keys()["keys"]]


def test_a_blocked_record_is_a_conflict_with_its_caveats(api, study):
    api.post(f"{study}/cases", {"rows": [{**row, "output": None} for row in ROWS]})
    run_evaluation(api.post(f"{study}/evaluations", {"metrics": ["exact"]}).json()["id"])
    caveats = problem(api.post(f"{study}/records"), 409)["caveats"]
    assert {caveat["blocking"] for caveat in caveats} == {True}
