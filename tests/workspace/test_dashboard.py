import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluations.models import Candidate
from evaluations.runs.starting import set_tags, start_evaluation
from evaluations.scoring.method import Method
from evaluations.studies import ensure_study
from tests.support.decision_steps import client_of, decide
from tests.support.explored_studies import csv_rows, rows, scored, url, vote
from tests.support.reported_studies import review
from workspace.pages import dashboard as views


def with_input(text):
    return [{**row, "input": text} for row in rows(alpha=["right"])]


def listed(client, **filters):
    return [row for row, _ in client.get(url("home", **filters)).context["rows"]]


def test_the_first_run_leads_to_a_new_study(signed_in):
    assert f'href="{url("new_study")}">Start your first study' in signed_in.get("/").text


def test_a_study_of_votes_alone_is_on_the_dashboard(signed_in, team, make_study):
    scored(make_study(rows(alpha=["right"])))
    study = ensure_study(team=team, name="Votes alone")
    vote(study, ("c0", "a", "b", "a"))
    assert signed_in.get("/").context["unevaluated"] == [study]
    assert signed_in.get(url("home", q="VOTES")).context["unevaluated"] == [study]
    counts = [
        (one.name, one.n_cases, one.n_candidates, one.n_evaluations, one.n_reviews)
        for one in signed_in.get(url("studies")).context["studies"]
    ]
    assert counts == [("Votes alone", None, 0, 0, 1), ("study", 1, 1, 1, 0)]


def test_a_row_has_every_column(signed_in, make_study, provider):
    provider(lambda request: {"reason": "so", "score": 5 if request.model == "cheap" else 3})
    usage = {"cost_usd": 0.25, "input_tokens": 10, "output_tokens": 5}
    study = make_study([{**row, **usage} for row in rows(draft=["x", "y"], final=["right", "z"])])
    final = {
        "strategy": "debate",
        "iterations": 3,
        "role": "synthesis",
        "source_url": "https://example.org/1",
    }
    scored(
        study,
        judges=["openai:cheap", "openai:dear"],
        weighted=True,
        tags=["Nightly"],
        candidates=[{"name": "final", **final}],
    )
    review(study, limit=1)
    decide(signed_in, study, "winner:final")
    [row] = listed(signed_in)
    assert (row.prompt, row.tags, row.candidate, row.shown_as) == ("q0", ["Nightly"], "final", "synthesised")
    assert (row.score, row.judge_scores) == (0.75, {"openai:cheap": 1, "openai:dear": 0.5})
    assert (row.judge_mode, row.weighted, row.strategies, row.iterations) == (
        "pointwise",
        True,
        ["debate"],
        3,
    )
    assert (row.tokens, row.cost_usd, row.cost_complete) == (60, pytest.approx(1 + 4 * 0.011), True)
    assert (row.review, row.decision.outcome, row.source_url) == ("open", "winner", "https://example.org/1")


def test_the_winner_is_shown_though_another_scored_higher(signed_in, make_study):
    answers = rows(dear=["right", "right"], cheap=["right", "x"])
    study = make_study([{**row, "cost_usd": len(row["output"])} for row in answers])
    scored(study, metrics=["exact"], quality_bar=0.5)
    start_evaluation(study=study, method=Method())
    waiting, done = listed(signed_in)
    assert (waiting.state, waiting.score, waiting.tokens) == ("queued", None, None)
    assert (done.candidate, done.shown_as, done.score) == ("cheap", "winner", 0.5)


@pytest.mark.parametrize(
    "address", ["javascript:alert(1)", " JaVa\nscript://a/%0a", "//a.example", "http://["]
)
def test_only_a_web_address_becomes_a_link(signed_in, make_study, address):
    scored(make_study(rows(alpha=["right"])))
    Candidate.objects.update(source_url=address)
    assert ">Source<" not in signed_in.get("/").text


