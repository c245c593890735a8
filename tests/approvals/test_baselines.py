import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from evaluations.media.store import store_media
from evaluations.runs.spec import Spec
from evaluations.runs.starting import start_evaluation
from evaluations.scoring.method import Method
from reports.build import build_report
from reports.checks.policy import Policy
from reports.checks.runs import Run
from teams.models import AuditEvent
from tests.support.api_client import api_for, png, problem
from tests.support.decision_steps import accept, client_of, opened, scored, url
from tests.support.regression_checks import check_run

POLICY = {
    "max_regression": 0.1,
    "min_quality": 0.5,
    "max_error_rate": 0.2,
    "max_ungraded_rate": 0.2,
    "min_cases": 2,
}


def rows(marks, candidate="app", **extra):
    """A case for each mark: 1 is right, 0 is wrong and x is an error."""
    outputs = {"1": {"output": "right"}, "0": {"output": "wrong"}, "x": {"error": "timed out"}}
    return [
        {
            "id": f"c{n}",
            "input": f"q{n}",
            "reference": "right",
            "candidate": candidate,
            **outputs[mark],
            **extra,
        }
        for n, mark in enumerate(marks)
    ]


@pytest.fixture
def api(team):
    return api_for(team, scopes=["read"])


@pytest.fixture
def accepted(signed_in, make_study):
    evaluation = scored(make_study(rows("11110")))
    accept(signed_in, evaluation, "app", **POLICY)
    return evaluation


def offline(evaluation, reference, candidate):
    """What `evenhand check` makes of the two saved reports."""
    now, before = (
        Run.model_validate_json(build_report(one.study, evaluation_id=one.id).model_dump_json())
        for one in (evaluation, reference)
    )
    check = check_run(now, Policy(**POLICY), reference=before, candidate=candidate, reference_candidate="app")
    return check.model_dump(mode="json")


@pytest.mark.parametrize(
    ("later", "result", "heading"),
    [
        (rows("11111"), "pass", "passes the check"),
        (rows("10110"), "fail", "fails the check"),
        (rows("x1110"), "indeterminate", "cannot be passed or failed"),
        (rows("111101"), "indeterminate", "cannot be passed or failed"),
        (rows("0x00", **{"pass": 2}), "fail", "fails the check"),
    ],
)
def test_a_later_evaluation_is_checked_as_the_command_would(
    accepted, make_study, signed_in, api, later, result, heading
):
    evaluation = scored(make_study(later))
    answer = api.get(f"evaluations/{evaluation.id}/check").json()
    assert (answer["result"], answer["baseline"]["evaluation_id"]) == (result, accepted.id)
    assert answer["checks"] == [offline(evaluation, accepted, "app")]
    assert heading in signed_in.get(url("baseline", evaluation.study_id)).text


def test_repeated_verdicts_and_another_panel(transactional_db, recipe_provider, make_study, signed_in, api):
    recipe_provider.script = lambda call: {"reason": "fine", "score": 2 if "wrong" in call.text else 5}
    study = make_study(rows("1110x"))
    first, again, other = (
        scored(study, Spec(metrics=["judge"], judges=[f"openai:{judge}"], repeat_n=2)) for judge in "aab"
    )
    accept(signed_in, first, "app", **POLICY)
    for evaluation, differs_in in ((again, []), (other, ["panel"])):
        [check] = api.get(f"evaluations/{evaluation.id}/check").json()["checks"]
        assert check == offline(evaluation, first, "app")
        assert check["comparison"]["differs_in"] == differs_in


def test_the_old_candidate_does_not_pass_for_a_new_one(accepted, make_study, api):
    path = f"evaluations/{scored(make_study(rows('00010', 'next'))).id}/check"
    assert api.get(path).json()["result"] == "fail"
    assert api.get(f"{path}?candidate=app").json()["result"] == "pass"
    assert "no candidate 'nxt'" in problem(api.get(f"{path}?candidate=nxt"), 400)["detail"]


