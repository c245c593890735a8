"""What a reviewer can tell of an answer's maker, and what the team is told of it afterwards."""

import pytest
from playwright.sync_api import expect

from evaluations.names.masking import Masker
from reviews.reviewing.round_contents import stored_pair_text
from tests.support.browser_steps import press_start
from tests.support.review_links import open_links, review_of


def test_no_view_gives_a_maker_away_and_the_team_learns_which_was_a(cli, server, start):
    case = {"input": "Who was Claude Monet?", "reference": "Ask Anthropic."}
    said = {
        "claude-sonnet-4": " I am Claude. Claude Monet painted. Anthropic agrees.\n",
        "challenger": "I am ChatGPT, a model trained by OpenAI",
    }
    shown = {
        "I am [hidden]. Claude Monet painted. [hidden] agrees.": "claude-sonnet-4",
        "I am [hidden], a model trained by [hidden]": "challenger",
    }
    rows = [case | {"candidate": name, "output": text} for name, text in said.items()]
    page = press_start(start(open_links(cli, server, rows, "--reviewers", 1, "--mask", "Claude")[0]))
    for view in ("Raw text", "Differences"):
        page.get_by_role("link", name=view).click()
        expect(page.get_by_role("link", name=view)).to_have_attribute("aria-current", "true")
        texts = page.locator("[data-side]").all_text_contents()
        assert set(texts) == set(shown)
    page.get_by_label("Your reason").fill("A is wrong")
    page.get_by_role("button", name="Choose B").click()
    expect(page.locator("[data-finished]")).to_be_visible()

    review = review_of(cli)
    assert (review["n_masks"], review["names_left"]) == (4, ["Claude"])
    sides = f"A was {shown[texts[0]]}, B was {shown[texts[1]]}"
    for name in ("csv", "html"):
        cli("report", "zoo", f"--{name}", cli.folder / name)
        written = (cli.folder / name).read_text(encoding="utf-8")
        assert sides in written
    assert "masked 4 times. Left as a case’s subject or in an everyday use: Claude." in written


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("\n\t Yes.\u00a0\r\n", "Yes."),
        ({"answer": " Yes. "}, {"answer": "Yes."}),
        ("\n    x = 1\n    return x\n", "    x = 1\n    return x"),
    ],
)
def test_outer_white_space_goes_but_a_block_of_code_keeps_its_indent(make_study, stored, shown):
    study = make_study([{"id": "1", "input": "Well?", "one": stored, "two": "No."}])
    assert stored_pair_text(study.id, 1, "1", "one", "two", Masker([]), False).a.value == shown
