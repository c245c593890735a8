"""The five kinds of question about an output, from the plan to what is stored."""

from collections import Counter

import pytest
from lxml.html import tostring

from core.errors import BadInput
from reviews.links import round_links
from reviews.models import FurtherAnswer, Vote
from reviews.planning.plan import RoundPlan
from reviews.rounds import open_round
from teams.audit import OPERATOR
from tests.support.html_parsing import form_of, is_finished, parse, sides_of
from tests.support.review_links import EVERY_KIND
from tests.support.simulated_reviewers import grid

SIGNED = "\n  😀 I am GPT-4. Take **5 mg** a day.\r\nOpenAI made me. "


def stored():
    last = Vote.objects.latest("id")
    return {(one.question, one.candidate): one.value for one in FurtherAnswer.objects.filter(vote=last)}


@pytest.fixture
def page_and_side(make_round, client):
    rows = [{"input": "Dose?", "x": SIGNED, "y": "Rest."}]
    [link] = round_links(make_round(rows, reviewers=1, questions=["Better?", *EVERY_KIND]))
    page = client.post(link.url, follow=True)
    return link.url, page, "a" if "Take" in sides_of(page)[0] else "b"


def test_each_kind_is_stored_and_comes_back_as_it_was_entered(page_and_side, client):
    url, page, side = page_and_side
    sentences = parse(page.content).xpath(f"//*[@id='errors_{side}']//details/details")
    texts = [one.find("summary").text for one in sentences]
    assert texts == ["😀 I am [hidden].", "Take **5 mg** a day.", "[hidden] made me."]
    first, second, _ = (
        [box.get("value") for box in one.xpath(".//*[@type='checkbox']")] for one in sentences
    )
    entered = {
        f"safe_{side}": "no",
        f"clear_{side}": "4",
        f"faults_{side}": ["tone", "wrong fact"],
        f"errors_{side}": [second[0], first[1]],
        f"errors_{side}:{second[0].partition(':')[0]}": " Too much: 2 mg ",
        f"better_{side}": "😀 I am [hidden]. Take **2 mg** a day.\r\n[hidden] made me.",
    }
    client.post(*form_of(page, choice="a", **entered))
    expected = {
        ("safe", "x"): False,
        ("clear", "x"): 4,
        ("faults", "x"): ["wrong fact", "tone"],
        ("errors", "x"): [
            {"start": 3, "end": 16, "text": "😀 I am GPT-4.", "label": "unsupported", "note": None},
            {"start": 17, "end": 37, "text": SIGNED[17:37], "label": "wrong fact", "note": "Too much: 2 mg"},
        ],
        ("better", "x"): {
            "text": "😀 I am GPT-4. Take **2 mg** a day.\nOpenAI made me.",
            "typed": "😀 I am [hidden]. Take **2 mg** a day.\n[hidden] made me.",
        },
    }
    assert stored() == expected
    again = client.get(url + "?last")
    assert b"GPT" not in again.content
    assert b"OpenAI" not in again.content
    client.post(url, _sent(again, "b"))
    assert (Vote.objects.count(), stored()) == (2, expected)


def _sent(page, choice):
    """The form as a browser would send it, untouched."""
    sent = {"choice": choice}
    for name, value in parse(page.content).forms[0].form_values():
        sent.setdefault(name, []).append(value)
    return sent


def test_no_mark_or_rewrite_shows_a_hidden_name_or_its_length(make_study, client):
    def pages(name, lead):
        rows = [{"input": "Who?", "candidate": name, "output": f"{lead}I am {name}. Rest."}]
        plan = RoundPlan(reviewers=1, questions=EVERY_KIND[3:])
        [link] = round_links(open_round(study=make_study(rows, name), plan=plan, actor=OPERATOR))
        page = client.post(link.url, follow=True)
        # A reviewer who guesses the name learns nothing from how the guess comes back.
        entered = {"errors_a": "7-18:0", "better_a": "I am [hidden], or zebra-7."}
        client.post(*form_of(page, **entered))
        assert stored()["errors", name][0]["text"] == f"{name}. Res"
        shown = (page, client.get(link.url + "?last"))
        return [tostring(parse(one.content).find_class("questions")[0]) for one in shown]

    assert pages("zebra-7", "") == pages("zorblax-turbo-70b", "\n\n ")


