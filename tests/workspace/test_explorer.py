import pytest

from reviews.exclusions import exclude_reviewer, reinstate_reviewer
from teams.audit import OPERATOR
from tests.support.decision_steps import client_of
from tests.support.explored_studies import rows, scored, url, vote
from tests.support.reported_studies import review
from workspace.explorer.cases import worst_cases


def test_errors_tags_and_search_combine(found, make_study):
    answers = rows(alpha=["Ünï ПриВет", None, None, "50%"])
    for row, tags in zip(answers, [["Hard"], ["hard", "é"], ["harder"], []], strict=True):
        row["tags"] = tags
    study = make_study(answers)
    assert found(study, only="errors") == ["c1", "c2"]
    assert found(study, tag="HARD") == ["c0", "c1"]
    assert found(study, tag=["hard", "É"]) == found(study, tag="hard", only="errors") == ["c1"]
    assert found(study, q="üNÏ") == found(study, q="привет") == ["c0"]
    assert found(study, q="%") == found(study, q="Q3") == found(study, q="c3") == ["c3"]
    assert found(study, only="regressions") == []


def test_a_regression_is_a_fall_from_the_reference(found, signed_in, make_study):
    study = make_study(rows(old=["right", "right", "x", "right"], new=["x", "right", "right", "right"]))
    first = scored(study)
    assert found(study, only="regressions") == ["c0"]
    assert found(study, only="regressions", against="new") == ["c2"]
    make_study(rows(new=["right", "x", "right", None]))
    scored(study)
    assert found(study, only="regressions") == ["c1", "c3"]
    assert found(study, only=["regressions", "errors"], q="q") == ["c3"]
    assert "was 1.000" in signed_in.get(url("cases", study.id, only="regressions")).text
    assert found(study, only="regressions", evaluation=first.id) == ["c0"]
    scored(study, metrics=["token_f1"])
    refused = signed_in.get(url("cases", study.id, only="regressions", against=first.id))
    assert (refused.status_code, "another quality metric" in refused.text) == (400, True)


def test_disagreement_among_people_and_with_the_scores(found, signed_in, make_study):
    study = make_study(rows(a=["right", "right", "same", "same", "right"], b=["x", "x", "same", "same", "x"]))
    scored(study)
    vote(
        study,
        ("c0", "a", "b", "a"),
        ("c1", "b", "a", "a"),
        ("c2", "a", "b", "a"),
        ("c2", "b", "a", "a"),
        ("c3", "a", "b", "b"),
        ("c4", "a", "b", "b", None, None, "a model"),
    )
    assert found(study, only="disagreement") == ["c1", "c2"]
    labels = [shown.disagreements for shown, _ in signed_in.get(url("cases", study.id)).context["cases"]]
    assert labels == [[], ["A vote against the scores"], ["People disagree"], [], []]


def test_disagreement_among_judges(found, signed_in, make_study, provider):
    provider(lambda call: {"reason": "why", "score": 1 if call.model == "dear" and "odd" in call.text else 5})
    study = make_study(rows(a=["plain", "odd"]))
    scored(study, judges=["openai:cheap", "openai:dear"])
    assert found(study, only="disagreement") == ["c1"]
    page = signed_in.get(url("case", study.id, id="c1")).text
    assert all(text in page for text in ("Judges disagree", "openai:dear", "why"))


def test_flags_follow_the_text_and_the_standing_reviewers(found, signed_in, make_study):
    study = make_study(rows(a=["right", "right"], b=["x", "y"]))
    round = review(study, flag_other=True, reviewers=["One"], votes_per_pair=1)
    assert found(study, only="flags") == ["c0", "c1"]
    exclude_reviewer(round=round, reviewer="One", reason="Rushed.", actor=OPERATOR)
    assert found(study, only="flags") == []
    reinstate_reviewer(round=round, reviewer="One", reason="A mistake.", actor=OPERATOR)
    make_study(rows(b=["rewritten", "y"]))
    assert found(study, only="flags") == ["c1"]
    page = signed_in.get(url("case", study.id, id="c0")).text
    assert "On other text" in page
    assert "Votes:" not in page


@pytest.mark.parametrize("case_id", ["..", "a/b?c=#d", "<b>"])
def test_any_id_opens_and_text_stays_text(signed_in, make_study, case_id):
    answers = rows(a=["<script>x</script> 5 mg"], b=["<script>x</script> 50 mg"])
    study = make_study([{**row, "id": case_id} for row in answers])
    page = signed_in.get(url("case", study.id, id=case_id)).text
    assert "<mark>50</mark>" in page
    assert "<script>x" not in page


def test_next_and_previous_keep_to_the_filters(signed_in, make_study):
    study = make_study(rows(a=[None, "x", None, "x", None]))
    for filters, expected in [({}, ("c1", "c3")), ({"only": "errors"}, ("c0", "c4"))]:
        context = signed_in.get(url("case", study.id, id="c2", **filters)).context
        assert (context["previous"], context["next"]) == expected


def test_bad_addresses_and_outsiders_are_refused(signed_in, make_study, outsider):
    study = make_study(rows(a=["x"]))
    elsewhere = scored(make_study(rows(a=["x"]), "another"))
    assert signed_in.get(url("cases", study.id, only="nonsense")).status_code == 400
    assert signed_in.get(url("cases", study.id, evaluation=elsewhere.id)).status_code == 404
    assert signed_in.get(url("case", study.id, id="missing")).status_code == 404
    for name in ("cases", "case", "history", "export_cases", "delete_study"):
        assert client_of(outsider).get(url(name, study.id, id="c0")).status_code == 404


def test_history_never_joins_different_metrics(signed_in, make_study):
    study = make_study(rows(a=["right", "x"]))
    assert "No scores yet" in signed_in.get(url("history", study.id)).text
    scored(study)
    scored(study, metrics=["token_f1"])
    make_study(rows(a=["right", "right"]))
    scored(study)
    exact, overlap = signed_in.get(url("history", study.id)).context["charts"]
    assert [(one.quality, one.y) for one in exact.series[0].points] == [(0.5, "100.00%"), (1, "0.00%")]
    assert [qualities for _, qualities in exact.table] == [[1], [0.5]]
    assert len(overlap.results) == 1


def test_the_worst_cases_are_as_many_as_asked_for_when_one_holds_every_low_score(make_study):
    study = make_study(rows(alpha=["right", "x", "right"], beta=["right", "x", "x"]))
    assert worst_cases(study, scored(study), None, 2) == ["c1", "c2"]
