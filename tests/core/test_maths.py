import subprocess
import sys
from random import Random

import pytest

from core import limits
from core.text import render_value
from core.text.maths import render_formula
from tests.support.html_parsing import parse, text_of

PIECES = [r"\frac", r"\sqrt", r"\text", r"\color{red}", r"\label{x}", r"\eqref{x}", r"\left(", r"\right)"]
PIECES += [r"\begin{align}", r"\end{align}", r"\\"]
PIECES += [*"{}^_&%x1([<>\"'", "<b>", "<img src=x>", r"\operatorname", r"\tag", r"\hspace{9em}"]


@pytest.mark.parametrize(
    "typed",
    [
        "$$\n\\frac{a}{b}\n* c\n$$",
        "- So \\[\n\\frac{a}{b}\n\n- c\n\\] it is",
        r"**\(\frac{a}{b}\)**",
        r"For $5, $\frac{a}{b}$",
        r"$ 5% \frac{a}{b} $",
        "$$" + "f(x)" * 20 + r"\left(\sqrt[3]{\frac{a}{b}}\right)\text{ (so)}$$",
    ],
)
def test_a_formula_is_drawn_whole(typed):
    page = parse(render_value(typed))
    assert [one.text_content() for one in page.iter("mfrac")] == ["ab"]
    assert len(page.findall(".//li")) == typed.startswith("-")


@pytest.mark.parametrize(
    "typed",
    [
        "$5-$10, 5$ or 6$, and $5 ($)",
        "$HOME/$USER and ${A}/${B}",
        "Rated $$ or $$$",
        r"$\def\a{\a}\a$ and $\unknown *a*$",
        "$" + "{" * 1500 + "x" + "}" * 1500 + "$",
        "$" + "x+" * limits.FORMULA_CHARACTERS + "x$",
        "__init__ and __main__",
    ],
)
def test_prices_names_and_formulas_past_a_limit_stay_as_typed(typed):
    assert text_of(render_value(typed)).strip() == typed


def test_everyday_markdown_is_drawn():
    html = render_value("***both*** __bold__ _italic_ ~~old~~ <br>\n\na|b\n-|-\n1<br>2|3")
    drawn = "<strong><em>both</em></strong> <strong>bold</strong> <em>italic</em> <del>old</del> &lt;br&gt;"
    assert drawn in html
    assert "1<br>2" in html


def test_no_formula_puts_markup_into_a_page():
    random = Random(0)
    formulas = (" ".join(random.choices(PIECES, k=random.randint(1, 6))) for _ in range(3000))
    page = parse("<div>" + "".join(render_value(f"$${one}$$") for one in formulas) + "</div>")
    assert len(page.findall(".//math")) > 100
    assert {node.tag for node in page.iter() if node.tag[0] != "m"} <= {"div", "p", "span"}
    assert not page.xpath("//*[@style or @id or @href or @src]")


def test_no_formula_hangs_or_overflows_a_servers_thread():
    script = r"""
import threading
from core.text.maths import render_formula
units = r"( [ ⟨ ⌜ \xi[ | \| \{ \langle \lfloor \lvert \sqrt \sqrt[ \frac( "
units += r"⎰ \left( \bigl( \hat x^ (\hat) (^) \big(("
def work():
    for unit in units.split():
        render_formula("{" * 19 + f"{unit} " * 120 + "x" + "}" * 19, block=True)
        render_formula(f"{unit} " * 249 + "x", block=True)
    print("done")
threading.stack_size(2 * 1024 * 1024)
threading.Thread(target=work).start()
"""
    ended = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=20, check=True
    )
    assert ended.stdout == "done\n"


@pytest.mark.parametrize("piece", [r"\bra( a ", r"\pmod \frac a ", r"\ket \xrightarrow ", r"\set( a "])
def test_many_macros_that_open_brackets_show_as_typed(piece):
    assert render_formula(piece * 60, block=False) is None
    assert "<math" in render_formula(r"\bra{a} \ket{b} \pmod{7}", block=False)