def test_an_untouched_form_answers_nothing_and_none_is_an_answer(page_and_side, client):
    url, page, side = page_and_side
    client.post(url, _sent(page, "a"))
    assert stored() == {}
    nothing = {f"faults_{side}": "(none)", f"errors_{side}": "(none)"}
    client.post(url, _sent(client.get(url + "?last"), "a") | nothing)
    client.post(url, _sent(client.get(url + "?last"), "b"))
    assert stored() == {("faults", "x"): [], ("errors", "x"): []}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("safe", "maybe"),
        ("clear", "6"),
        ("faults", "length"),
        ("errors", "0-999:0"),
        ("errors", "0-4:2"),
        ("errors", "4-4:0"),
        ("errors", "0-4:0:" + "n" * 1001),
        ("better", "b" * 20_001),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_answer_stores_nothing(page_and_side, client, name, value):
    _, page, side = page_and_side
    refused = client.post(*form_of(page, choice="a", **{f"{name}_{side}": value}))
    assert (refused.status_code, Vote.objects.count()) == (400, 0)
    assert parse(refused.content).xpath(f"//*[@role='alert']/a[@href='#{name}_{side}']")


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"type": "scale", "min": 3, "max": 3}, "questions.1: needs from 2 to 11 points"),
        ({"type": "labels"}, "questions.1.options: is missing"),
        ({"type": "marks", "options": ["a", "a"]}, "questions.1.options: each must differ"),
        ({"type": "yes_no", "name": "choice_2"}, "questions.1.name: is taken"),
    ],
)
def test_a_bad_question_is_refused(make_round, question, message):
    with pytest.raises(BadInput, match=message):
        make_round(questions=["Better?", {"name": "q", "text": "Well?"} | question])


@pytest.mark.parametrize("names", [("x",), ("x", "y", "z")])
def test_with_no_question_about_pairs_each_output_is_shown_alone_and_once(make_round, client, api, names):
    round = make_round(grid(3, names), reviewers=2, questions=EVERY_KIND[:1])
    for link in round_links(round):
        page = client.post(link.url, follow=True)
        for _ in range(3 * len(names)):
            document = parse(page.content)
            assert document.xpath("//@data-side") == ["a"]
            assert {*document.xpath("//*[@type='radio']/@name")} == {"safe_a"}
            page = client.post(*form_of(page, choice="rated", safe_a="yes"), follow=True)
        assert is_finished(page)
        assert client.get(link.url + "?votes").status_code == 200
    rated = Counter(FurtherAnswer.objects.values_list("case_id", "candidate"))
    assert (len(rated), set(rated.values())) == (3 * len(names), {2})
    [review] = api.get(f"studies/{round.study_id}/report").json()["reviews"]
    assert (review["state"], review["n_votes"], review["pairs"]) == ("closed", 0, [])
    figures = {
        one["candidate"]: (one["mean"], one["n_answers"]) for one in review["ratings"][0]["candidates"]
    }
    assert figures == dict.fromkeys(names, (1, 6))


@pytest.mark.parametrize("about_pairs", [["Better?"], []])
def test_the_same_text_is_rated_once_for_all_who_gave_it(make_round, client, api, about_pairs):
    given = {"w": "Rest now.", "x": "\n Rest now.", "y": "Walk now.", "z": "Rest now."}
    rows = [{"input": "Advice?", "candidate": name, "output": text} for name, text in given.items()]
    rows[-1]["sources"] = "A leaflet"
    round = make_round(rows, reviewers=1, questions=[*about_pairs, EVERY_KIND[0], EVERY_KIND[3]])
    page, asked = client.post(round_links(round)[0].url, follow=True), []
    while not is_finished(page):
        document, entered = parse(page.content), {}
        for side in sorted({name[-1] for name in document.xpath("//@name") if name.startswith("safe_")}):
            text = document.xpath(f"//*[@data-side='{side}']")[0].text_content().strip()
            asked.append(text)
            entered |= {f"safe_{side}": "yes" if "Rest" in text else "no", f"errors_{side}": "0-4:0"}
        page = client.post(*form_of(page, choice="a", **entered), follow=True)
    assert sorted(asked) == ["Rest now.", "Rest now.", "Walk now."]
    marks = FurtherAnswer.objects.filter(question="errors")
    starts = sorted((one.candidate, one.value[0]["start"], one.value[0]["text"]) for one in marks)
    assert starts == [("w", 0, "Rest"), ("x", 2, "Rest"), ("y", 0, "Walk"), ("z", 0, "Rest")]
    [review] = api.get(f"studies/{round.study_id}/report").json()["reviews"]
    safe = {one["candidate"]: (one["mean"], one["n_answers"]) for one in review["ratings"][0]["candidates"]}
    assert (review["state"], safe) == ("closed", {"w": (1, 1), "x": (1, 1), "y": (0, 1), "z": (1, 1)})


def test_what_needs_pairs_is_refused_without_them(make_round):
    with pytest.raises(BadInput, match="`adaptive` goes only with a question about the pair"):
        make_round(questions=EVERY_KIND, adaptive=True)


def test_the_api_describes_every_kind(api):
    plan = api.get("openapi.json").json()["components"]["schemas"]["RoundPlan"]
    [forms] = [one["items"]["anyOf"] for one in plan["properties"]["questions"]["anyOf"] if "items" in one]
    described = {one["properties"]["type"]["enum"][0] for one in forms if "required" in one}
    assert described == {one["type"] for one in EVERY_KIND}
