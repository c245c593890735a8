import csv
import io
import json

import pytest

from evaluations.metrics import metric_names
from evaluations.models import Evaluation, Output
from teams.models import AuditEvent
from tests.support.api_client import ROWS, VOTES, problem


def read_pages(api, path):
    pages = [api.get(path).json()]
    while pages[-1]["next"]:
        pages.append(api.get(pages[-1]["next"].partition("/api/v1/")[2]).json())
    return pages


def test_a_study_is_found_by_id_or_name_and_its_name_is_taken_once(api, study):
    found = api.get(study).json()
    assert (found["n_cases"], found["candidates"]) == (4, ["alpha", "beta"])
    assert api.get("studies/study").json() == found
    assert [one["id"] for one in api.get("studies?name=study").json()["results"]] == [found["id"]]
    assert found["id"] in problem(api.post("studies", {"name": "study"}), 409)["detail"]


def test_following_next_gives_each_item_once(api):
    names = [f"study {n}" for n in range(5)]
    for name in names:
        api.post("studies", {"name": name})
    pages = read_pages(api, "studies?limit=2")
    assert [[one["name"] for one in page["results"]] for page in pages] == [names[:2], names[2:4], names[4:]]
    assert api.get(f"studies?offset={10**30}").json() == {"count": 5, "next": None, "results": []}


def test_next_keeps_the_filter_and_a_name_that_needs_escaping(api):
    api.post("studies", {"name": "50% é?"})
    api.post("studies/50%25%20%C3%A9%3F/cases", {"rows": ROWS})
    pages = read_pages(api, "studies/50%25%20%C3%A9%3F/cases?limit=1&id=c4&id=c2")
    assert [case["id"] for page in pages for case in page["results"]] == ["c2", "c4"]


def test_cases_show_scores_only_beside_the_text_that_was_scored(api, study, ids):
    def first_output():
        output = api.get(f"{study}/cases").json()["results"][0]["outputs"][0]
        return output["output"], output["quality"]

    assert first_output() == ("right 1", 1.0)
    api.post(f"{study}/cases", {"rows": [{**ROWS[0], "output": "changed"}]})
    assert first_output() == ("changed", None)


def test_rows_mean_what_they_would_in_a_file(api):
    rows = '[{"id": 1.1, "input": "a", "x": 0.5}, {"id": 1.10, "input": {"k": [1.50]}, "x": "b", "y": 2}]'
    for name in ("posted", "uploaded"):
        api.post("studies", {"name": name})
    api.post("studies/posted/cases", f'{{"rows": {rows}}}'.encode())
    api.upload("studies/uploaded/cases", "rows.json", rows.encode())
    posted = api.get("studies/posted/cases").json()
    assert [case["id"] for case in posted["results"]] == ["1.1", "1.10"]
    assert posted == api.get("studies/uploaded/cases").json()


def test_an_upload_takes_the_reading_options(api):
    api.post("studies", {"name": "s"})
    content = "Question,old,new,patient_name\nDrink?,café,thé,private\n".encode("windows-1252")
    assert "a.csv" in problem(api.upload("studies/s/cases", "a.csv", content), 400)["detail"]
    assert (
        problem(api.upload("studies/s/cases", "a.csv", content, map="input"), 400)["errors"][0]["field"]
        == "map"
    )
    options = {"encoding": "windows-1252", "map": "input=Question", "candidates": "old, new"}
    assert api.upload("studies/s/cases", "a.csv", content, **options).json()["candidates"] == ["old", "new"]
    [case] = api.get("studies/s/cases").json()["results"]
    assert [output["output"] for output in case["outputs"]] == ["café", "thé"]


def test_an_unknown_metric_starts_nothing(api, study):
    assert "exact" in problem(api.post(f"{study}/evaluations", {"metrics": ["exakt"]}), 400)["detail"]
    assert not Evaluation.objects.exists()


