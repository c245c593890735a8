import json
import re
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest
from lxml import html

from core.errors import BadInput
from core.schema import parse
from reviews.languages import all_languages, speaking
from reviews.links import round_links
from reviews.mailing import letter_for
from reviews.models import FurtherAnswer, Round
from reviews.planning.plan import RoundPlan
from reviews.reviewing.wording import brief_in
from reviews.workbook.columns import Vocabulary, asked_columns
from tests.support.simulated_reviewers import ballots, grid, reviewers
from tests.support.workbooks import Book

WORDED = {
    "instructions": {"de": "Lesen Sie\ngenau.", "en": "Read\nclosely."},
    "questions": [
        {"en": "Which is kinder?", "de": "Welche ist freundlicher?"},
        {
            "name": "faults",
            "type": "labels",
            "text": {"en": "What is wrong?", "de": "Was ist falsch?"},
            "options": [{"en": "gap", "de": "Lücke"}, "jargon"],
        },
    ],
}


def path_of(round, position=0):
    return urlsplit(round_links(round)[position].url).path


def page(client, path, language, data=None):
    ask = client.get if data is None else client.post
    return html.fromstring(ask(path, data, follow=True, headers={"Accept-Language": language}).text)


@pytest.mark.parametrize(
    ("own", "browser", "language", "direction", "says"),
    [
        ("de_CH", "fr", "de", "ltr", "4. März 2099"),
        (None, "it, fr-CA;q=0.8, en;q=0.5", "fr", "ltr", "Quelle réponse est la meilleure"),
        ("it", "es", "es", "ltr", "4 de marzo de 2099"),
        ("pt-BR", "", "pt", "ltr", "Começar"),
        ("ja", "", "ja", "ltr", "2099年3月4日"),
        ("zh", "", "zh-hans", "ltr", "哪个回答更好"),
        (None, "ar-EG", "ar", "rtl", "4 مارس، 2099"),
        ("en", "de", "en", "ltr", "4 March 2099"),
        (None, "de;q=0, *", "en", "ltr", "Which answer is better?"),
    ],
)
def test_the_language_is_the_reviewers_own_and_else_the_browsers(
    client, make_round, own, browser, language, direction, says
):
    round = make_round(reviewers=[{"name": "R", "language": own}], deadline=datetime(2099, 3, 4, tzinfo=UTC))
    start = page(client, path_of(round), browser)
    assert (start.get("lang"), start.get("dir")) == (language, direction)
    assert says in start.text_content()


@pytest.mark.parametrize(
    ("language", "n_pairs", "says"),
    [("ar", 2, "أجبت عن زوجين،"), ("ar", 3, "عن 3 أزواج"), ("es", 1, "a 1 par y"), ("es", 2, "a 2 pares y")],
)
def test_plurals_follow_the_language(client, make_round, language, n_pairs, says):
    round = make_round(grid(n_pairs), reviewers=1)
    reviewers(round)[0].finish()
    assert says in page(client, path_of(round), language).text_content()


def test_no_cache_carries_one_language_into_another_page(client, signed_in, make_round):
    turns = [{"role": role, "content": "line\n" * 9} for role in ("user", "assistant") * 6]
    rows = [row | {"input": json.dumps(turns)} for row in grid(2)]
    round = make_round(rows, reviewers=1, **WORDED)
    german = ("A wählen", "Alles zeigen", "Welche ist freundlicher?", "Lücke", "Nichts davon", "Lesen Sie")
    english = ("Choose A", "Show all", "Which is kinder?", "gap", "None of these", "Read")
    for language, said, unsaid in (("de", german, english), ("en", english, german), ("de", german, english)):
        text = page(client, path_of(round), language, {}).text_content()
        assert ([one for one in said if one not in text], [one for one in unsaid if one in text]) == ([], [])
    team = page(signed_in, f"/rounds/{round.id}", "de")
    assert (team.get("lang"), "Skip to the content" in team.text_content()) == ("en", True)
    assert "Dieser Link funktioniert nicht" in page(client, "/r/cut", "de").text_content()


def test_answers_in_two_languages_are_one_result(client, make_round):
    round = make_round(grid(1), reviewers=["R", {"name": "S", "language": "de"}], **WORDED)
    form = page(client, path_of(round), "de", {}).forms[0]
    [gap] = form.xpath('//label[contains(., "Lücke")]/input[@name="faults_a"]/@value')
    client.post(path_of(round), {"pair": form.fields["pair"], "choice": "a", "faults_a": gap})
    book = Book.of(round, "S").fill("Wahl", "gleich gut").fill("A: 2. Was ist falsch?", "Lücke")
    assert [cell.value for cell in book.book["Anleitung"]["A"][:2]] == [
        "Welche ist freundlicher?",
        "Lesen Sie\ngenau.",
    ]
    book.collect(round)
    assert (round.question, [one.choice for one in ballots(round)]) == ("Which is kinder?", ["a", "tie"])
    assert list(FurtherAnswer.objects.values_list("value", flat=True)) == [["gap"], ["gap"]]
    letter = letter_for(round, round.links.get(name="S"), "reminder")
    assert letter.subject == "Erinnerung: Ihr Urteil ist gefragt"
    assert "Welche ist freundlicher?" in letter.body


