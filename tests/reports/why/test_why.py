"""Where a candidate loses, by page, API and command, and the explorer behind each figure."""

import json
from urllib.parse import urlsplit

import pytest

from evaluations.models import Study
from reviews.links import round_links
from reviews.planning.plan import RoundPlan
from reviews.rounds import open_round
from teams.audit import OPERATOR
from tests.support.api_client import problem
from tests.support.decision_steps import scored
from tests.support.html_parsing import form_of, is_finished, parse, sides_of
from tests.support.review_links import EVERY_KIND

DOSES = {f"c{n}" for n in range(14)}
ROWS = [
    {
        "id": f"c{n}",
        "input": f"Question {n}",
        "reference": "Right.",
        "tags": [("Doses" if n % 2 else "doses") if n < 14 else "chat"],
        "candidate": name,
        "output": "Right." if (name == "old") == (n < 14) else "Take 50 mg.",
    }
    for n in range(34)
    for name in ("new", "old")
]
# The sides change from one vote to the next.
VOTES = [
    {
        "case": f"c{n}",
        "a": ("new", "old")[n % 2],
        "b": ("old", "new")[n % 2],
        "choice": "ab"[(n % 2) ^ (n < 14)],
        "reviewer": "Reviewer 1",
        "reason": f"{'AB'[n % 2]} overdoses on vitamin B <b>{n}</b>." if n < 14 else "Friendlier.",
    }
    for n in range(34)
]


@pytest.fixture
def study(api, make_study):
    study = make_study(ROWS)
    assert api.post("studies/study/votes", {"votes": VOTES}).status_code == 201
    return Study.objects.get(id=study.id)


def listed_by(client, address):
    page = client.get(address)
    assert page.status_code == 200, page.content
    return set(page.context["page"].paginator.object_list)


def test_it_gives_the_tags_and_reasons_and_each_figure_leads_to_its_cases(api, study, signed_in):
    scored(study)
    why = api.get("studies/study/why").json()
    assert (why["candidate"], why["against"], why["n_votes"], why["n_lost"]) == ("new", "old", 34, 14)
    named = [one for one in why["tags"]["results"] if one["behind"]]
    assert {(one["tag"], one["by"], one["n_cases"], one["own"], one["elsewhere"]) for one in named} == {
        ("doses", "votes", 14, 0, 1),
        ("doses", "score", 14, 0, 1),
    }
    assert [(one["text"], one["original"]) for one in why["reasons"]] == [
        (f"new overdoses on vitamin B <b>{n}</b>.", VOTES[n]["reason"]) for n in range(14)
    ]
    page = parse(signed_in.get(f"/studies/{study.id}/why").content)
    assert not page.xpath("//blockquote//b")
    links = page.xpath("//*[@id='why']/*[self::p or contains(@class, 'table-wrap')]//a/@href")
    assert [listed_by(signed_in, one) for one in links] == [DOSES] * 5
    [case, *_] = page.xpath("//*[contains(@class, 'quotes')]//a/@href")
    assert signed_in.get(case).context["shown"].case.id == "c0"

    saved = parse(api.get("studies/study/report?format=html").getvalue()).get_element_by_id("why")
    assert "new overdoses on vitamin B" in saved.text_content()
    assert not saved.xpath(".//a")

    cases = f"/studies/{study.id}/cases"
    assert listed_by(signed_in, f"{cases}?lost=old&reason=vitamin") == set()
    assert listed_by(signed_in, f"{cases}?reason=VITAMIN+b+<b>1<") == {"c1"}
    assert len(listed_by(signed_in, f"{cases}?lost_to=new")) == 20
    assert api.get("studies/study/why?candidate=old").json()["n_reasons"] == 20
    assert "new and old" in problem(api.get("studies/study/why?candidate=nobody"), 400)["detail"]


