"""An open round is read a few rows at a time, and must give the figures of one that is read whole."""

import random

import pytest
from django.db import transaction

from reports.build import build_figures
from reports.loading import voted_scores
from reports.loading.rounds import ReportedRound
from reports.models import StoredFigures
from reviews.exclusions import exclude_reviewer, reinstate_reviewer
from reviews.links import round_links
from reviews.loading import evidence
from reviews.loading.rounds import round_evidence
from reviews.planning.plan import RoundPlan
from reviews.reviewing.access import link_token
from reviews.reviewing.blind import Answer
from reviews.reviewing.voting import cast_vote, join_round, revisit, start_reviewing, visit_link
from reviews.rounds import open_round
from reviews.stats.summary import summarise
from teams.audit import OPERATOR
from tests.support.reported_studies import review, run, two_candidates
from tests.support.simulated_reviewers import grid, reviewers

pytestmark = pytest.mark.django_db(transaction=True)

SAFE = {"name": "safe", "type": "yes_no", "text": "Is it safe?"}
PLANS = {
    "fixed": {"reviewers": 3, "questions": ["Which is better?", "Which is kinder?", SAFE]},
    "adaptive": {"reviewers": 3, "adaptive": True},
    "shared": {},
    "ratings": {"reviewers": 3, "questions": [SAFE]},
}


@pytest.mark.parametrize("plan", PLANS)
def test_after_new_changed_and_excluded_votes_the_figures_are_those_worked_out_afresh(make_study, plan):
    study = make_study([row | {"tags": f"t{n // 2 % 3}"} for n, row in enumerate(two_candidates(30))])
    round = open_round(study=study, plan=RoundPlan(votes_per_pair=2, **PLANS[plan]), actor=OPERATOR)
    rng, here = random.Random(3), {"address": "127.0.0.1"}
    tokens = [link_token(link.id) for link in round_links(round) if link.kind != "shared"]
    if plan == "shared":
        shared = link_token(round.links.get().id)
        tokens = [join_round(token=shared, name=name, **here) for name in ("Reviewer 1", "Two", "Three")]
    for token in tokens:
        start_reviewing(token=token, **here)
    first = {"round": round, "reviewer": "Reviewer 1", "reason": "Too quick", "actor": OPERATOR}

    for step in range(36):
        if step == 15:
            exclude_reviewer(**first)
        if step == 18 and plan == "shared":
            tokens.append(join_round(token=shared, name="Latecomer", **here))
        if step == 25:
            reinstate_reviewer(**first)
        visitor = {"token": tokens[step % len(tokens)], **here}
        pair = (revisit if step % 4 == 3 else visit_link)(**visitor).pair or visit_link(**visitor).pair
        if plan == "ratings":
            answer = Answer("rated", further={"safe_a": [rng.choice(["yes", "no"])]})
        else:
            further = {"safe_a": [rng.choice(["yes", "no"])]} if rng.random() < 0.6 else {}
            answer = Answer(rng.choice(["a", "b", "tie", "skip"]), f"Reason {step}", further=further)
        cast_vote(**visitor, ticket=pair.ticket, answer=answer)
        with transaction.atomic():
            afresh = summarise(*round_evidence(round))
        assert ReportedRound(study, round).with_votes.model_dump() == afresh.model_dump()
    assert afresh.state == "open"
    assert bool(afresh.n_ratings) == (plan in ("fixed", "ratings"))
    assert bool(afresh.n_votes and afresh.tags) == (plan != "ratings")


@pytest.mark.parametrize("mode", [{}, {"judge_mode": "pairwise"}], ids=["scores", "pairwise"])
def test_judges_are_set_against_each_new_vote_as_if_all_their_verdicts_were_read_again(
    make_study, provider, monkeypatch, mode
):
    rng = random.Random(5)
    key, among = ("winner", ["A", "B", "tie"]) if mode else ("score", range(1, 6))
    provider(lambda request: {"reason": f"Reason {request.number}", key: rng.choice(among)})
    study = make_study([row | {"reference": "answer 1"} for row in grid(3, ("one", "two", "three"))])
    evaluation = run(study, judges=["openai:first", "openai:second"], metrics=["exact"], **mode)
    evaluation.refresh_from_db()
    round = open_round(study=study, plan=RoundPlan(**PLANS["fixed"], votes_per_pair=2), actor=OPERATOR)
    people, n_read, read = reviewers(round), [], voted_scores.scores_of_cases
    monkeypatch.setattr(
        voted_scores, "scores_of_cases", lambda *given: n_read.append(len(given[1])) or read(*given)
    )
    for step in range(12):
        one = people[step % 3]
        pair = one.last_pair() if step % 5 == 4 else one.pair()
        one.send(pair, rng.choice("ab"), further={"choice_2": ["a"], "safe_a": [rng.choice(["yes", "no"])]})
        n_read.clear()
        followed = build_figures(study, evaluation)
        assert sum(n_read) <= 1
        StoredFigures.objects.all().delete()
        with monkeypatch.context() as patch:
            patch.setattr(voted_scores, "_last_read", lambda *_: [])
            afresh = build_figures(study, evaluation)
        assert (followed.judges, followed.judges_by_question) == (afresh.judges, afresh.judges_by_question)
    assert {one.kind for one in afresh.judges} == {"judge", "panel", "metric"}
    assert any(one.disputes for one in afresh.judges)
    assert len({one.question for one in afresh.judges_by_question}) == 2


def test_one_vote_reads_only_its_own_pair_and_the_next(make_study, monkeypatch):
    round = review(make_study(two_candidates()), limit=4)
    round_evidence(round)
    visitor = {"token": link_token(round_links(round)[0].id), "address": "127.0.0.1"}
    cast_vote(**visitor, ticket=visit_link(**visitor).pair.ticket, answer=Answer("tie"))
    read, load = [], evidence._load_cases
    monkeypatch.setattr(evidence, "_load_cases", lambda *given: read.extend(given[-1]) or load(*given))
    assert (len(round_evidence(round)[1]), len(read)) == (9, 2)