def test_every_word_for_a_choice_means_that_choice_whatever_the_workbooks_language(make_round):
    round = make_round(reviewers=[{"name": "R", "language": "ar"}])
    vocabulary = Vocabulary(round.id)
    for language in all_languages():
        with speaking(language):
            columns = asked_columns(brief_in(round.id, language))
        for column in columns:
            assert vocabulary.column_under(column.header) == column.name
            for sent, spellings in column.menu.items():
                assert {vocabulary.entered(column, f" {one.upper()}.")[0] for one in spellings} == {sent}
    book = Book.of(round, "R").fill("الاختيار", "ب", "Beide schlecht", "egalite", "跳过")
    assert book.sheet.sheet_view.rightToLeft
    book.collect(round)
    assert [one.choice for one in ballots(round)] == ["b", "both_bad", "tie", "skip"]


@pytest.mark.parametrize(
    ("plan", "refusal"),
    [
        ({"question": {"en": "Q?", "xx": "X?"}}, "question: 'xx' is not one of the reviewers' languages"),
        ({"question": {"en": "Q?", "de": " "}}, "must be a text, or have a text for each language"),
        ({"question": {"en": "Q?", "de": "x" * 501}}, "'Q?' in de must have 1 to 500 characters"),
        ({"translations": {"de": {"Other?": "Andere?"}}}, "'Other?' is none of the round's questions"),
        (WORDED | {"translations": {"de": {"jargon": "Lücke"}}}, "two options of one question are the same"),
        (WORDED | {"translations": {"de": {"gap": "Loch"}}}, "'gap' is translated in two ways into de"),
    ],
)
def test_a_wording_that_no_reviewer_could_use_is_refused(plan, refusal):
    with pytest.raises(BadInput, match=re.escape(refusal)):
        parse(RoundPlan, plan)


def test_the_api_and_the_form_take_wordings(api, signed_in, make_study):
    study = make_study(grid(2))
    assert api.post(f"studies/{study.id}/rounds", WORDED).json()["question"] == "Which is kinder?"
    assert api.post(f"studies/{study.id}/rounds", {"question": {"xx": "X?"}}).status_code in (400, 422)
    said = {
        "questions": "Which is kinder?",
        "instructions": "Read\r\nclosely.",
        "translations": 'en,de\r\nWhich is kinder?,Welche ist netter?\r\n"Read\r\nclosely.",Genau lesen.',
        "candidates": ["zebra-old", "zebra-new"],
        "deadline": "2099-01-01",
    }
    form = page(signed_in, f"/studies/{study.id}/rounds/new", "en").xpath(
        '//form[.//*[@name="translations"]]'
    )[0]
    signed_in.post(f"/studies/{study.id}/rounds/new", dict(form.form_values()) | said | {"open": ""})
    brief = brief_in(Round.objects.latest("opened_at").id, "de")
    assert (brief.question, brief.instructions) == ("Welche ist netter?", "Genau lesen.")


def test_a_long_pair_is_timed_in_minutes(client, make_round):
    rows = [row | {"output": row["output"] + " word" * 1200} for row in grid(6)]
    path = path_of(make_round(rows, reviewers=1))
    assert "10 min a pair" in page(client, path, "en").text_content()
    assert "10 Min. pro Paar" in page(client, path, "de").text_content()


def test_a_fault_is_told_in_the_reviewers_language(client, make_round, monkeypatch):
    path = path_of(make_round())
    monkeypatch.setattr("reviews.pages.views.render_visit", lambda *_: 1 / 0)
    client.raise_request_exception = False
    failed = client.get(path, headers={"Accept-Language": "de"})
    assert (failed.status_code, html.fromstring(failed.text).get("lang")) == (500, "de")
    assert "went wrong" not in failed.text


def test_a_mask_has_no_english_in_it_and_a_rewrite_still_gets_its_name_back(client, make_round):
    rows = [{"input": "Who?", "candidate": "only", "output": "I am ChatGPT. Run."}]
    asked = {"name": "better", "type": "rewrite", "text": "Correct it."}
    path = path_of(make_round(rows, questions=[asked], reviewers=1))
    shown = page(client, path, "de", {})
    assert "[hidden]" not in shown.text_content()
    [form] = [one for one in shown.forms if "pair" in one.fields]
    typed = form.fields["better_a"].replace("Run", "Walk")
    page(client, path, "de", {"pair": form.fields["pair"], "choice": "rated", "better_a": typed})
    assert FurtherAnswer.objects.get().value["text"] == "I am ChatGPT. Walk."
