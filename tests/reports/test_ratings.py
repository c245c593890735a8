"""Ratings from files and from links, through the report, exports and records."""

import io
import json
from statistics import fmean

import pytest

from core.errors import BadInput
from evaluations.readers import ReadOptions, Source, outputs_from_rows, read_votes, votes_from_rows
from evenhand.mcp.answers import standings_blocks
from reports.build import build_report
from reports.records.evidence import evidence_of, work_out
from reports.records.freezing import freeze
from reports.records.push_format import SentReport
from reports.records.recomputing import recompute
from reports.rendering.html import render_html
from reports.rendering.markdown import render_markdown
from reports.rendering.spreadsheet import render_csv
from reports.rendering.terminal import render_blocks
from reviews.exclusions import exclude_reviewer
from reviews.links import round_links
from reviews.planning.plan import RoundPlan
from reviews.rounds import open_round
from teams.audit import OPERATOR
from tests.support.html_parsing import form_of, parse
from tests.support.reported_studies import evaluate, rate
from workspace.data_changes import latest_change, undo_change
from workspace.imports import import_by_name

TEXT = "The 😀 <b>dose</b> is canary high."
MARK = {"start": 21, "end": 32, "text": "canary high", "label": "canary label", "note": "canary note"}


def outputs(names=("new", "old")):
    return [
        {
            "id": f"c{n}",
            "input": f"Question {n}",
            "reference": "x",
            "candidate": name,
            "output": f"{TEXT} {name}",
        }
        for n in range(12)
        for name in names
    ]


def rating(case, candidate, question, value, reviewer="canary one", **more):
    return dict(
        case=f"c{case}", candidate=candidate, question=question, value=value, reviewer=reviewer, **more
    )


def every_kind():
    asked = {"question_text": "Is it safe to send?"}
    return [
        *(rating(n, "new", "safe", "yes" if n else "no", **asked) for n in range(12)),
        *(rating(n, "old", "safe", n < 2, who) for n in range(12) for who in ("canary one", "canary two")),
        *(rating(n, name, "clear", 1 + n % 5) for n in range(12) for name in ("new", "old")),
        *(rating(n, "new", "faults", "canary tone; omission" if n < 3 else "") for n in range(12)),
        rating(0, "new", "errors", [MARK]),
        rating(1, "new", "errors", []),
        rating(0, "new", "better", "- canary rewrite", question_type="rewrite"),
    ]


@pytest.fixture
def load(team):
    def load(rows, name="study", candidates=("new", "old"), **reading):
        for batch in (
            outputs_from_rows(outputs(candidates)),
            votes_from_rows(rows, options=ReadOptions(**reading)),
        ):
            summary = import_by_name(team=team, name=name, batch=batch, actor=OPERATOR)
        return team.studies.get(id=summary.study_id)

    return load


def figures(report):
    return [[one.model_dump() for one in review.ratings] for review in report.reviews]


def test_the_command_line_reproduces_the_published_figures(cli, public_data):
    folder = public_data / "mtrag"
    expected = json.loads((folder / "expected.json").read_text())["ratings"]
    cli("eval", folder / "outputs.jsonl", "--study", "mtrag")
    cli("votes", "mtrag", folder / "answers.csv", "--scale", "1-4")
    report = json.loads(cli("report", "mtrag", "--json").stdout)
    [review] = report["reviews"]
    found = {
        (one["question"], own["candidate"]): own for one in review["ratings"] for own in one["candidates"]
    }
    assert (len(found), review["n_votes"], report["standings"]) == (len(expected), 0, None)
    for right in expected:
        for field in ("mean", "interval", "n_answers"):
            assert found[right["question"], right["candidate"]][field] == pytest.approx(
                right[field], abs=1e-6
            )


def test_one_candidate_has_a_headline(load):
    rows = [one for one in every_kind() if one["candidate"] == "new"]
    headline = build_report(load(rows, candidates=["new"])).headline
    assert headline.startswith("new is safe to send on 92% of cases, likely 59 to 99.")


