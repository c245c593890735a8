"""What each rendering says of panels, winners, costs and rounds."""

import json

import pytest
from django.urls import reverse

from evaluations.runs.running import run_evaluation
from evaluations.runs.spec import Spec
from evaluations.runs.starting import start_evaluation
from reports.build import build_report
from reports.rendering.html import render_html
from reports.rendering.markdown import render_markdown
from reports.rendering.terminal import render_terminal
from reports.sections.scatter import quality_against_cost
from tests.support.media_samples import picture, tone, uri
from tests.support.reported_studies import csv_rows, evaluate, exclude_first, review, run, two_candidates


def priced(old=0.01, new=0.002, **extra):
    rows = two_candidates(4, input_tokens=100, output_tokens=20, **extra)
    return [{**row, "cost_usd": {"old": old, "new": new}[row["candidate"]]} for row in rows]


def says(study, *parts):
    """Every rendering in words has each of `parts`."""
    report = build_report(study)
    terminal = " ".join(render_terminal(report, 400, full=True).split())
    for text in (render_html(report), render_markdown(report).replace("\\", ""), terminal):
        assert [part for part in parts if part not in text] == []
    return report


def test_the_winner_its_savings_and_the_three_costs(make_study):
    study = make_study(priced())
    run(study, metrics=["exact"], quality_bar=0.5, incumbent="old", volume_per_month=1000)
    report = says(
        study,
        "new is the only candidate that passes the bar of 0.5.",
        "Pass: new. Fail: old.",
        "new costs $0.0020 a case, 80% less than old.",
        "$8.00 less",
        "GPU hours",
    )
    assert report.headline.startswith("new is the only candidate")


def test_a_missing_score_leaves_the_bar_indeterminate_and_names_no_winner(make_study):
    study = make_study(two_candidates(4)[:-1])
    run(study, metrics=["exact"], quality_bar=0.9)
    says(study, "Indeterminate: new.", "0.75 to 1", "There is no winner, because no candidate passes")


def test_a_simple_study_stays_simple(make_study):
    text = render_html(build_report(evaluate(make_study(two_candidates()))))
    assert text.count('<details class="fold"') == 1
    assert not any(part in text for part in ("Quality against cost", "Judge panel", "Judges against people"))


@pytest.mark.parametrize(
    ("old", "new", "places"),
    [
        (0.004, 0.001, ["25.00%", "100.00%"]),
        (1, 0.001, ["0.00%", "100.00%"]),
        (0.002, 0, ["0.00%", "100.00%"]),
    ],
)
def test_dots_stand_at_their_cost_and_quality(make_study, old, new, places):
    chart = quality_against_cost(build_report(evaluate(make_study(priced(old, new)))).evaluation)
    assert [(dot.x, dot.y) for dot in chart.dots] == list(zip(places, ["0.00%", "100.00%"], strict=True))


def test_a_fact_that_one_candidate_lacks_is_not_zero(make_study):
    rows = two_candidates(2, imported_scores={"tool/score": 0.25})
    rows[1] |= {"facts": {"crashes": 3}, "evidence": {"items": "<b>2 passed"}}
    report = says(evaluate(make_study(rows)), "Correctness and evidence", "as another tool gave them")
    assert "| Crashes | 3 (total over 1 of 2 outputs) | not measured |" in render_markdown(report)
    assert "<pre>&lt;b&gt;2 passed</pre>" in render_html(report)
    assert [(row["fact crashes"], row["imported tool/score"]) for row in csv_rows(report)[:2]] == [
        ("", "0.25"),
        ("3.0", "0.25"),
    ]


