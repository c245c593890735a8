import re

import pytest
import segno
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from evaluations.runs.running import run_evaluation
from evaluations.runs.spec import Spec
from evaluations.runs.starting import start_evaluation
from reviews.loading.counting import standing_exclusions
from reviews.models import Assignment, Round, Vote
from reviews.planning.plan import RoundPlan
from tests.support.page_forms import drop, rows, visit
from workspace.pages.rounds.forms import RoundForm
from workspace.saved_specs import save_spec


@pytest.fixture
def form(signed_in, study):
    return visit(signed_in, f"/studies/{study.id}/rounds/new")


def links_on(page):
    return page.values("//*[@class='copy']/input/@value")


def vote(link, times):
    page = visit(Client(), link).press("Start")
    for _ in range(times):
        page = page.press("Choose A")


def test_the_planner_counts_the_votes_that_the_round_then_asks_for(form):
    assert "Votes12" in form.text
    asked = {"tags": ["odd"], "reviewers": "2", "questions": "Kinder?\r\nTruer?", "deadline": "2099-03-04"}
    assert "Votes4" in form.press("Work it out again", **asked).text
    assert not Round.objects.exists()
    page = form.press("Open the round", **asked)
    round = Round.objects.get()
    assert (round.budget, round.question, round.more_questions) == (4, "Kinder?", ["Truer?"])
    assert f"{round.deadline:%F %R}" == "2099-03-04 23:59"
    assert len(links_on(page)) == 2


def test_every_setting_of_a_round_has_a_control(form):
    assert set(RoundPlan.model_fields) - set(RoundForm.base_fields) == {"question"}
    table = "input\tbetter\tworse\r\nDose?\t5 mg, daily\t5 kg"
    form.press("Open the round", adaptive="on", budget="9", margin="0.1", seed="7", checks=table)
    plan = Round.objects.get().seal.plan
    assert (plan["budget"], plan["margin"], plan["seed"]) == (9, 0.1, 7)
    check = {"input": "Dose?", "better": "5 mg, daily", "worse": "5 kg"}
    assert plan["checks"] == [
        check | dict.fromkeys(("reference", "context", "better_sources", "worse_sources"))
    ]


def test_a_large_study_is_sampled_by_default(signed_in, make_study):
    study = make_study(rows(300))
    visit(signed_in, f"/studies/{study.id}/rounds/new").press("Open the round")
    round = Round.objects.get()
    assert 30 < round.n_pairs < 300
    assert round.sampled


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"candidates": ["dear"]}, "Choose two or more"),
        ({"cases": "c0\nnope"}, "no case 'nope'"),
        ({"reviewers": "Reviewer 1\nReviewer 1"}, "named twice"),
        ({"checks": "input,good,bad\nq,1,2"}, "need the columns input, better and worse"),
        ({"budget": "5"}, "only with an adaptive round"),
        ({"reviewers": "0"}, "from 1 to"),
        ({"reviewers": "2", "votes_per_pair": "3"}, "need 3 reviewers"),
        ({"deadline": "2001-01-01"}, "already passed"),
        ({"review_required": "on"}, "no evaluation yet"),
    ],
)
def test_a_plan_that_cannot_open_says_why(form, changes, said):
    assert said in form.press("Open the round", **changes).text
    assert not Round.objects.exists()


@pytest.mark.parametrize("reviewers", ["", "Reviewer 1"])
def test_the_preview_is_what_a_reviewer_then_gets_and_stores_nothing(signed_in, make_study, reviewers):
    said = {"input": "Who?", "reference": "Us"}
    study = make_study(
        [said | {"candidate": n, "output": f"I am {n}, of Acme"} for n in ("zebra-1", "yak-22")]
    )
    form = visit(signed_in, f"/studies/{study.id}/rounds/new")
    asked = {"reviewers": reviewers, "mask": "Acme", "show_reference": "on", "instructions": "Be **fair**"}
    start = visit(signed_in, form.press("Preview", **asked).values("//iframe/@src")[0])
    pair = start.press("Start")
    assert "end of the preview" in pair.press("Choose A").text
    assert [model.objects.count() for model in (Round, Assignment, Vote)] == [0, 0, 0]
    assert not re.search("zebra|yak|Acme", pair.source)

    real_start = visit(Client(), links_on(form.press("Open the round", **asked))[0])
    real_pair = real_start.press("Start", **({} if reviewers else {"name": "Reviewer 1"}))
    assert start.text == real_start.text
    assert pair.text == real_pair.text.replace(
        "This address is now yours alone. Keep it to carry on later, here or on another device. ", ""
    )


