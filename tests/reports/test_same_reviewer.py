"""Who is one person over several reviews, and what pooled ratings say of failed outputs."""

import pytest

from evaluations.readers.rows import VoteRow
from reports.build import build_report
from reports.records.freezing import freeze
from reports.rendering.markdown import render_markdown
from reviews.imported import import_votes
from teams.audit import OPERATOR
from tests.support.published_records import checked, envelope_of
from tests.support.reported_studies import import_rows, rate, review, two_candidates


def live_and_redacted(study):
    study.refresh_from_db()
    return build_report(study), freeze(study, record_id="r", show_receipts=False)


@pytest.mark.parametrize(
    ("first", "second", "n_votes", "n_replaced"),
    [
        (["Ann Lee"], ["ann  lee"], 4, 4),
        (["Reviewer 1"], ["Reviewer 1"], 4, 4),
        (1, 1, 8, 0),
        (1, ["Reviewer 1"], 8, 0),
        (["Reviewer 1"], 1, 8, 0),
    ],
)
def test_only_a_name_replaces_an_earlier_answer(make_study, first, second, n_votes, n_replaced):
    study = make_study(two_candidates(4))
    for people in (first, second):
        review(study, reviewers=people)
        rate(study, "yes", reviewers=people)
    for report in live_and_redacted(study):
        standings = report.standings
        assert (standings.n_votes, standings.n_superseded) == (n_votes, n_replaced)
        assert standings.n_ratings == 2 * n_votes
        # Nothing shows that these are two people, so they cannot be said to agree.
        assert standings.n_reviewers == 1
        assert standings.agreement.n_items == standings.ratings[0].agreement.n_items == 0


def test_spellings_do_not_make_a_panel(make_study):
    study = make_study(two_candidates(6))
    for name in ("Ann", "ann", "ANN"):
        review(study, reviewers=[name], only_new=True, sample=2)
    for report in live_and_redacted(study):
        assert (report.standings.n_votes, report.standings.n_reviewers) == (6, 1)
        assert report.standings.pairs[0].interval_any_reviewers is None


def test_names_that_one_review_tells_apart_stay_apart(make_study):
    study = make_study(two_candidates(4))
    votes = [VoteRow(f"c{n}", "new", "old", "a", reviewer=who) for n in range(4) for who in ("aB3", "Ab3")]
    import_votes(study=study, votes=votes, name="crowd.csv", actor=OPERATOR)
    import_rows(study, "b", 4, reviewer="Ab3")
    for report in live_and_redacted(study):
        assert [one.n_reviewers for one in (*report.reviews, report.standings)] == [2, 1, 2]
        assert (report.standings.n_superseded, report.standings.pairs[0].win_rate) == (4, 0.5)


@pytest.mark.parametrize("has_votes", [False, True])
def test_pooled_ratings_count_each_output_that_still_fails_once(make_study, has_votes):
    rows = two_candidates(6)
    failing = [row for row in rows if row["candidate"] == "new"][:3]
    study = make_study([row | {"output": None, "error": "500"} if row in failing else row for row in rows])
    if has_votes:
        review(study)
    rate(study, "yes")
    rate(study, "yes")
    make_study(failing[:1])
    for report in live_and_redacted(study):
        [rated] = (report.standings or report.pooled_ratings).ratings
        assert "Failed outputs were not rated, and are not in these figures: 2." in report.headline
        assert [(one.candidate, one.n_failed) for one in rated.candidates] == [("new", 2), ("old", 0)]
        assert report.reviews[-1].ratings[0].n_failed == 3
    assert "Failed" in render_markdown(report).partition("Is it safe to send?\n")[2]


@pytest.mark.parametrize("receipts", [False, True])
def test_a_record_of_such_reviews_verifies(make_study, api, receipts):
    rows = two_candidates(4)
    study = make_study([rows[0] | {"output": None, "error": "500"}, *rows[1:]])
    for people in (["Ann"], ["ann"], 1):
        review(study, reviewers=people)
        rate(study, "yes", reviewers=people)
    record = api.post(f"studies/{study.id}/records", {"show_receipts": receipts}).json()
    found = checked(envelope_of(record))
    assert (found.result, found.problems) == ("pass", [])
    assert found.headline == build_report(study).headline
