import json
from itertools import product

import pytest

from reviews.exclusions import exclude_reviewer, reinstate_reviewer
from reviews.links import round_links
from reviews.planning.plan import RoundPlan
from reviews.reviewing.access import link_token
from reviews.reviewing.blind import Answer
from reviews.reviewing.voting import cast_vote, start_reviewing, visit_link
from reviews.rounds import open_round
from teams.audit import OPERATOR
from tests.support.decision_steps import accept, client_of
from tests.support.explored_studies import csv_rows, rows, scored, url, vote
from tests.support.html_parsing import parse
from tests.support.page_forms import visit
from tests.support.reported_studies import review
from workspace.data_changes import remove_data
from workspace.explorer.cases import worst_cases
from workspace.explorer.scope import scale_of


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
    fall = signed_in.get(url("cases", study.id, only="regressions")).context["cases"][0][1]["fall"]
    assert [(side.value, side.quality) for side, _ in fall] == [("right", 1), ("x", 0)]
    assert found(study, only="regressions", evaluation=first.id) == ["c0"]
    scored(study, metrics=["token_f1"])
    for name, status in (("cases", 200), ("export_cases", 400)):
        refused = signed_in.get(url(name, study.id, only="regressions", against=first.id))
        assert (refused.status_code, "another quality metric" in refused.text) == (status, True)


def test_the_usual_comparison_is_with_what_was_there_before(found, make_study):
    study = make_study(rows(old=["right", "right", "x"]))
    first = scored(study)
    make_study(rows(new=["x", "right", "right"]))
    for _ in range(2):
        scored(study)
        assert found(study, only="regressions") == ["c0"]
    make_study(rows(new=["x", "x", "right"]))
    for _ in range(2):
        scored(study)
        assert found(study, only="regressions") == ["c1"]
    assert found(study, only="regressions", candidate="new", against=f"{first.id}:old") == ["c0", "c1"]
    assert found(study, only="regressions", candidate="old") == ["c2"]


def test_a_retired_candidate_is_compared_with_and_a_reworded_case_is_not(found, make_study):
    study = make_study(rows(old=["right", "right"]))
    scored(study)
    remove_data(study=study, candidates=["old"], actor=OPERATOR)
    first, second = rows(new=["x", "x"])
    scored(make_study([first, {**second, "input": "another question"}]))
    assert found(study, only="regressions") == ["c0"]


def test_a_baseline_is_what_every_candidate_is_held_to(found, signed_in, make_study):
    study = make_study(rows(a=["x", "x"], old=["right", "x"]))
    accept(signed_in, scored(study), "old", min_cases=1)
    scored(make_study(rows(new=["x", "x"])))
    assert found(study, only="regressions", candidate="new") == ["c0"]


def test_every_entry_of_the_menu_compares_and_no_mix_of_menus_is_refused(signed_in, make_study):
    study = make_study(rows(old=["right"]))
    scored(study), scored(study, metrics=["token_f1"])
    scored(make_study(rows(new=["x"])))
    menus = {"evaluation": set(), "candidate": set(), "against": set()}
    for candidate in ("", "new"):
        page = visit(signed_in, url("cases", study.id, only="regressions", candidate=candidate))
        for name, values in menus.items():
            values.update(page.values(f"//select[@name='{name}']/option/@value"))
        for against in page.values("//select[@name='against']/option/@value"):
            address = url("cases", study.id, only="regressions", candidate=candidate, against=against)
            assert "Cases where" in signed_in.get(address).text
    for chosen in product(*menus.values()):
        address = url("cases", study.id, only="regressions", **dict(zip(menus, chosen, strict=True)))
        assert signed_in.get(address).status_code == 200


def test_passes_never_hide_a_candidate_or_a_failure(signed_in, make_study):
    passes = [{**row, "pass": n} for row in rows(a=["x"], b=["y"]) for n in range(1, 7)]
    study = make_study([*passes[:-1], {**passes[-1], "output": None}])
    [(_, card)] = signed_in.get(url("cases", study.id)).context["cases"]
    shown = [f"{one.result.candidate}{one.result.pass_number}" for one in card["outputs"]]
    assert shown == ["a1", "a2", "a3", "b1", "b2", "b6"]


def test_further_answers_and_imported_verdicts_are_shown_and_exported(signed_in, make_study):
    study = make_study(rows(old=["x"], new=["right"]))
    round = open_round(
        study=study, plan=RoundPlan(reviewers=["One"], questions=["Better?", "Safer?"]), actor=OPERATOR
    )
    visitor = {"token": link_token(round_links(round)[0].id), "address": "127.0.0.1"}
    start_reviewing(**visitor)
    pair = visit_link(**visitor).pair
    side = "a" if pair.a == "x" else "b"
    cast_vote(**visitor, ticket=pair.ticket, answer=Answer("tie", further={"choice_2": [side]}))
    vote(study, ("c0", "old", "new", "b", None, "Fuller", "some-model"))
    page = visit(signed_in, url("case", study.id, id="c0")).text
    assert "Safer? old over new" in page
    assert "some-model: new over old (A was old) Fuller" in page
    for line in csv_rows(signed_in.get(url("export_cases", study.id, format="csv"))):
        assert line["further_answers"] == "One: Safer? old over new"
        assert line["imported_verdicts"] == "some-model: new over old. Fuller (A was old)"
    [case] = json.loads(signed_in.get(url("export_cases", study.id)).getvalue())["cases"]
    assert case["votes"][0]["answers"] == [{"question": "Safer?", "choice": side}]
    assert [(one["judge"], one["choice"]) for one in case["imported_verdicts"]] == [("some-model", "b")]
    exclude_reviewer(round=round, reviewer="One", reason="Rushed.", actor=OPERATOR)
    assert "Safer?" not in visit(signed_in, url("case", study.id, id="c0")).text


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


def test_judges_that_saw_other_evidence_are_on_another_scale(transactional_db, make_study):
    study = make_study([row | {"evidence": {"diff": "x"}} for row in rows(a=["x"])])
    first, again, other = (
        scale_of(scored(study, judges=["demo:one"], **more))
        for more in ({}, {}, {"judge_evidence": ["diff"]})
    )
    assert first == again != other


def test_cases_from_one_chat_are_told_apart_by_their_last_turn(make_study, signed_in):
    start = [{"role": "user", "content": "Hello " * 60}, {"role": "assistant", "content": "Yes?"}]
    chats = [[*start, {"role": "user", "content": asked}] for asked in ("Why?", "When?")]
    study = make_study([{"input": chat, "candidate": "only", "output": "So."} for chat in chats])
    for page in ("cases", "report"):
        shown = parse(signed_in.get(f"/studies/{study.id}/{page}").content)
        lines = shown.xpath("//span[@class='preview']" if page == "report" else "//p")
        assert [sum(asked in one.text_content() for one in lines) for asked in ("Why?", "When?")] == [1, 1]