def test_the_qr_code_holds_the_link(form):
    page = form.press("Open the round")
    drawn = segno.make_qr(links_on(page)[0]).svg_inline()
    assert re.search(' d="([^"]+)"', drawn)[1] in page.values("//*[@class='qr']//path/@d")


def test_a_link_is_revoked_and_its_quota_goes_to_the_other(form):
    page = form.press("Open the round", reviewers="First\nSecond", votes_per_pair="1")
    first, second = links_on(page)
    vote(first, 1)
    page = page.press("Revoke", within="First")
    assert links_on(page) == [second]
    assert Client().get(first).status_code == 410
    assert "1 released" in page.press("Release", within="First").text
    vote(second, 3)
    assert Round.objects.get().ending == "complete"


def test_only_an_owner_excludes_and_only_with_a_reason(form, as_role):
    page = form.press("Open the round", reviewers="First\nSecond")
    round = Round.objects.get()
    assert page.press("Exclude", within="First", reason=" ").response.status_code == 400
    excluded = page.press("Exclude", within="First", reason="Wrote a candidate")
    assert "Owner: Wrote a candidate" in excluded.text
    excluded.press("Reinstate", within="First", reason="A mistake")
    assert "Exclude" not in visit(as_role("member"), page.path).text
    assert page.press("Exclude", within="First", reason="No").response.status_code == 403
    assert standing_exclusions(round.id) == {}


def test_a_files_reviewer_can_be_excluded(signed_in):
    drop(signed_in, "v.csv", "case,a,b,choice,reviewer\n1,x,y,a,First\n2,x,y,skip,First\n").press("Import")
    round = Round.objects.get()
    page = visit(signed_in, f"/rounds/{round.id}")
    assert "2 answered, 1 skipped" in page.text
    page.press("Exclude", reason="A test account")
    assert list(standing_exclusions(round.id)) == ["First"]


def test_closing_says_first_what_it_costs(form, signed_in):
    path = form.press("Open the round").path
    page = visit(signed_in, f"{path}/close")
    assert "wider intervals" in page.text
    assert Round.objects.get().state == "open"
    assert links_on(page.press("Close it now")) == []
    assert Round.objects.get().ending == "early"


def busy_study(client, study, n_each):
    """Its pages, once it has `n_each` evaluations, specs and rounds, and as many reviewers in each."""
    base = f"/studies/{study.id}"
    for number in range(n_each):
        evaluation = start_evaluation(study=study, method=Spec(tags=["tag"], quality_bar=number / 10))
        run_evaluation(evaluation.id)
        save_spec(study=study, name=f"spec {number}", spec=Spec())
        round = visit(client, f"{base}/rounds/new").press("Open the round", reviewers=str(n_each))
        for link in links_on(round):
            vote(link, 1)
    return [
        f"{base}/data",
        f"{base}/evaluations",
        f"{base}/rounds",
        f"/evaluations/{evaluation.id}",
        round.path,
    ]


def test_a_viewer_gets_no_link_and_no_form_that_changes_anything(signed_in, study, as_role):
    paths = busy_study(signed_in, study, 1)
    paths.append(visit(signed_in, f"/studies/{study.id}/rounds/new").press("Open the round").path)
    pages = [visit(signed_in, path) for path in paths]
    actions = {
        one for page in pages for one in page.values("//main//form[@method='post']/@action|//@formaction")
    }
    codes = {one for page in pages for one in page.values("//a[contains(@href, '/links/')]/@href")}
    assert len(actions) >= 8
    viewer = as_role("viewer")
    for path in paths:
        page = visit(viewer, path)
        assert page.response.status_code == 200
        assert "/r/" not in page.source
        assert not page.tree.xpath("//main//form[@method='post']|//*[@class='qr']")
    assert {viewer.post(action).status_code for action in actions} == {403}
    assert {viewer.get(code).status_code for code in codes} == {403}


def test_no_page_makes_more_queries_for_a_larger_study(signed_in, make_study):
    def counts(study, n_each):
        forms = [f"/studies/{study.id}/{kind}/new" for kind in ("rounds", "evaluations")]
        found = []
        for path in busy_study(signed_in, study, n_each) + forms:
            with CaptureQueriesContext(connection) as queries:
                assert signed_in.get(path).status_code == 200
            found.append(len(queries))
        return found

    large, small = counts(make_study(rows(2000), "large"), 3), counts(make_study(rows(4), "small"), 1)
    assert list(map(max, large, small)) == small


def test_names_with_commas_between_them_are_several_reviewers(form):
    form.press("Open the round", reviewers='First, Second\r\n"Third, MD"')
    names = Round.objects.get().links.order_by("position").values_list("name", flat=True)
    assert list(names) == ["First", "Second", "Third, MD"]
