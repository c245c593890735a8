import json
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.text import render_diff, render_raw, render_value
from tests.support.html_parsing import parse, text_of

AS_TYPED = [
    '<answer>42</answer> List<String> <script>document.title="x"</script>',
    r"From $5 to $10; 2*3*4; \frac{a}{b}",
    "__init__ and _private and snake_case_name, obj.__x__ and __y__.py, ____ and _ a _",
    r"C:\new\*.txt \* \_ \\ \[1\]",
    "&amp; &lt;b&gt; &#65; &copy;",
    "2**3**4, (a+b)*c*(d), f(*args, **kwargs), 2 * 3 * 4, *.py and *.js, src/**/x/**/y",
    r"handlers[name](request) \[a](https://example.org) <https://example.org>",
    "![a chart](https://example.org/pixel.png)",
    "[1]: https://example.org/source",
    "<!-- a comment --> ~5 mg~ (c) -- ...",
    "first\n    indented line\nlast",
    "    indented first line",
    "> 5 mg is too much",
    ">>> print(1)",
    "# of beds: 12",
    "Total\n=====",
]
PIECES = [
    "- ",
    "+ ",
    "1. ",
    "7) ",
    "# ",
    "## ",
    "> ",
    "```",
    "`",
    "*",
    "**",
    "|",
    "|-|-|",
    "\n",
    "\n\n",
    "  ",
]
PIECES += ["a", "Bc", "5", "_", "\\", "<b>", "&amp;", "[x](y)", "[r]: z", '"', "مرحبا", "\t", "a|b\n-|-\n"]
markdownish = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@pytest.mark.parametrize("before", ["", "- a list\n\n## Then\n\n"])
@pytest.mark.parametrize("typed", AS_TYPED)
def test_text_that_only_resembles_markup_shows_as_typed(typed, before):
    assert typed in text_of(render_value(before + typed))


@settings(max_examples=300)
@given(markdownish)
def test_formatting_drops_nothing_but_its_own_markers(typed):
    def without_markers(text):
        return re.sub(r"[\s\-*#>`|\\_—]", "", text)

    assert without_markers(text_of(render_value(typed))) == without_markers(typed)


@settings(max_examples=300)
@given(markdownish)
def test_text_never_becomes_a_link_an_image_or_a_heading(typed):
    page = parse(render_value({typed: [typed, [{"role": typed, "content": typed}]]}))
    assert not page.xpath("//a | //img | //script | //b | //h1 | //h2 | //*[@style]")


@settings(max_examples=300)
@given(markdownish)
def test_the_raw_view_has_every_character(typed):
    assert text_of(render_raw(typed)) == typed


@pytest.mark.parametrize(
    ("typed", "label", "target"),
    [
        (
            "See [the guide](https://example.org/a_b?x=1&y=2).",
            "the guide",
            "(https://example.org/a_b?x=1&y=2)",
        ),
        ("- **[Rest](http://example.org/Rest_(cure))**", "Rest", "(http://example.org/Rest_(cure))"),
        ('[**a** `<b>`](/help "Title")', "a <b>", '(/help "Title")'),
        ("[[hidden] docs](https://[hidden].com)", "[hidden] docs", "(https://[hidden].com)"),
    ],
)
def test_a_link_shows_its_label_and_its_address_and_leads_nowhere(typed, label, target):
    page = parse(render_value(typed))
    assert [one.text_content() for one in page.xpath("//*[@class='link' or @class='target']")] == [
        label,
        target,
    ]
    assert not page.xpath("//a | //b | //*[@href or @src]")


def test_markdown_is_formatted():
    page = parse(
        render_value(
            "## Plan\n\n- **Rest** and *fluids*\n- `x*y`\n\n| Drug | mg |\n|---|--:|\n| A | 5 |\n\n"
            "> Be brief\n\n```python\ndef f():\n    return 1\n```"
        )
    )
    found = [page.findtext(f".//{tag}") for tag in ("strong", "em", "code", "th", "td", "blockquote")]
    assert found == ["Rest", "fluids", "x*y", "Drug", "A", "Be brief"]
    assert page.find(".//pre/code").text_content() == "def f():\n    return 1"
    assert page.find_class("code-keyword")[0].text == "def"


def test_lists_keep_the_numbers_that_were_typed():
    items = parse(render_value("1. a\n1. b\n5. c")).findall(".//li")
    assert [item.text_content().strip() for item in items] == ["1. a", "1. b", "5. c"]


def test_a_row_wider_than_its_table_keeps_its_cells():
    assert "overdose" in text_of(render_value("a|b\n-|-\n1|2|overdose"))


def test_a_deeply_nested_list_keeps_its_text():
    assert "deep" in text_of(render_value("- " * 40 + "deep"))


def test_an_object_reads_as_labelled_fields():
    page = parse(render_value({"instruction": "Shorten it.", "input": "A long text", "n": None}))
    assert [node.text_content().strip() for node in page.xpath("//dt | //dd")] == [
        *("instruction", "Shorten it.", "input", "A long text", "n", "null")
    ]


@pytest.mark.parametrize("encode", [lambda turns: turns, json.dumps])
def test_messages_read_as_a_transcript(encode):
    turns = [{"role": "user", "content": "Time: now?"}, {"role": "tool", "content": "Noon", "name": "clock"}]
    shown = parse(render_value(encode(turns))).xpath("//*[@class='turn asking' or @class='call']")
    assert [turn.text_content().split() for turn in shown] == [
        ["user", "Time:", "now?"],
        ["clock", "Noon"],
    ]


def test_a_transcript_with_half_a_character_is_shown_as_typed():
    typed = r'[{"role": "user", "content": "\ud800"}]'
    assert text_of(render_value(typed).encode()).strip() == typed


def test_one_leading_space_is_not_left_to_mark_out_a_candidate():
    assert render_value(" Hello") == render_value("Hello")


def test_json_text_is_indented_and_keeps_its_numbers_and_repeated_keys():
    typed = '{"dose":1.50,"dose":1e3,"none":[],"note":"' + "x" * 80 + ',{"}'
    shown = text_of(render_value(typed))
    assert '\n  "dose": 1.50,\n' in shown
    assert "".join(shown.split()) == typed


@pytest.mark.parametrize(
    "unit",
    [
        "[",
        "*a ",
        "**a ",
        "`",
        "> # h\nx\n",
        "- ",
        "1. a\n",
        "a|b\n-|-\n# a|b\n",
        " ",
        '{"a":',
        "```c\n/*\n```\n",
    ],
)
def test_pathological_text_gives_a_page_in_proportion(unit):
    typed = unit * (20_000 // len(unit)) + "end"
    html = render_value(typed)
    assert "end" in html
    assert len(html) < 20 * len(typed)


def test_plain_text_loads_no_parser():
    script = "import sys, core.text as t; t.render_value('Hello, **you**.'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"markdown_it", "pygments", "rapidfuzz"} & set(loaded.split())


def test_a_diff_marks_the_words_that_differ():
    sides = render_diff("Take 2.5 mg twice a day <b>", "Take 25 mg once a day <b> with food")
    marks = [[mark.text for mark in parse(side).iter("mark")] for side in sides]
    assert marks == [["2.5", "twice"], ["25", "once", "with food"]]


@settings(max_examples=300)
@given(markdownish, markdownish)
def test_a_diff_keeps_both_texts_whole_and_ignores_their_order(a, b):
    sides = render_diff(a, b)
    assert [text_of(side) for side in sides] == [a, b]
    assert render_diff(b, a) == sides[::-1]
