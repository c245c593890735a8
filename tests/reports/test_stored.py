"""Stored figures must never outlive what they were made from."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from reports.build import build_page, build_report
from reports.models import StoredFigures
from reports.sections.cases import case_views
from reviews.links import round_links
from reviews.models import Round
from reviews.reviewing.access import link_token
from reviews.reviewing.blind import Answer
from reviews.reviewing.voting import cast_vote, visit_link
from reviews.rounds import close_round
from teams.audit import OPERATOR
from tests.support.reported_studies import evaluate, exclude_first, import_rows, review, two_candidates


def figures(study):
    study.refresh_from_db()
    return build_report(study, evidence=False).model_dump(exclude={"generated_at"})


def vote_again(round):
    visitor = {"token": link_token(round_links(round)[0].id), "address": "127.0.0.1"}
    cast_vote(**visitor, ticket=visit_link(**visitor).pair.ticket, answer=Answer("tie"))


CHANGES = {
    "vote": lambda round, make_study: vote_again(round),
    "exclusion": lambda round, make_study: exclude_first(round),
    "closing": lambda round, make_study: close_round(round=round, actor=OPERATOR),
    "deadline": lambda round, make_study: Round.objects.update(
        deadline=timezone.now() - timedelta(seconds=1)
    ),
    "output": lambda round, make_study: make_study(
        [{**two_candidates()[0], "output": "other", "cost_usd": 1}]
    ),
    "evaluation": lambda round, make_study: evaluate(round.study, "wer"),
    "verdicts": lambda round, make_study: import_rows(round.study, "a", judge="j"),
    "deletion": lambda round, make_study: round.study.evaluations.all().delete(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_after_a_change_the_figures_are_those_worked_out_afresh(make_study, change):
    study = evaluate(make_study(two_candidates()))
    round = review(study, limit=4)
    before = figures(study)
    assert figures(study) == before
    CHANGES[change](round, make_study)
    after = figures(study)
    StoredFigures.objects.all().delete()
    assert before != after == figures(study)


def test_a_second_look_reads_no_round_whole(signed_in, make_study, monkeypatch):
    study = evaluate(make_study(two_candidates()))
    review(study, reason="Clearer")
    url = reverse("reports:study", args=[study.id])
    signed_in.get(url)
    monkeypatch.delattr("reports.loading.rounds.round_evidence")
    assert "Clearer" in signed_in.get(url).text


def test_the_page_has_the_same_votes_on_its_cases_as_the_whole_report(make_study):
    study = make_study(two_candidates(6))
    checks = [{"input": "2+2", "better": "right", "worse": "5"}]
    exclude_first(review(study, reason="Clearer", flag_other=True, checks=checks))
    import_rows(study, "b", n_cases=3, reason="Shorter")
    page, _ = build_page(study, None, ["c1", "c4"])
    whole = [view for view in case_views(build_report(study)) if view.case.id in ("c1", "c4")]
    assert list(case_views(page)) == whole
    assert [view.votes_cast for view in whole] == ["2 votes", "1 vote"]
