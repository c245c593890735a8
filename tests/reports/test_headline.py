from evaluations.studies import ensure_study
from reports.build import build_report
from reviews.rounds import close_round
from teams.audit import OPERATOR
from tests.support.reported_studies import evaluate, review, two_candidates


def headline(study):
    study.refresh_from_db()
    text = build_report(study, evidence=False).headline
    assert text.endswith(" No decision recorded.")
    return text.removesuffix(" No decision recorded.")


def test_an_empty_study_says_that_nothing_is_known(team):
    assert headline(ensure_study(team=team, name="empty")) == (
        "This study has 0 candidates and 0 cases, but no output has a score and nobody has voted yet."
    )


def test_without_votes_the_metric_leads(make_study):
    assert headline(evaluate(make_study(two_candidates()))) == (
        "Scored by exact, new has the highest quality, 1.000 on 12 of 12 cases, "
        "and old is next with 0.000 on 12 of 12 cases; nobody has voted yet."
    )


def test_a_metric_lead_on_few_cases_is_too_close_to_call(make_study):
    assert "too close to call" in headline(evaluate(make_study(two_candidates(3))))


def test_equal_scores_name_no_leader(make_study):
    study = evaluate(make_study(two_candidates(output="right")))
    assert "new and old share the highest quality, 1.000" in headline(study)


def test_scores_on_different_cases_say_so(make_study):
    assert "not all were scored on the same cases" in headline(evaluate(make_study(two_candidates()[1:])))


def test_a_finished_round_gives_counts_rate_and_interval(make_study):
    study = make_study(two_candidates(10))
    review(study)
    assert headline(study) == (
        "These 2 reviewers chose new 20 times, old 0 and neither 0: "
        "a win rate of 100%, likely between 66 and 100% on new cases."
    )


def test_a_round_names_no_preference_until_it_is_closed(make_study):
    study = make_study(two_candidates(20))
    round = review(study, limit=15)
    assert headline(study).endswith("still open, so this is interim and names no preference.")
    close_round(round=round, actor=OPERATOR)
    assert headline(study).endswith("a win rate of 100%, likely between 59 and 100% on new cases.")


def test_an_interval_across_a_half_is_too_close_to_call(voted):
    assert headline(voted([("x", "y", "b")] * 14 + [("x", "y", "a")] * 6)) == (
        "In the imported votes, unnamed reviewers chose y 14 times, x 6 and neither 0: "
        "a win rate of 70%, likely between 46 and 86% on new cases, which is too close to call."
    )


def test_one_case_is_too_few(voted):
    text = headline(voted([("x", "y", "a", "Reviewer 1")]))
    assert "this one reviewer chose x 1 time," in text
    assert "too few to call" in text


def test_reviewers_are_not_counted_when_some_votes_name_nobody(voted):
    assert "the reviewers, some unnamed," in headline(voted([("x", "y", "a", "Reviewer 1"), ("x", "y", "a")]))


def test_among_many_the_least_sure_lead_is_quoted(voted):
    votes = [("x", "y", "a")] * 30 + [("x", "z", "a")] * 27 + [("x", "z", "b")] * 3
    text = headline(voted(votes))
    assert "preferred x to each of the other 2 candidates" in text
    assert "x 27 times, z 3 and neither 0" in text


def test_a_leader_that_never_met_a_rival_is_not_preferred(voted):
    text = headline(voted([("x", "y", "a")] * 20 + [("y", "z", "a")] * 20))
    assert text.endswith("but never compared x, at the top, with z.")


def test_groups_that_never_met_get_no_order(voted):
    text = headline(voted([("w", "x", "a"), ("y", "z", "a"), ("w", "y", "skip")]))
    assert "2 groups of candidates that were never compared" in text


def test_only_skips_are_no_votes(voted):
    assert headline(voted([("x", "y", "skip")])).endswith("nobody has voted yet.")


def test_errors_hold_a_lead_back(make_study):
    rows = two_candidates(20)
    for row in rows[21::2]:
        row["output"] = None
    study = make_study(rows)
    review(study)
    assert "not clear once the errors of new count as losses" in headline(study)


def test_a_metric_that_disagrees_with_the_votes_is_said(make_study):
    study = evaluate(make_study(two_candidates()))
    review(study, picks="wrong")
    assert headline(study).endswith("The highest score by exact went to new.")


def test_only_votes_on_changed_text_stop_speaking_for_the_study(make_study):
    study = make_study(two_candidates())
    review(study)
    make_study([{"id": "c0", "input": "q0", "candidate": "new", "output": "reworded"}])
    assert headline(study).startswith("These 2 reviewers chose new 22 times")
    assert headline(study).endswith("This sets aside 2 votes on text that has since changed.")
    make_study([{**row, "output": "reworded"} for row in two_candidates() if row["candidate"] == "new"])
    assert headline(study).endswith("the only votes, in 1 review, are about outputs since replaced.")


def test_closed_reviews_lead_together_and_the_others_are_counted(make_study):
    study = make_study(two_candidates())
    review(study, reviewers=["Ann", "Bo"])
    review(study, reviewers=["Ann", "Bo"], picks="wrong")
    review(study, limit=0)
    text = headline(study)
    assert text.startswith("These 2 reviewers chose old 24 times")
    assert text.endswith(
        "The votes are those of 2 reviews together. The 1 other review is reported separately."
    )


def test_scores_on_older_data_say_so_and_stay_with_their_text(make_study):
    evaluate(make_study(two_candidates()))
    study = make_study([{"id": "c0", "input": "q0", "candidate": "new", "output": "reworded"}])
    assert "on an older version of the dataset" in headline(study)
    report = build_report(study)
    assert "stale_evaluation" in [caveat.code for caveat in report.caveats]
    assert [(one.output, one.quality) for one in report.cases[0].outputs] == [("wrong", 0), ("right", 1)]
