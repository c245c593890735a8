"""Teaching a judge, with stand-ins for the model and synthetic votes."""

import json
import random
import re
from urllib.parse import urlsplit

import pytest
from sklearn.metrics import cohen_kappa_score

from evaluations.models import BatchReply, CallBatch, CaseSide, JudgeVersion, Study, TaughtJudge
from evaluations.runs.batch_running import run_batch
from evaluations.runs.running import run_evaluation
from reviews.stats.facts import Ballot
from reviews.stats.judges.results import Scorer
from reviews.stats.judges.taught import measure_gain, measure_since
from teams.members import ensure_team
from tests.support.api_client import EVERY_SCOPE, api_for, problem
from tests.support.html_parsing import form_of
from tests.support.mock_provider import Raw, Say
from tests.support.page_forms import visit
from tests.support.published_records import checked, envelope_of, payload_of
from tests.support.taught_judges import (
    GUIDELINE,
    JUDGED,
    add_voted,
    cited_by,
    finish,
    is_teaching,
    rows,
    stand_in,
    teach,
    voted_study,
    votes,
)

pytestmark = pytest.mark.django_db


def cases_in(text):
    return {f"c{n}" for n in re.findall(r"#(\d+)#", text)}


def lesson_in(request):
    return request.text.rpartition("The code is ")[0]


def evaluate(api, study="study", **spec):
    started = api.post(f"studies/{study}/evaluations", spec)
    assert started.status_code == 202, started.content
    run_evaluation(started.json()["id"])
    return api.get(f"studies/{study}/report").json()


def standing(api):
    [one] = api.get("studies/study/report").json()["taught_judges"]
    return one["since"]


@pytest.mark.parametrize("mode", ["pointwise", "pairwise"])
def test_a_model_that_obeys_gains_and_learns_nothing_of_a_held_out_case(api, provider, mode):
    mock = provider(stand_in(obeys=True))
    voted_study(api, 60)
    taught = teach(api, judge_mode=mode)["result"]

    seen, held = set(taught["taught_cases"]), set(taught["held_out_cases"])
    assert (len(seen), len(held), len(seen | held)) == (30, 30, 60)
    teaching = [one.text for one in mock.requests if is_teaching(one)]
    judging = [one for one in mock.requests if not is_teaching(one)]
    assert cases_in("".join(teaching)) == seen
    assert set() < cases_in("".join(map(lesson_in, judging))) <= seen
    assert cases_in("".join(text for one in judging for *_, text in JUDGED.findall(one.text))) == held
    assert not re.search("alpha|beta|Reviewer 1", "".join(one.text for one in mock.requests))

    numbers = [int(id[1:]) for id in held]
    people = [1 if cited_by(n) == "alpha" else -1 for n in numbers]
    longer = [label if n % 2 else -label for n, label in zip(numbers, people, strict=True)]
    assert (taught["after"]["agreement"], taught["after"]["kappa"]) == (1, 1)
    assert taught["longer"]["agreement"] == pytest.approx(sum(n % 2 for n in numbers) / 30)
    both_ways = [[*labels, *(-one for one in labels)] for labels in (people, longer)]
    assert taught["longer"]["kappa"] == pytest.approx(cohen_kappa_score(*both_ways))
    assert taught["before"]["agreement"] == 0
    assert taught["gain_interval"][0] > 0
    assert taught["summary"].startswith("The taught judge is better than the untaught model.")