def test_filters_combine_and_every_door_agrees(signed_in, make_study, api, outsider):
    made = {}
    for name, text, strategy, tags in [
        ("one", "L'ÉCOLE 100%", "debate", ["Größe", "x"]),
        ("two", 'line\never "quoted"', "chain", ["GRÖSSE"]),
        ("three", "never " + "long " * 1000, "debate", []),
    ]:
        study = make_study(with_input(text), name)
        made[name] = scored(study, tags=tags, candidates=[{"name": "alpha", "strategy": strategy}])
    for filters, expected in [
        ({}, ["three", "two", "one"]),
        ({"tag": "größe"}, ["two", "one"]),
        ({"tag": ["größe", "X"]}, ["one"]),
        ({"tag": "größe", "strategy": "debate"}, ["one"]),
        ({"q": "école"}, ["one"]),
        ({"q": "%"}, ["one"]),
        ({"q": "Never"}, ["three"]),
        ({"q": '"quoted"', "strategy": ""}, ["two"]),
        ({"q": "école", "strategy": "chain"}, []),
        ({"q": made["two"].id}, ["two"]),
    ]:
        assert [row.study for row in listed(signed_in, **filters)] == expected
        exported = signed_in.get(url("export_evaluations", format="csv", **filters))
        assert [row["study"] for row in csv_rows(exported)] == expected
        answer = api.client.get("/api/v1/evaluations", {**filters, "newest_first": True}).json()
        assert [row["study"] for row in answer["results"]] == expected
    assert listed(client_of(outsider)) == []


def test_pages_have_each_evaluation_once(signed_in, make_study, monkeypatch):
    monkeypatch.setattr(views, "PER_PAGE", 2)
    study = make_study(rows(alpha=["right"]))
    ids = [scored(study).id for _ in range(3)]
    assert [row.id for page in (1, 2) for row in listed(signed_in, page=page)] == ids[::-1]


def test_tags_are_edited_and_a_bad_one_changes_nothing(signed_in, make_study):
    evaluation = scored(make_study(rows(alpha=["right"])))
    set_tags(evaluation=evaluation, tags=['a, "b"'])
    address = url("evaluation_tags", evaluation.id, q="study")
    [(_, typed)] = signed_in.get("/").context["rows"]
    saved = signed_in.post(address, {"shown": typed, "tags": f"{typed}, New ,new,,"})
    assert saved.url == f"/?q=study#{evaluation.id}"
    assert signed_in.post(address, {"tags": "x" * 201}).status_code == 400
    assert listed(signed_in)[0].tags == ['a, "b"', "New"]
    # From a page that was opened before "New" was added.
    signed_in.post(address, {"shown": typed, "tags": "later"})
    assert listed(signed_in)[0].tags == ["later", "New"]


def test_no_page_makes_more_queries_as_the_data_grows(signed_in, make_study):
    def grow(n_cases, n_studies):
        for number in range(n_studies):
            answers = rows(alpha=["right"] * n_cases, beta=[None, f"x{n_cases}"] * (n_cases // 2))
            study = make_study([{**row, "tags": "t"} for row in answers], f"study {number}")
            for _ in range(2):
                scored(study, tags=["t"], candidates=[{"name": "alpha", "strategy": "s"}])
            vote(study, *((f"c{n}", "alpha", "beta", "b") for n in range(n_cases)))
            review(study, limit=1, flag_other=True)
            make_study(rows(alpha=["x"]), f"unevaluated {number}")
        return study

    def queries(study):
        kinds = ["errors", "regressions", "disagreement", "flags"]
        filters = [{}, {"q": "q"}, {"tag": "t"}, *({"only": kind, "against": "alpha"} for kind in kinds)]
        counts = []
        for address in [
            *(url("home", **one) for one in ({}, {"q": "q"}, {"tag": "t"}, {"strategy": "s"})),
            url("studies"),
            *(url("cases", study.id, **one) for one in filters),
            url("case", study.id, id="c1"),
            url("history", study.id),
            url("delete_study", study.id),
        ]:
            with CaptureQueriesContext(connection) as captured:
                assert signed_in.get(address).status_code == 200
            counts.append(len(captured))
        return counts

    few = queries(grow(2, 1))
    grow(20, 3)
    assert queries(grow(30, 1)) == few
