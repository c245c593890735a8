import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from core.cells import guard_cell
from core.figures import money, percent
from reports.build import build_report
from reports.rendering.html import render_html
from reports.rendering.markdown import render_markdown
from reports.rendering.terminal import render_terminal
from reports.schema import Report
from tests.support.reported_studies import csv_rows, evaluate, review, two_candidates


def markdown_cells(report):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(render_markdown(report))
    inline = [token for token in tokens if token.type == "inline"]
    assert {child.type for token in inline for child in token.children} == {"text"}
    return ["".join(child.content for child in token.children) for token in inline]


def test_csv_guards_formulas_and_json_keeps_them(make_study):
    outputs = {"007": "=1+1", "7": "@SUM(1+1)", "7.0": "-2+3"}
    rows = [
        {"id": id, "input": "+1+1", "reference": "2", "candidate": name, "output": output}
        for id, text in outputs.items()
        for name, output in (("alpha", text), ("beta", "right"))
    ]
    study = evaluate(make_study(rows))
    review(study, reviewers=["=2+2"], reason="fine")
    report = build_report(study)

    alpha = [row for row in csv_rows(report) if row["candidate"] == "alpha"]

    assert {row["id"]: row["output"] for row in alpha} == {id: f"'{text}" for id, text in outputs.items()}
    assert {(row["input"], row["reasons"], row["exact"], row["wins"], row["losses"]) for row in alpha} == {
        ("'+1+1", f"'=2+2: fine (A was {vote.a}, B was {vote.b})", "0.0", "0", "1")
        for vote in report.reviews[0].votes
    }
    assert [case["outputs"][0]["output"] for case in json.loads(report.to_json())["cases"]] == [
        *outputs.values()
    ]


@pytest.mark.parametrize(
    ("value", "cell"),
    [(-0.5, -0.5), (None, None), (True, "true"), (" =1", "' =1"), ("\tx", "'\tx"), ("a=", "a=")],
)
def test_numbers_stay_numbers_and_padding_hides_no_formula(value, cell):
    assert guard_cell(value) == cell


def test_votes_without_outputs_still_fill_the_csv(voted):
    rows = csv_rows(build_report(voted([("x", "y", "b")])))
    assert [(row["id"], row["candidate"], row["wins"]) for row in rows] == [
        ("c0", "x", "0"),
        ("c0", "y", "1"),
    ]


def test_every_rendering_gives_denominators_and_never_a_zero_for_missing(make_study):
    rows = two_candidates(4)
    rows[1] |= {"cost_usd": 0.0016}
    rows[2] |= {"output": None}
    report = build_report(evaluate(make_study(rows)))
    for render in (render_terminal, render_markdown, render_html):
        text = render(report)
        for part in (
            "$0.0016",
            "1 of 4 outputs",
            "3 of 4 cases",
            "1 error",
            "not measured",
            "No decision recorded",
        ):
            assert part in text
        assert not re.search(r"\$0\.00\b|\b0 ms|approv", text, re.I)


def test_the_terminal_shows_control_characters_and_never_obeys_them(voted):
    report = build_report(voted([("x", "y", "a")]))
    report.study.name = "a\x1b[2Jb\u202ec\nd"
    assert render_terminal(report).startswith(r"a\x1b[2Jb\u202ec\nd")


def test_a_narrow_terminal_continues_the_table_below(make_study):
    study = evaluate(make_study(two_candidates(cost_usd=1, latency_ms=5)), "exact", "wer", "cer")
    review(study)
    text = render_terminal(build_report(study), width=60)
    assert max(map(len, text.splitlines())) <= 60
    assert all(figure in text for figure in ("$12.00", "5 ms", "24–0–0"))


def test_wide_letters_keep_the_terminal_columns_straight(voted):
    lines = render_terminal(build_report(voted([("模型", "abcd", "tie")] * 2))).splitlines()
    wide, narrow = (next(line for line in lines if line.startswith(f"{name}  ")) for name in ("模型", "abcd"))
    assert wide.removeprefix("模型") == narrow.removeprefix("abcd")


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("ab1|\\`*_~<>[]()!&#;:/.-", min_size=1, max_size=12))
def test_markdown_shows_any_name_as_typed(make_study, name):
    report = build_report(make_study(two_candidates(1)))
    report.study.candidates = [name]
    assert name in markdown_cells(report)


def test_the_json_reads_back_as_the_same_report(make_study):
    study = evaluate(make_study(two_candidates(3)))
    review(study, reason="Clearer")
    report = build_report(study)
    assert Report.model_validate_json(report.to_json()) == report
    light = build_report(study, evidence=False)
    assert (light.cases, light.reviews[0].votes, light.headline) == ([], [], report.headline)


def test_votes_on_replaced_text_are_marked_beside_the_new_text(make_study):
    review(make_study(two_candidates(2)))
    report = build_report(make_study([{"id": "c0", "input": "q0", "candidate": "new", "output": "reworded"}]))
    assert "on dataset version 1: its text may differ" in render_html(report)
    wins = {(row["id"], row["candidate"]): row["wins"] for row in csv_rows(report)}
    assert wins == {("c0", "old"): "", ("c0", "new"): "", ("c1", "old"): "0", ("c1", "new"): "2"}


@pytest.mark.parametrize(
    ("share", "text"), [(0.5, "50%"), (0.5004, "50.1%"), (0.497, "49.7%"), (0.9999, "99.9%"), (0.001, "0.1%")]
)
def test_rounding_never_claims_none_half_or_all(share, text):
    assert percent(share) == text


def test_small_costs_keep_two_digits():
    assert [money(usd) for usd in (0, 0.000042, 0.05, 1234.5)] == [
        "$0.00",
        "$0.000042",
        "$0.050",
        "$1,234.50",
    ]