def test_a_model_that_ignores_its_guidelines_is_no_better(cli, provider):
    mock = provider(stand_in(obeys=False))
    for name, lines in (("cases", rows(range(12))), ("votes", votes(range(12)))):
        (cli.folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    cli("eval", "cases.jsonl", "--study", "study")
    cli("votes", "study", "votes.jsonl")

    done = cli("teach", "study", "--judge", "openai:judge", "--name", "house", "--json", env=mock.env)

    taught = json.loads(done.stdout)
    assert done.stderr.startswith("The cases, their outputs and the experts' votes and words will be sent to")
    assert taught["after"] == taught["before"]
    assert taught["gain_interval"][0] < 0 < taught["gain_interval"][1]
    shown = cli("judge", "show", "house").stdout
    assert "no better than the untaught model" in shown
    assert GUIDELINE in shown
    # The study does not exist yet, and its cases are the same by their inputs.
    options = ("--study", "again", "--judge", "taught:house", "--report-json", "report.json")
    cli("eval", "cases.jsonl", *options, env=mock.env)
    again = cli(
        "rejudge",
        "report.json",
        "--judge",
        "taught:house@1",
        "--keep-existing",
        "--out",
        "new.json",
        env=mock.env,
    )
    assert "taught:house@1 on openai:judge (at a local address)" in again.stderr
    cases = json.loads((cli.folder / "new.json").read_text())["cases"]
    marked = [
        case["id"] for case in cases if all("taught_on" in one for one in case["outputs"][0]["verdicts"])
    ]
    assert marked == taught["taught_cases"]


def test_cases_are_split_once_and_copies_stay_together(api, provider):
    provider(stand_in(obeys=True))
    voted_study(api, 12)
    copies = [
        row | {"id": f"copy-{row['id']}", "input": row["input"].upper() + " "} for row in rows(range(12))
    ]
    api.post("studies/study/cases", {"rows": copies})
    api.post(
        "studies/study/votes", {"votes": [one | {"case": f"copy-{one['case']}"} for one in votes(range(12))]}
    )
    first = teach(api)["result"]
    originals = {id for id in first["taught_cases"] if id[1] != "o"}
    assert (len(originals), set(first["taught_cases"]) - originals) == (6, {f"copy-{id}" for id in originals})

    add_voted(api, range(12, 24))
    second = teach(api, name="other", judge="vllm:judge")["result"]
    assert set(first["taught_cases"]) < set(second["taught_cases"])
    assert set(first["held_out_cases"]) < set(second["held_out_cases"])


def test_later_figures_and_records_leave_out_what_it_was_taught(api, provider):
    mock = provider(stand_in(obeys=True))
    voted_study(api, 12)
    taught = teach(api)["result"]
    corrected = rows([int(taught["taught_cases"][0][1:])])
    api.post("studies/study/cases", {"rows": [row | {"input": "Corrected"} for row in corrected]})
    api.post("studies/study/votes", {"votes": votes(range(12), reviewer="Reviewer 2")})
    mock.requests.clear()

    report = evaluate(api, judges=["taught:house", "openai:judge"])

    assert len(mock.requests) == 2 * 12, "the held-out half was paid for in teaching"
    assert {one["judge"]: one["n_items"] for one in report["judges"]} == {
        "taught:house": 6,
        "panel": 6,
        "openai:judge": 12,
    }
    assert [one["n_scored"] for one in report["evaluation"]["candidates"]] == [12, 12]
    assert "substituted_model" not in {one["code"] for one in report["caveats"]}
    record = api.post("studies/study/records").json()
    payload = payload_of(record)
    assert checked(envelope_of(record)).result == "pass"
    assert [(one["judge"], one["n_items"]) for one in payload["judges"]] == [
        (one["judge"], one["n_items"]) for one in report["judges"]
    ]
    assert not re.search("policy|#\\d+#|where to look", json.dumps(payload))


def test_an_edit_is_a_new_version_which_an_evaluation_seals(api, provider):
    mock = provider(stand_in(obeys=True))
    voted_study(api, 6)
    first = teach(api)["result"]
    assert teach(api)["result"]["version"] == 1
    before = evaluate(api, judges=["taught:house"])["evaluation"]
    waiting = api.post("studies/study/evaluations", {"judges": ["taught:house"], "fresh": True}).json()

    typed = ["- Shun {input} and\nwhat beta writes.", ""]
    edited = api.post("judges/house/versions", {"guidelines": typed, "drop_examples": [1]}).json()
    assert (edited["version"], edited["after"]["agreement"]) == (2, None)
    assert edited["examples"] == first["examples"][1:]
    [line] = edited["guidelines"]
    assert re.fullmatch(r"Shun \{input\} and what (?!beta).+ writes\.", line)
    mock.requests.clear()
    run_evaluation(waiting["id"])
    assert [GUIDELINE in one.text for one in mock.requests] == [True] * 12

    mock.requests.clear()
    after = evaluate(api, judges=["taught:house"])["evaluation"]
    assert [line in lesson_in(one) for one in mock.requests] == [True] * 12
    assert [one["method"]["judges"][0]["version"] for one in (before, after)] == [1, 2]
    assert evaluate(api, judges=["taught:house@1"])["evaluation"]["n_reused_verdicts"] == 12
    graded = api.post("grade", {"input": "q", "output": "The policy.", "judges": ["taught:house@1"]}).json()
    assert graded["quality"] == 1
    assert "Other versions" in finish(api, api.post("judges/house/measure"))["result"]["notes"][0]
    assert problem(api.post("judges/house/versions", {"drop_examples": [9]}), 400)


@pytest.mark.parametrize(
    ("reply", "guidelines"),
    [
        (lambda request: request.text, []),
        (lambda _: {"reason": "fine", "score": 4}, []),
        (lambda _: {"guidelines": [1, None, "", "...", {"a": 1}, "x" * 9_000]}, []),
        (lambda _: Say('{"guidelines": ["Cite the pol', finish="length"), []),
        (lambda _: Raw(400, {"error": {"message": "It is too long."}}), []),
        (lambda _: "Here:\n1. Cite the \x1bpolicy.\n2. cite the policy.\nThanks", ["Cite the policy."]),
    ],
)
def test_with_no_usable_guidelines_it_goes_by_examples(api, provider, reply, guidelines):
    judging = stand_in(obeys=True)
    mock = provider(lambda request: (reply if is_teaching(request) else judging)(request))
    voted_study(api, 4)
    taught = teach(api)["result"]
    assert taught["guidelines"] == guidelines
    assert any("examples alone" in note for note in taught["notes"]) == (not guidelines)
    assert cases_in("".join(lesson_in(one) for one in mock.requests)) == set(taught["taught_cases"])


def test_a_cap_stops_it_and_the_same_request_carries_on(api, provider):
    mock = provider(stand_in(obeys=True))
    voted_study(api, 20)
    body = {"name": "house", "judge": "openai:priced", "dry_run": True}
    estimate = api.post("studies/study/teachings", body).json()
    assert (estimate["calls"], mock.requests, CaseSide.objects.count()) == (41, [], 0)
    assert estimate["estimated_cost_usd"] > 0

    same = {"judge": "openai:priced", "fresh": True}
    whole = teach(api, name="first", **same)["progress"]["spent_usd"]
    mock.requests.clear()
    capped = teach(api, max_spend_usd=whole, **same)
    assert (capped["state"], capped["result"]) == ("partial", None)
    assert 0 < capped["progress"]["spent_usd"] <= whole
    assert problem(api.get("judges/house"), 404)
    done = teach(api, **same)
    assert (done["id"], done["state"], len(mock.requests)) == (capped["id"], "complete", 41)
    assert done["progress"]["spent_usd"] == pytest.approx(whole)


def test_failed_verdicts_are_left_out_and_asked_again(api, provider):
    script, broken = stand_in(obeys=True), {"c0", "c1", "c2", "c3", "c4", "c5", "c6"}
    mock = provider(
        lambda request: "Hmm." if cases_in(str(JUDGED.findall(request.text))) & broken else script(request)
    )
    voted_study(api, 12)
    taught = teach(api)["result"]
    n_broken = len(broken.intersection(taught["held_out_cases"]))
    assert (taught["n_items"], taught["n_unjudged"]) == (6 - n_broken, n_broken)
    broken.clear()
    mock.requests.clear()
    assert finish(api, api.post("judges/house/measure"))["result"]["n_items"] == 6
    assert len(mock.requests) == 4 * n_broken


def test_ratings_and_marks_are_taught_too(api, provider, client):
    mock = provider(stand_in(obeys=True))
    api.post("studies", {"name": "study"})
    api.post("studies/study/cases", {"rows": rows(range(4))})
    questions = [
        "Which is kinder?",
        {"name": "safe", "type": "yes_no", "text": "Is it safe?"},
        {"name": "errors", "type": "marks", "options": ["rude"], "text": "Mark faults."},
    ]
    [link] = api.post("studies/study/rounds", {"reviewers": 1, "questions": questions}).json()["links"]
    page = client.post(urlsplit(link).path, follow=True)
    for _ in range(4):
        _, fields = form_of(page, choice="a", safe_b="no", errors_b="0-6:0:Beta is curt")
        page = client.post(urlsplit(link).path, fields, follow=True)
    teach(api)
    [asked] = [one.text for one in mock.requests if is_teaching(one)]
    assert "Which is kinder?" in asked
    assert re.findall(r"Of answer (.): “Is it safe\?” no", asked) == ["Y", "X"]
    assert len(re.findall(r"“Answer” \(rude: (?!Beta)\S.* is curt\)", asked)) == 2


def test_a_rating_that_its_reviewer_gave_again_is_taught_as_it_now_stands(api, provider, client):
    mock = provider(stand_in(obeys=True))
    api.post("studies", {"name": "study"})
    api.post("studies/study/cases", {"rows": rows(range(4))})
    questions = ["Which is kinder?", {"name": "safe", "type": "yes_no", "text": "Is it safe?"}]
    for answer in ("no", "yes"):
        opened = api.post("studies/study/rounds", {"reviewers": ["Ana"], "questions": questions})
        path = urlsplit(opened.json()["links"][0]).path
        page = client.post(path, follow=True)
        for _ in range(4):
            _, fields = form_of(page, choice="a", safe_a=answer, safe_b=answer)
            page = client.post(path, fields, follow=True)
    teach(api)
    [asked] = [one.text for one in mock.requests if is_teaching(one)]
    assert re.findall(r"“Is it safe\?” (\w+)", asked) == ["yes"] * 4


def test_the_report_says_whether_it_still_agrees(api, provider):
    provider(stand_in(obeys=True))
    voted_study(api, 40)
    taught = teach(api)["result"]
    assert standing(api)["status"] == "no_new_votes"
    api.post("studies/study/votes", {"votes": votes(range(40), reviewer="Reviewer 2")})
    assert (standing(api)["status"], standing(api)["n_votes"]) == ("agrees", 20)

    add_voted(api, range(40, 70), turned=True)
    assert standing(api)["n_unjudged"] == 30
    evaluate(api, judges=["taught:house"])
    by_evaluation = standing(api)
    assert (by_evaluation["status"], by_evaluation["agreement"]) == ("agrees_less", 20 / 50)
    finish(api, api.post("judges/house/measure"))
    assert standing(api) == by_evaluation

    third = [row | {"candidate": "gamma", "output": "Perhaps."} for row in rows(range(70))[::2]]
    api.post("studies/study/cases", {"rows": third})
    opened = api.post("studies/study/judges/house/rounds").json()
    assert (opened["candidates"], opened["progress"]["n_planned_votes"]) == (["beta", "gamma"], 30)
    cases = {case for case, _ in Study.objects.get().rounds.get(id=opened["id"]).seal.cases}
    assert (len(cases), cases & set(taught["taught_cases"])) == (30, set())


def test_equals_are_seldom_told_apart():
    draw, n_better, n_less = random.Random(1), 0, 0

    def judge(cases):
        return Scorer("", choices=[Ballot(id, "x", "y", "a" if draw.random() < 0.7 else "b") for id in cases])

    old, new = ([f"{kind}{n}" for n in range(40)] for kind in ("old", "new"))
    for _ in range(200):
        gain = measure_gain([Ballot(id, "x", "y", "a") for id in old], judge(old), judge(old), judge(old))
        n_better += "is better" in gain.finding()
        since = measure_since([Ballot(id, "x", "y", "a") for id in new], [judge(new)], gain.after)
        n_less += since.status == "agrees_less"
    assert max(n_better, n_less) <= 10


def test_what_cannot_be_taught_is_refused(api, provider):
    mock = provider()
    voted_study(api, 3)
    for body, words in [
        ({}, "at least 4"),
        ({"name": "a/b"}, "name"),
        ({"judge": "taught:house"}, "not a taught judge"),
    ]:
        refused = api.post("studies/study/teachings", {"name": "house", "judge": "openai:judge", **body})
        assert (refused.status_code, words in refused.content.decode()) == (400, True)
    assert (mock.requests, CallBatch.objects.count()) == ([], 0)


def test_a_judge_is_its_teams_and_goes_with_its_study(team, provider):
    provider(stand_in(obeys=True))
    api = api_for(team, scopes=EVERY_SCOPE)
    voted_study(api, 4)
    voted_study(api, 4, "other")
    teach(api)
    grading = {"output": "x", "judges": ["taught:house"]}
    assert api_for(ensure_team("Another team")).post("grade", grading).status_code == 400
    taken = api.post("studies/other/teachings", {"name": "house", "judge": "openai:judge"})
    assert "is taken" in taken.content.decode()
    evaluation = evaluate(api, "other", judges=["taught:house"])["evaluation"]

    assert api.send("DELETE", "studies/study").json()["removes"]["taught judge"] == 1

    assert [one.objects.count() for one in (TaughtJudge, JudgeVersion, CaseSide, BatchReply)] == [0] * 4
    report = api.get("studies/other/report").json()
    assert (report["evaluation"], report["taught_judges"]) == (evaluation, [])
    assert "no taught judge" in api.post("grade", grading).content.decode()


def test_the_pages_teach_edit_and_use_a_judge(api, provider, signed_in):
    mock = provider(stand_in(obeys=True))
    study_id = voted_study(api, 6)
    form = visit(signed_in, f"/studies/{study_id}/judges/new")
    cost = form.press("See the cost", name="house", provider="openai", model="judge")
    assert "words will be sent to openai:judge (at a local address)" in cost.text
    assert mock.requests == []
    waiting = cost.press("Make the calls")
    run_batch(CallBatch.objects.get().id)

    page = visit(signed_in, waiting.path)
    assert GUIDELINE in page.text
    page = page.press("Save as a new version", guidelines="Be <b>brief</b>.")
    assert "Be <b>brief</b>." in page.text
    assert "has not been measured" in page.text
    assert "Before anything is sent" in page.press("Measure it").text
    offered = visit(signed_in, f"/studies/{study_id}/evaluations/new").values(
        "//input[@name='judges']/@value"
    )
    assert offered == ["taught:house"]
    report = visit(signed_in, f"/studies/{study_id}/report")
    assert report.press("Test it with a round of 3 cases").path.startswith("/rounds/")
    assert "None yet" in page.press("Delete the judge").text