def test_a_panel_shows_each_verdict_what_was_dropped_and_where_people_differ(judged):
    for text in (render_html(judged), render_markdown(judged)):
        assert "median of 3 judges" in text
        assert "8 verdicts dropped, and review required on 2 cases" in text
        assert "Dropped from openai:three: not a number (8)" in text
        assert "People chose new, 1 to 0" in text
        assert "Gets the dose right" in text
        assert "So says two" in text
        assert "Over 2 passes" in text
    # 5 and 2 are 10 and 2.5 on the scale of ten, each 3.75 from their mean.
    assert "median 0.625 · mean 0.625 · variance 14.06 (high) · divergence 75%" in render_html(judged)
    row = csv_rows(judged)[0]
    assert (row["openai:two score"], row["openai:three score"]) == ("0.25", "")
    assert (row["openai:three dropped"], row["panel_review_required"]) == ("not_a_number", "true")


def test_votes_on_chosen_cases_are_never_the_studys_win_rate(make_study):
    study = make_study(two_candidates())
    review(study, cases=[f"c{n}" for n in range(10)])
    report = says(study, "On the chosen cases only", "Votes on chosen cases are not in this table.")
    assert "%" not in report.headline
    assert "on new cases" not in str(render_terminal(report, 400))


def test_an_adaptive_round_that_spends_its_budget_is_inconclusive(make_study):
    study = make_study(two_candidates())
    review(study, adaptive=True, budget=3, reviewers=1)
    report = says(study, "Inconclusive", "budget spent", "however often you look")
    assert "<h2>Inconclusive</h2>" in render_html(report)


def test_an_open_round_says_what_is_left(make_study):
    study = make_study(two_candidates())
    review(study, limit=2)
    says(study, "The planned end is 20 votes")


def test_an_excluded_reviewer_is_shown_and_not_counted(make_study):
    study = make_study(two_candidates(tags="dose"))
    exclude_first(review(study, questions=["More accurate?", "Safer?"]))
    report = says(
        study, "Too quick", "With everyone", "This leaves out 1 excluded reviewer", "Safer?", "dose"
    )
    assert {row["wins"] for row in csv_rows(report) if row["candidate"] == "new"} == {"1"}
    assert "new: 1, old: 0" in render_html(report)


def test_an_earlier_evaluation_is_shown_on_request_and_links_keep_it(signed_in, make_study):
    study = make_study(two_candidates(25))
    first, _ = run(study, metrics=["exact"]), run(study, metrics=["wer"])
    url, query = reverse("reports:study", args=[study.id]), {"evaluation": first.id}
    text = signed_in.get(url, query).text
    assert "Scored by exact" in text
    assert "shows an earlier evaluation" in text
    assert f"?evaluation={first.id}&amp;page=2" in text
    assert json.loads(signed_in.get(f"{url}.json", query).text)["evaluation"]["id"] == first.id
    other = run(make_study(two_candidates(1), name="other"), metrics=["exact"])
    assert signed_in.get(url, {"evaluation": other.id}).status_code == 404


def test_media_is_served_on_the_page_and_carried_once_in_the_file(signed_in, make_study):
    study = make_study(
        [{"id": "1", "input": uri(picture()), "candidate": "x", "output": uri(tone(), "audio/wav")}]
    )
    url = reverse("reports:study", args=[study.id])
    assert signed_in.get(url).text.count(f'src="/studies/{study.id}/media/') == 2
    saved = signed_in.get(f"{url}.html").text
    assert (saved.count('src="data:image/'), saved.count('src="data:audio/'), "/media/" in saved) == (
        1,
        1,
        False,
    )
    assert "[image],,,x,1,[audio]" in signed_in.get(f"{url}.csv").text


@pytest.mark.parametrize(
    ("panel", "shown"),
    [({"rubric": "standard"}, "accuracy: "), ({"judge_mode": "pairwise"}, "Against old: ")],
)
def test_recipes_criteria_and_comparisons_are_shown(make_study, panel, shown):
    study = make_study(two_candidates(2))
    made = {"name": "made", "provider": "demo", "model": "demo", "revision": "r7"}
    spec = Spec(judges=["demo:judge"], candidates=[made], **panel)
    run_evaluation(start_evaluation(study=study, method=spec).id)
    study.refresh_from_db()
    report = says(study, "Launched on: demo:demo.", "r7", "Four sides")
    assert shown in render_html(report)
    assert "demo:judge (placeholder)" in render_html(report)