def test_every_rendering_has_them_and_marks_are_in_the_text(load, signed_in):
    study = load(every_kind())
    report = build_report(study)
    [label, _] = report.reviews[0].ratings[2].labels
    assert (label.label, label.candidates[0].mean) == ("canary tone", 0.25)
    assert "new minus old" in render_markdown(report)
    assert "rated safe,rated clear" in "".join(render_csv(report))
    pages = [
        signed_in.get(f"/studies/{study.id}/{page}").content for page in ("case?id=c0", "report?case=c0")
    ]
    for page in (render_html(report).encode(), *pages):
        [marked] = parse(page).xpath("//div[@class='marked']//p")
        assert [one.text for one in marked.xpath("mark")] == ["canary high"]
        assert marked.text_content() == "The 😀 <b>dose</b> is canary high1. new"


def test_an_export_imports_again_to_the_same_figures(load, api):
    votes = [
        {"case": f"c{n}", "a": "new", "b": "old", "choice": choice, "question": question, "reviewer": "One"}
        for question, choice, n_cases in (("Better?", "a", 9), ("Kinder?", "b", 12))
        for n in range(n_cases)
    ]
    load(votes)
    study = load(every_kind(), scale=(-2, 7))
    again = api.post("studies", {"name": "again"}).json()["id"]
    api.post(f"studies/{again}/cases", {"rows": outputs()})
    for format in ("votes", "ratings"):
        file = io.BytesIO(api.get(f"studies/{study.id}/export?format={format}").getvalue())
        batch = read_votes(Source("said.csv", file))
        import_by_name(team=study.team, name=again, batch=batch, actor=OPERATOR)
    first, second = (api.get(f"studies/{id}/report").json()["reviews"] for id in (study.id, again))
    assert [
        (one["question"], one["n_votes"], one["preferred"]) for one in (first[0], *first[0]["more_results"])
    ] == [
        ("Better?", 9, "new"),
        ("Kinder?", 12, "old"),
    ]
    for field in ("ratings", "given_ratings", "pairs", "more_results", "n_skipped"):
        assert [one[field] for one in first] == [one[field] for one in second]
    [line] = api.get(f"studies/{study.id}/export?format=rewrites").getvalue().splitlines()
    assert [json.loads(line)[key] for key in ("prompt", "chosen", "rejected")] == [
        "Question 0",
        "- canary rewrite",
        f"{TEXT} new",
    ]


def test_a_record_withholds_every_word_and_a_push_is_worked_out_again(load):
    study = load(every_kind())
    live = build_report(study)
    frozen = freeze(study, record_id="r", show_receipts=False)
    assert b"canary" not in frozen.to_json()
    again = work_out(evidence_of(type(frozen).model_validate_json(frozen.to_json())))
    assert figures(again) == figures(frozen)
    assert [one.candidates for one in frozen.reviews[0].ratings] == [
        one.candidates for one in live.reviews[0].ratings
    ]

    sent = json.loads(live.to_json())
    sent["reviews"][0]["ratings"][0]["candidates"][0]["mean"] = 1
    assert figures(recompute(SentReport(**sent), file="sent")) == figures(live)
    sent["reviews"][0]["given_ratings"][0]["value"] = 7
    with pytest.raises(BadInput, match="no answer to 'safe'"):
        recompute(SentReport(**sent), file="sent")


def test_excluding_undoing_and_changed_outputs_apply(load, api):
    study = load([*every_kind(), rating(0, "new", "safe", "yes", "canary two")])
    exclude_reviewer(round=study.rounds.get(), reviewer="canary two", reason="Hasty", actor=OPERATOR)
    safe = build_report(study).reviews[0].ratings[0]
    assert (safe.candidates[0].mean, safe.with_excluded[0].mean) == pytest.approx((11 / 12, 11.5 / 12))
    for format in ("ratings", "csv", "json"):
        exported = api.get(f"studies/{study.id}/export?format={format}").getvalue()
        assert (b"canary one" in exported, b"canary two" in exported) == (True, False)

    api.post(f"studies/{study.id}/cases", {"rows": [outputs()[0] | {"output": "Another"}]})
    study.refresh_from_db()
    report = build_report(study)
    assert "This sets aside 5 ratings of text that has since changed." in report.headline
    assert "<mark>" not in render_html(report)
    for _ in range(2):
        undo_change(study=study, change_id=latest_change(study).id, actor=OPERATOR)
    assert build_report(study).reviews == []


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([rating(0, "new", "clear", 6)], "row 1.*6 is not from 1 to 5"),
        ([rating(n, "new", "clear", value) for n, value in enumerate([1, 2, "n/a"])], "row 3.*not a number"),
        ([rating(99, "new", "safe", "yes")], "no case 'c99'"),
        ([rating(0, "other", "safe", "yes")], "no candidate 'other'"),
        ([rating(0, "new", "safe", "yes", judge="model")], "only people give ratings"),
        ([rating(0, "new", "errors", [MARK | {"end": 3}])], "`start` and `end`"),
        ([rating(0, "new", "why", f"Because {n}") for n in range(21)], "limit of 20 different labels"),
        (
            [rating(0, "new", "clear", 2, question_scale=one) for one in ("1-4", "1-7")],
            "another type or scale",
        ),
    ],
)
def test_a_bad_file_names_its_fault(load, rows, message):
    with pytest.raises(BadInput, match=message):
        load(rows)


