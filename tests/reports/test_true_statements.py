"""Sentences and figures that would mislead, were they a little simpler."""

import pytest
from django.urls import reverse

from evaluations.readers.rows import VoteRow
from reports.build import build_report
from reports.figures.headline import study_finding
from reports.figures.votes_finding import votes_finding
from reports.records.freezing import freeze
from reports.rendering.markdown import render_markdown
from reports.sections.review import agreement_sentence
from reports.sections.summary import summary_table
from reviews.imported import import_votes
from reviews.stats.sequential.results import Stop
from teams.audit import OPERATOR
from tests.support.html_parsing import parse
from tests.support.reported_studies import import_rows, review, run, two_candidates
from tests.support.vote_shorthand import cases, record, review_of


def column(report, title):
    table = summary_table(report)
    [found] = [one for one in table.columns if one.title == title]
    return {name.text: cell.text for name, cell in zip(table.columns[0].cells, found.cells, strict=True)}


def opening(client, study, query=""):
    page = client.get(reverse("reports:study", args=[study.id]) + query).text
    return parse(page).get_element_by_id("headline").text_content()


def test_the_headline_and_the_table_count_each_case_once(make_study):
    study = make_study(two_candidates(40))
    rows = [VoteRow(f"c{n}", "new", "old", "a" if n < 17 else "b") for n in range(40)]
    import_votes(study=study, votes=rows + rows[:17] * 5, name="rows.csv", actor=OPERATOR)
    report = build_report(study)
    assert "old 23 times, new 102 and neither 0: a win rate of 57% when each of the 40" in report.headline
    assert list(column(report, "Win rate").items()) == [("old", "57%"), ("new", "42%")]


@pytest.mark.parametrize("imported", [False, True])
def test_the_headline_says_how_few_cases_differ(make_study, imported):
    rows = two_candidates(500)
    study = make_study(rows[:24] + [row | {"output": "right"} for row in rows[24:]])
    if imported:
        import_rows(study, "a")
    else:
        review(study, reviewers=1)
    for report in (build_report(study), freeze(study, record_id="rec_1", show_receipts=False)):
        assert (
            "Only 12 cases differ: on the other 488, new and old gave identical outputs." in report.headline
        )
        assert "on new cases" not in report.headline


def test_a_short_clean_sweep_is_not_called_close(make_study):
    study = make_study(two_candidates(4))
    import_rows(study, "a", 4)
    assert study_finding(build_report(study)).title == "Too few cases to call"


@pytest.mark.parametrize(("n_better", "title"), [(1, "Too close to call"), (30, "new scored highest")])
def test_the_title_claims_no_more_than_the_scores_show(make_study, n_better, title):
    rows = two_candidates(40)
    study = make_study(rows[: 2 * n_better] + [row | {"output": "right"} for row in rows[2 * n_better :]])
    run(study, metrics=["exact"])
    assert study_finding(build_report(study)).title == title


def priced(name, cost):
    return [row | {"candidate": name, "cost_usd": cost} for row in two_candidates(10)[1::2]]


def test_an_evaluation_stands_beside_its_own_costs_and_candidates(make_study):
    study = make_study(priced("old", 0.01) + priced("new", 0.02))
    first = run(study, metrics=["exact"], quality_bar=0.5)
    study = make_study(priced("old", 0.29) + priced("later", 0.03))
    for report in (build_report(study), freeze(study, record_id="rec_1", show_receipts=False)):
        assert "old is the cheapest" in report.headline
        costs = {one.candidate: one.cost_usd for one in report.usage}
        assert costs == pytest.approx({"old": 0.1, "new": 0.2, "later": 0.3})

    run(study, metrics=["exact"])
    import_votes(study=study, votes=[VoteRow("c0", "later", "old", "a")], name="rows.csv", actor=OPERATOR)
    earlier = build_report(study, evaluation_id=first.id)
    assert earlier.study.candidates == ["old", "new"]
    assert {one.candidate: one.cost_usd for one in earlier.usage} == pytest.approx({"old": 0.1, "new": 0.2})
    assert set(column(earlier, "Cost")) == {"old", "new"}
    assert build_report(study).usage[-1].cost_usd == pytest.approx(2.9)


def test_the_first_screen_says_why_the_winner_won_and_what_blocks(make_study, signed_in):
    rows = [row | {"cost_usd": 0.01 if row["candidate"] == "old" else 0.02} for row in two_candidates(20)]
    study = make_study([rows[0] | {"output": None, "error": "timed out"}, *rows[1:]])
    run(study, metrics=["exact"], quality_bar=0)
    import_rows(study, "a", 20)
    report, said = build_report(study), opening(signed_in, study)
    assert "Reviewers preferred new" in said
    assert "The computed winner is old, by scores and cost alone: old is the cheapest" in said
    blocking = [one.text for one in report.caveats if one.blocking]
    assert len(blocking) >= 3
    assert all(text in said for text in blocking)
    assert f"read the {len(blocking)} blocking caveats" in render_markdown(report)


def test_a_rounds_link_opens_on_that_rounds_finding(make_study, signed_in):
    study = make_study(two_candidates())
    first = review(study, reviewers=["Ann", "Bo"])
    review(study, reviewers=["Ann", "Bo"], picks="wrong")
    link = f"{reverse('reports:study', args=[study.id])}?review={first.id}"
    assert f'href="{link}">Read the report' in signed_in.get(reverse("workspace:round", args=[first.id])).text
    assert "Reviewers preferred new" in opening(signed_in, study, f"?review={first.id}")
    assert "Reviewers preferred old" in opening(signed_in, study, "?review=unknown")


def test_alpha_says_why_it_is_not_measured():
    assert "every one of those votes was a tie" in agreement_sentence(
        review_of(cases("tie tie", "tie both_bad"))
    )


def test_what_a_round_found_under_earlier_rules_does_not_contradict_its_votes():
    def ended(reason, sentence, votes):
        stop = Stop(reason=reason, leaders=[], sentence=sentence)
        return str(votes_finding(review_of(votes, adaptive=True, ending=reason, stop=stop)))

    said = ended("budget", "Inconclusive: the budget is spent.", record(60, 0))
    assert "Inconclusive" not in said
    assert "no more votes to ask for" in said
    assert "no longer holds" in ended("preferred", "Stopped: alpha is preferred.", record(3, 2))
