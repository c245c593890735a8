"""A kind of question is one module and its template. This one is known to these tests alone."""

import sys
from collections import Counter

import pytest

from core.errors import BadInput
from reviews import questions
from reviews.exclusions import exclude_reviewer
from reviews.links import round_links
from reviews.models import FurtherAnswer, Vote
from reviews.questions.kinds import _find_kinds
from teams.audit import OPERATOR
from tests.support.html_parsing import form_of, parse, sides_of, text_of
from tests.support.simulated_reviewers import grid

MODULE = """
from reviews.questions import Question

class Stars(Question):
    type: str = "stars"
    most: int

    def check(self, entered, output):
        if entered and not 1 <= int(entered[0]) <= self.most:
            raise ValueError("is too many")
        return int(entered[0]) if entered else None

    def bounds(self):
        return {"scale": (1, self.most)}

    @classmethod
    def measure(cls, value):
        return value
"""
TEMPLATE = '<input data-stars name="{{ control.name }}" value="{{ control.entered|first }}">'
STARS = {"type": "stars", "name": "clear", "text": "How clear?", "most": 5}


@pytest.fixture(autouse=True)
def _stars(tmp_path, monkeypatch, settings):
    (tmp_path / "stars.py").write_text(MODULE)
    (tmp_path / "reviews/questions").mkdir(parents=True)
    (tmp_path / "reviews/questions/stars.html").write_text(TEMPLATE)
    [engine] = settings.TEMPLATES
    settings.TEMPLATES = [engine | {"DIRS": [*engine["DIRS"], tmp_path]}]
    monkeypatch.setattr(questions, "__path__", [*questions.__path__, str(tmp_path)])
    _find_kinds.cache_clear()
    yield
    questions.KINDS.pop("stars", None)
    sys.modules.pop("reviews.questions.stars", None)


def boxes(page):
    return {box.name: box.value for box in parse(page.content).xpath("//*[@data-stars]")}


def test_it_is_asked_once_of_each_output_and_reaches_the_report(make_round, client, api):
    round = make_round(grid(1, ("x", "y", "z")), reviewers=2, questions=["Better?", STARS, "Kinder?"])
    for link in round_links(round):
        page, asked = client.post(link.url, follow=True), Counter()
        for _ in range(3):
            shown = dict(zip(["clear_a", "clear_b"], sides_of(page), strict=True))
            asked.update(shown[name] for name in boxes(page))
            # Both are sent, whether asked for or not. "answer 0" gets one star.
            stars = {name: int(text[-1]) + 1 for name, text in shown.items()}
            page = client.post(*form_of(page, choice="a", choice_2="tie", **stars), follow=True)
        assert asked == {"answer 0": 1, "answer 1": 1, "answer 2": 1}

    def review():
        return api.get(f"studies/{round.study_id}/report").json()["reviews"][0]

    def means():
        return [(one["mean"], one["n_answers"]) for one in review()["ratings"][0]["candidates"]]

    assert means() == [(1, 2), (2, 2), (3, 2)]
    assert [(one["question"], one["n_votes"]) for one in review()["more_results"]] == [("Kinder?", 6)]
    exclude_reviewer(round=round, reviewer="Reviewer 2", reason="Hasty", actor=OPERATOR)
    assert means() == [(1, 1), (2, 1), (3, 1)]


def test_its_check_refuses_and_a_change_replaces_its_answer(make_round, client, api):
    round = make_round(grid(2), reviewers=1, questions=["Better?", STARS])
    [link] = round_links(round)
    page = client.post(link.url, follow=True)
    refused = client.post(*form_of(page, choice="a", clear_a="2", clear_b="9"))
    assert (refused.status_code, boxes(refused)) == (400, {"clear_a": "2", "clear_b": "9"})
    assert "Check your answer" in text_of(refused.content)
    assert (Vote.objects.count(), FurtherAnswer.objects.count()) == (0, 0)
    client.post(*form_of(page, choice="a", clear_a="2"))
    last = client.get(link.url + "?last")
    assert boxes(last) == {"clear_a": "2", "clear_b": ""}
    client.post(*form_of(last, choice="a", clear_a="5"))
    [summary] = api.get(f"studies/{round.study_id}/report").json()["reviews"][0]["ratings"]
    assert [one["mean"] for one in summary["candidates"]] == [5]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (["Better?", STARS, STARS], "'clear' is asked twice"),
        (["Better?", STARS | {"type": "moons"}], "questions.1: must be a text, or"),
        (["Better?", STARS | {"most": "many"}], "questions.1.most"),
        (["Better?", STARS | {"name": "flag"}], "questions.1.name: is taken"),
    ],
)
def test_a_bad_question_names_its_fault(make_round, asked, message):
    with pytest.raises(BadInput, match=message):
        make_round(questions=asked)