def test_an_evaluation_has_a_result_only_once_it_has_ended(api, study, ids):
    started = api.post(f"{study}/evaluations", {"metrics": ["wer"]})
    assert (started.status_code, started.json()["state"]) == (202, "queued")
    assert api.get(f"evaluations/{started.json()['id']}").json()["result"] is None
    result = api.get(f"evaluations/{ids['evaluation_id']}").json()["result"]
    assert [(one["candidate"], one["quality"]) for one in result["candidates"]] == [("alpha", 1), ("beta", 0)]
    assert [one["state"] for one in api.get(f"{study}/evaluations").json()["results"]] == [
        "complete",
        "complete",
        "queued",
    ]


def test_a_round_needs_no_body_and_closing_it_twice_is_fine(api, study):
    opened = api.post(f"{study}/rounds")
    assert (opened.status_code, len(opened.json()["links"])) == (201, 1)
    for _ in range(2):
        closed = api.post(f"rounds/{opened.json()['id']}/close")
        assert (closed.status_code, closed.json()["state"]) == (200, "closed")
    assert [one["state"] for one in api.get(f"{study}/rounds").json()["results"]] == ["closed"]
    assert AuditEvent.objects.get(action="round.closed").actor_kind == "key"


def test_a_revoked_link_leaves_the_rounds_links_and_stops_working(api, ids, client):
    path = f"rounds/{ids['round_id']}"
    revoked, kept = api.get(path).json()["links"]
    assert api.post(f"{path}/links/{ids['link_id']}/revoke").json()["revoked"]
    assert api.get(path).json()["links"] == [kept]
    assert [b"<form" in client.get(link).content for link in (revoked, kept)] == [False, True]


def test_a_released_link_gives_up_its_quota(api, ids):
    path = f"rounds/{ids['round_id']}/links"
    api.post(f"{path}/{ids['link_id']}/release")
    assert [link["released"] for link in api.get(path).json()["results"]] == [4, None]


def test_votes_come_as_rows_or_as_a_file_and_count_once(api, study):
    assert api.post(f"{study}/votes", {"votes": VOTES}).json()["votes_added"] == 4
    lines = "\n".join(map(json.dumps, VOTES)).encode()
    again = api.upload(f"{study}/votes", "votes.jsonl", lines)
    assert (again.status_code, again.json()["votes_added"]) == (201, 0)
    [review] = api.get(f"{study}/report").json()["reviews"]
    assert (review["source"], review["pairs"][0]["win_rate"]) == ("imported", 0.75)


@pytest.mark.parametrize(
    ("format", "media_type", "sign"),
    [
        ("html", "text/html", "<!doctype html>"),
        ("markdown", "text/markdown", "| alpha"),
        ("csv", "text/csv", "right 4"),
    ],
)
def test_the_report_comes_in_each_format(api, study, ids, format, media_type, sign):
    response = api.get(f"{study}/report?format={format}")
    assert response.headers["Content-Type"] == f"{media_type}; charset=utf-8"
    assert sign in response.getvalue().decode()


def test_the_csv_report_has_a_row_for_each_output(api, study):
    text = api.get(f"{study}/report?format=csv").getvalue().decode("utf-8-sig")
    assert [row["output"] for row in csv.DictReader(io.StringIO(text))] == [row["output"] for row in ROWS]


def test_a_report_without_evidence_has_no_case_text(api, study, ids):
    assert b"Question 1" in api.get(f"{study}/report").content
    assert b"Question 1" not in api.get(f"{study}/report?evidence=false").content


def test_grading_answers_at_once_and_stores_nothing(api):
    body = {"input": "?", "output": "a b c x", "reference": "a b c d", "metrics": ["wer", "exact"]}
    assert api.post("grade", body).json() == {
        "quality": 0.75,
        "metrics": {"wer": 0.25, "exact": 0},
        "verdicts": [],
        "consensus": None,
    }
    assert not Output.objects.exists()


def test_every_metric_is_listed(api):
    listed = {one["name"]: one for one in api.get("metrics").json()["results"]}
    assert list(listed) == metric_names()
    assert (listed["wer"]["lower_is_better"], listed["json_valid"]["needs_reference"]) == (True, False)
