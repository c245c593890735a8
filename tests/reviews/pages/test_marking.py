"""A passage picked in the drawn answer is the same passage of the output's own text."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.text import render_value
from evaluations.names.masking import MASK, Masker
from reports.sections.rated_output import MarkedText
from reviews.loading.evidence import link_answers
from reviews.models import Round
from reviews.pages.controls import MOST_SENTENCES, sentences
from reviews.questions.markable import render_markable
from reviews.questions.marks import Marks
from reviews.questions.output_text import OutputText, own_text, trimmed
from reviews.questions.rewrite import Rewrite
from tests.support.browser_steps import press_start
from tests.support.html_parsing import parse, text_of

MASKER = Masker(["zebra-new", "gpt-4o"])
MARKS = Marks(name="errors", text="Mark them.")
# Each @ becomes a word that is found nowhere else, which says where a passage has to start and end.
AWKWARD = [
    *("@", "**@**", "*@*", "__@__", "~~@~~", "`@`", "***@ @***", "2*3*@", "@ <b>&amp; @", "[@](http://x/@)"),
    *(
        "👩‍👩‍👧 @",
        "😀@",
        "e\u0301 @",
        "مرحبا @",
        "日本語。@",
        "zebra-new @",
        "**GPT-4o** @",
        "I am ChatGPT, by OpenAI. @",
    ),
    *(
        "[hidden] @",
        "$x^2$ @",
        "`a` $\\frac{a}{b}$ `@`",
        "\n$$\n\\sum_i x_i\n$$\n@",
        "$\\nosuch$ @",
        "$5 @ $10",
    ),
    *("\n- @\n- -@", "\n1. @\n   + @\n1. @", "\n## @\n", "\n\n> @\n> x@\n\n", "\r\n@\r\n\r\n@", "\n\n---\n@"),
    *(
        "\n\n| @ | b |\n|:-|-:|\n| a\\|@ | @<br>b@ |\n\n",
        "\n```python\ndef @():\n    return 'zebra-new'\n```\n",
    ),
]
WORD = re.compile(r"w\d+w")


def written(pieces, lead=""):
    numbers = iter(range(10_000))
    return re.sub("@", lambda _: f"w{next(numbers)}w", f"{lead}@ {' '.join(pieces)} @")


def between_words(text, first, last):
    return text[text.index(first) : text.index(last) + len(last)]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(AWKWARD), max_size=8), st.data())
def test_a_report_shows_marks_on_the_formatted_text(pieces, data):
    text = written(pieces)
    edges = st.sampled_from([edge for word in WORD.finditer(text) for edge in word.span()])
    places = data.draw(st.lists(st.lists(edges, min_size=2, max_size=2, unique=True).map(sorted), max_size=3))
    inside = [
        one[0] for one in WORD.finditer(text) if any(start <= one.start() < end for start, end in places)
    ]
    marked = MarkedText(text, text, dict(enumerate(places, 1)))
    for html, plain in ((marked.formatted(), text_of(render_markable(text))), (marked.as_typed(), text)):
        page = parse(f"<div>{html}</div>")
        assert WORD.findall(" ".join(one.text_content() for one in page.xpath("//mark"))) == inside
        assert sorted(re.findall(r"\d", "".join(page.xpath("//sup/text()")))) == list("123")[: len(places)]
        assert "".join(page.xpath("//text()[not(parent::sup)]")).split() == plain.split()


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(AWKWARD), max_size=8), st.sampled_from(["", "\n \t"]), st.booleans(), st.data()
)
def test_any_passage_comes_back_as_the_output_has_it(pieces, lead, in_a_run, data):
    text = written(pieces, lead)
    call = {"id": "1", "type": "function", "function": {"name": "ask", "arguments": '{"model": "gpt-4o"}'}}
    run = [{"role": "assistant", "content": "I, zebra-new, ask.", "tool_calls": [call]}]
    answer = [*run, {"role": "assistant", "content": text}] if in_a_run else text
    masked = MASKER.mask(trimmed(answer))
    output, html = OutputText(answer, masked), render_markable(masked.value)
    assert not re.search("zebra|gpt|openai", html + output.shown, re.I)
    if not in_a_run:
        assert text_of(html) == text_of(render_value(masked.value))

    places = {}
    for span in parse(html).xpath("//*[@data-at][not(@data-end)]"):
        at = int(span.get("data-at"))
        assert output.shown[at : at + len(span.text)] == span.text
        places |= {word[0]: (at + word.start(), at + word.end()) for word in WORD.finditer(span.text)}
    assert list(places) == WORD.findall(text)
    first, last = sorted(data.draw(st.tuples(*[st.sampled_from(list(places))] * 2)), key=places.get)
    entry = f"{places[first][0]}-{places[last][1]}:0:"
    [mark] = MARKS.check([entry], output)
    assert mark["text"] == own_text(answer)[mark["start"] : mark["end"]] == between_words(text, first, last)
    assert MARKS.as_entered([mark], output) == [entry]


def test_the_same_holds_of_what_is_selected_in_a_browser(live_links, start):
    rng = random.Random(1)
    text = written(rng.sample(AWKWARD, len(AWKWARD)), "\n ")
    rows = [{"input": "Well?", "candidate": "zebra-new", "output": text}]
    page = press_start(start(live_links(rows, reviewers=1, questions=[MARKS.model_dump()])[0]), "Answer")
    words = WORD.findall(text)
    passages = {tuple(sorted(rng.sample(words, 2), key=words.index)) for _ in range(25)}
    page.evaluate(
        """async (passages) => {
            for (const [first, last] of passages) {
                const runs = [...document.querySelectorAll(".markable [data-at]")];
                const textWith = (word) => runs.find((run) => run.textContent.includes(word)).firstChild;
                const [from, to] = [first, last].map(textWith);
                const end = to.data.indexOf(last) + last.length;
                getSelection().setBaseAndExtent(from, from.data.indexOf(first), to, end);
                await new Promise((done) => document.addEventListener("selectionchange", done, {once: true}));
                document.querySelector("[data-label]").click();
                await new Promise(setTimeout);
            }
        }""",
        list(passages),
    )
    page.wait_for_timeout(400)
    page.get_by_role("button", name="Next").click()
    page.wait_for_selector("[data-finished]")
    [rating] = link_answers(Round.objects.get()).ratings
    assert {mark["text"] for mark in rating.value} == {between_words(text, *words) for words in passages}


def test_a_formula_is_marked_whole_and_a_transcript_in_text_as_it_is_typed():
    [formula] = parse(render_markable("So `x` is $a^2$.")).xpath("//*[@data-end]")
    assert (formula.get("data-at"), formula.get("data-end")) == ("10", "15")
    typed = '[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes"}]'
    assert text_of(render_markable(typed)).strip() == typed


@pytest.mark.parametrize(
    "split",
    [
        "Take 2.5 mg, e.g. at night. |Ask Dr. Li. [1] |Why?",
        "1. First\n|2. Second\n\n---\n|**Done.** |Good.",
        "はい。|いいえ。",
    ],
)
def test_sentences(split):
    text = split.replace("|", "")
    assert [text[a:b] for a, b in sentences(text)] == [one.strip(" \n-") for one in split.split("|")]


def test_a_long_answer_has_few_enough_fields():
    text = "Yes. " * 5000
    places = sentences(text)
    assert len(places) <= MOST_SENTENCES
    assert " ".join(text[a:b] for a, b in places) == text.strip()


def test_a_rewrite_gets_back_only_the_names_that_it_kept():
    text = "I am zebra-new. Rest. Signed, GPT-4o."
    output = OutputText(text, MASKER.mask(text))
    stored = Rewrite(name="better", text="Correct it.").check([f"Walk. Signed, {MASK}."], output)
    assert stored["text"] == "Walk. Signed, GPT-4o."