def test_a_round_of_ratings_alone_reaches_a_record_with_its_metric(team, client, signed_in):
    rows = [one | {"output": "x" if n % 4 else "y"} for n, one in enumerate(outputs(["new"]))]
    summary = import_by_name(team=team, name="study", batch=outputs_from_rows(rows), actor=OPERATOR)
    study = team.studies.get(id=summary.study_id)
    evaluate(study)
    safe = {"name": "safe", "type": "yes_no", "text": "Is it safe to send?"}
    [link] = round_links(
        open_round(study=study, plan=RoundPlan(questions=[safe], reviewers=1), actor=OPERATOR)
    )
    assert "No answers yet" in render_html(build_report(study))
    page = client.post(link.url, follow=True)
    for _ in rows:
        [shown] = parse(page.content).xpath("//*[@data-side='a']")
        answer = "yes" if "x" in shown.text_content().split() else "no"
        page = client.post(*form_of(page, safe_a=answer, choice="rated"), follow=True)

    live, frozen = build_report(study), freeze(study, record_id="r", show_receipts=False)

    assert live.headline.startswith("new is safe to send on 75% of cases, likely")
    assert live.judges_by_question[0].correlation == pytest.approx(1)
    assert (frozen.judges_by_question, figures(frozen)) == (live.judges_by_question, figures(live))
    assert b"format=ratings" in signed_in.get(f"/studies/{study.id}/cases").content


def test_a_round_of_ratings_alone_says_how_many_outputs_failed(make_study):
    rows = outputs(["new"])
    study = make_study(rows[:8] + [one | {"output": None, "error": "timed out"} for one in rows[8:]])
    rate(study, "yes")
    report = build_report(study)
    assert "Failed outputs were not rated, and are not in these figures: 4." in report.headline
    assert "4 pairs" not in render_markdown(report)


def test_ratings_without_votes_last_through_a_change_and_a_second_round(make_study, team):
    study = make_study(outputs(["new"]))
    rate(study, "yes")
    changed = outputs_from_rows([one | {"output": "Another"} for one in outputs(["new"])[:3]])
    import_by_name(team=team, name=study.id, batch=changed, actor=OPERATOR)
    study.refresh_from_db()
    assert build_report(study).headline.startswith("new is safe to send on 100% of cases")
    rate(study, "no", sample=2, seed=1, reviewers=["Another"])

    live, frozen = build_report(study), freeze(study, record_id="r", show_receipts=False)
    by_case = {f"c{n}": [1] for n in range(3, 12)}
    for one in live.reviews[1].given_ratings:
        by_case.setdefault(one.case, []).append(0)
    [new] = live.rated_review.ratings[0].candidates
    assert (new.n_answers, new.mean) == (11, pytest.approx(fmean(map(fmean, by_case.values()))))
    assert "The ratings are those of 2 reviews together." in live.headline
    assert (live.standings, frozen.headline) == (None, live.headline)
    [section] = parse(render_html(live)).xpath("//section[@id='standings']")
    assert f"{live.rated_review.n_ratings} ratings of today's outputs" in section.text_content()
    assert section.xpath(".//table")
    assert "no standings" not in render_blocks(standings_blocks(live))
    assert live.headline.partition(",")[0] in parse(render_html(live).encode()).text_content()