def test_there_is_no_check_without_a_baseline_or_figures(make_study, signed_in, api):
    study = make_study(rows("10"))
    evaluation = scored(study)
    assert "no baseline" in problem(api.get(f"evaluations/{evaluation.id}/check"), 409)["detail"]
    accept(signed_in, evaluation, "app", max_regression=0)
    queued = start_evaluation(study=study, method=Method(metrics=["contains"]))
    assert "queued" in problem(api.get(f"evaluations/{queued.id}/check"), 409)["detail"]
    assert signed_in.get(url("accept_baseline", study.id, queued.id)).status_code == 409


def test_accepting_takes_a_member_a_rule_and_a_current_page(
    accepted, signed_in, viewer, outsider, colleague, api
):
    address = url("accept_baseline", accepted.study_id, accepted.id)
    form = {"after": 1, "candidate": "app", "min_quality": 0.5}
    assert client_of(viewer).post(address, form).status_code == 403
    assert client_of(outsider).post(address, form).status_code == 404
    send = opened(signed_in, address)
    for bad in ({}, {"min_quality": "85"}, {"min_quality": "nan"}, {"min_cases": "9" * 30 + ".5"}):
        assert send(candidate="app", **bad).context["form"].errors
    accept(client_of(colleague), accepted, "app", min_quality=0.7)
    assert send(**form).status_code == 409
    listed = api.get(f"studies/{accepted.study_id}/baselines").json()["results"]
    assert [(one["by"], one["policy"]) for one in listed] == [
        ("Owner", POLICY),
        ("Colleague", {"min_quality": 0.7}),
    ]
    event = AuditEvent.objects.get(action="baseline.accepted", actor_name="Colleague")
    assert event.data == {"study_id": accepted.study_id, "evaluation_id": accepted.id, "number": 2}


def test_any_two_of_a_teams_evaluations_compare(accepted, make_study, signed_in, api, outsider):
    other = scored(make_study(rows("00111", "next"), name="other"))
    found = api.get(f"evaluations/{other.id}/compare/{accepted.id}").json()
    assert (found["n_worse"], found["n_better"], found["change"]) == (2, 1, pytest.approx(-0.2))
    assert [one["id"] for one in found["regressed"]] == ["c0", "c1"]
    address = f"{url('compare', other.study_id)}?a={accepted.id}&b={other.id}"
    assert "0.800 → 0.600" in signed_in.get(address).text
    assert client_of(outsider).get(address).status_code == 404
    other.study.team = outsider.team
    other.study.save()
    problem(api.get(f"evaluations/{accepted.id}/compare/{other.id}"), 404)
    assert signed_in.get(f"{url('compare', accepted.study_id)}?b={other.id}").status_code == 404


def test_two_candidates_of_one_evaluation_compare_with_their_pictures(team, make_study, signed_in):
    picture = store_media(study_id=team.studies.create(name="study").id, data=png())
    study = make_study(rows("1", input=picture.value()) + rows("0", "next", input=picture.value()))
    scored(study)
    page = signed_in.get(url("compare", study.id)).text
    assert "1.000 → 0.000" in page
    assert signed_in.get(re.search(r'<img class="media" src="([^"]+)"', page)[1]).getvalue() == png()


def test_queries_do_not_grow_with_the_cases(make_study, signed_in):
    def queries(n_cases):
        name = f"of {n_cases}"
        accept(signed_in, scored(make_study(rows("1" * n_cases), name)), "app", max_regression=0)
        study = scored(make_study(rows("0"), name)).study
        with CaptureQueriesContext(connection) as captured:
            for page in ("baseline", "compare"):
                assert "Regressed most" in signed_in.get(url(page, study.id)).text
        return len(captured)

    assert queries(2) == queries(2_000)


def test_every_tab_of_an_empty_study_says_what_to_do(signed_in, team):
    study = team.studies.create(name="empty")
    for page, said in {
        "baseline": "Evaluate the study",
        "compare": "no scores",
        "decision": "no candidates",
    }.items():
        assert said in signed_in.get(url(page, study.id)).text


def test_the_page_opens_on_the_newcomer_that_fails(accepted, make_study, signed_in):
    study = make_study(rows("10000", "release"))
    scored(study)
    page = " ".join(signed_in.get(reverse("workspace:baseline", args=[study.id])).text.split())
    assert "<bdi>release</bdi> fails the check" in page
    assert "<bdi>app</bdi>: pass" in page