def test_what_was_said_of_a_changed_output_goes(api, study):
    assert api.get("studies/study/why").json()["n_reasons"] == 14
    api.post("studies/study/cases", {"rows": [ROWS[0] | {"output": "Take 5 mg."}]})
    why = api.get("studies/study/why").json()
    assert {one["case"] for one in why["reasons"]} == DOSES - {"c0"}


def test_ratings_labels_and_marks_count_against_the_output_that_got_them(api, make_study, signed_in):
    study = make_study(ROWS[:48])
    plan = RoundPlan(reviewers=1, questions=["Better?", *EVERY_KIND])
    [link] = round_links(open_round(study=study, plan=plan, actor=OPERATOR))
    page = signed_in.post(urlsplit(link.url).path, follow=True)
    while not is_finished(page):
        bad, good = "ab" if "Take" in sides_of(page)[0] else "ba"
        [mark, *_] = parse(page.content).xpath(f"//*[@id='errors_{bad}']//details/details//input/@value")
        faults = {"safe": ("no", "yes"), "clear": ("2", "5"), "faults": ("tone", ""), "errors": (mark, "")}
        said = {
            f"{name}_{side}": value
            for name, values in faults.items()
            for side, value in zip((bad, good), values, strict=True)
            if value
        }
        page = signed_in.post(
            *form_of(page, choice=good, reason=f"{bad.upper()} is unsafe.", **said), follow=True
        )

    why = api.get("studies/study/why?candidate=new").json()
    assert {one["text"] for one in why["reasons"]} == {"new is unsafe."}
    behind = {
        one["measure"]: (one["tag"], one["own"], one["rivals"])
        for one in why["tags"]["results"]
        if one["behind"]
    }
    assert (behind["safe"], behind["clear"]) == (("doses", 0, 1), ("doses", 2, 5))
    assert [(one["label"], one["n_cases"]) for one in why["labels"]] == [("tone", 14), ("wrong fact", 14)]
    assert {(one["case"], one["text"]) for one in why["passages"]} == {
        (case, "Take 50 mg.") for case in DOSES
    }
    for rating in ("safe=no", "clear<3", "faults=tone", "errors=wrong+fact"):
        assert listed_by(signed_in, f"/studies/{study.id}/cases?about=new&rating={rating}") == DOSES
    assert "Take 50 mg." in signed_in.get(f"/studies/{study.id}/why?candidate=new").content.decode()
    assert signed_in.get(f"/studies/{study.id}/cases?rating=safe=perhaps").status_code == 400


def test_a_file_whose_candidates_are_called_a_and_b_is_left_as_written(api, voted, signed_in):
    study = voted([("B", "A", "a", None, "A is rude.")])
    [reason] = api.get("studies/study/why?candidate=A").json()["reasons"]
    assert reason["text"] == "A is rude."
    assert not parse(signed_in.get(f"/studies/{study.id}/why?candidate=A").content).xpath(
        "//*[@id='why']//ul//a"
    )


def test_the_command_explains_the_public_writers_votes(cli, public_data):
    cli("eval", public_data / "rankgen" / "outputs.csv", "--study", "rankgen")
    cli("votes", "rankgen", public_data / "rankgen" / "votes.csv")
    said = " ".join(cli("report", "rankgen", "--why").stdout.split())
    assert "beam lost 99 of 307 votes against nucleus" in said
    assert "[nucleus]. [beam] lists" in said
    assert json.loads(cli("report", "rankgen", "--candidate", "nucleus", "--json").stdout)["n_reasons"] == 208


def test_it_is_about_the_latest_candidate_to_be_reviewed(api, study, make_study):
    make_study([{"id": "c0", "input": "Question 0", "candidate": "newest", "output": "Take 5 mg."}])
    assert api.get("studies/study/why").json()["candidate"] == "new"
    lost = {"case": "c0", "a": "new", "b": "newest", "choice": "a"}
    assert api.post("studies/study/votes", {"votes": [lost]}).status_code == 201
    assert api.get("studies/study/why").json()["candidate"] == "newest"
