import random

import pytest

from reviews.stats.facts import Ballot, Deal, LeftOut
from reviews.stats.results import Review
from reviews.stats.sequential.live import LiveRates
from reviews.stats.sequential.tournament import Tournament
from reviews.stats.summary import summarise
from tests.support.vote_shorthand import caveats_of, record, review_of

OPEN = {"state": "open", "ending": None}


@pytest.mark.parametrize(
    ("facts", "kind", "confidence", "preferred"),
    [
        ({"ending": "complete"}, "fixed", 0.95, "alpha"),
        ({"ending": "deadline"}, "fixed", 0.95, "alpha"),
        ({"source": "imported", "ending": None}, "fixed", 0.95, "alpha"),
        (OPEN, "anytime", 0.95, None),
        ({"ending": "early"}, "anytime", 0.99, "alpha"),
        *(
            ({"adaptive": True, "ending": ending}, "anytime", 0.95, "alpha")
            for ending in ("preferred", "budget", "deadline", "early", "complete")
        ),
    ],
)
def test_the_way_a_round_ends_decides_its_interval(facts, kind, confidence, preferred):
    ballots = record(45, 5)
    review = review_of(ballots, **facts)
    assert (review.interval_kind, review.confidence, review.preferred) == (kind, confidence, preferred)
    assert (review.ranking_note is not None) == (kind == "anytime")
    live = LiveRates(ballot[:4] for ballot in ballots).interval("alpha", "beta", confidence=confidence)
    assert (review.pairs[0].interval == live) == (kind == "anytime")


def test_closing_early_asks_for_more_than_an_adaptive_round_which_asks_for_more_than_a_planned_end():
    def fewest_wins(**facts):
        return next(wins for wins in range(11, 99) if review_of(record(wins, 10), **facts).preferred)

    assert fewest_wins() < fewest_wins(adaptive=True, ending="budget") < fewest_wins(ending="early")


def test_errors_hold_back_a_preference_in_a_round_closed_early():
    review = review_of(record(30, 0), ending="early", left_out=LeftOut(only_errored={"alpha": {"beta": 20}}))
    assert (review.preferred, review.leader, review.held_back_by_errors) == (None, "alpha", True)


def test_quick_votes_for_one_side_prove_nothing_while_the_deals_between_them_are_out():
    quick = [ballot._replace(deal=2 * place) for place, ballot in enumerate(record(30, 0))]

    def preferred(first_deal):
        out = [
            Deal(deal=first_deal + 2 * place, case=f"x{place}", a="beta", b="alpha") for place in range(30)
        ]
        return review_of(quick[::-1], ending="early", pending=out).preferred

    assert (preferred(first_deal=1), preferred(first_deal=100)) == (None, "alpha")


@pytest.mark.parametrize("seed", range(12))
def test_the_review_of_an_adaptive_round_agrees_with_why_it_stopped(seed):
    rng, names = random.Random(seed), ["x", "y", "z"]
    tournament = Tournament(names, {("x", "y"): 60, ("x", "z"): 60, ("y", "z"): 60})
    ballots, pending, stop, deal = [], [], None, 0
    while not stop and (matchup := next(tournament.matchups(), None)):
        deal += 1
        a, b = rng.sample(matchup, 2)
        tournament.deal(deal, str(deal), a, b)
        if rng.random() < 0.03:
            pending.append(Deal(deal=deal, case=str(deal), a=a, b=b))
            tournament.lapse(deal)
            continue
        choice = "a" if rng.random() < 0.5 + 0.25 * ((a == "y") - (b == "y")) else "b"
        tournament.answer(deal, choice)
        ballots.append(Ballot(str(deal), a, b, choice, deal=deal))
        stop = tournament.stop()
    review = review_of(ballots, adaptive=True, ending=stop.reason, stop=stop, pending=pending)
    assert ([review.preferred] if review.preferred else []) == stop.leaders
    assert review.ending_note == stop.sentence
    loaded = Review.model_validate_json(review.model_dump_json())
    assert summarise(loaded, loaded.votes) == review


def test_each_question_has_its_own_result():
    ballots = [
        Ballot(str(case), *names, choice, more_choices=(other, "tie")[: 1 + (case < 10)])
        for case in range(20)
        for names, choice, other in [(("alpha", "beta"), "a", "b"), (("beta", "alpha"), "b", "a")]
    ]
    review = review_of(ballots, question="Accurate?", more_questions=["Safe?", "Short?"])
    safe, short = review.more_results
    assert (review.preferred, safe.question, safe.preferred, safe.n_votes) == ("alpha", "Safe?", "beta", 40)
    assert (short.preferred, short.n_votes, short.n_skipped, short.pairs[0].win_rate) == (None, 20, 20, 0.5)


def test_chosen_cases_are_said_not_to_stand_for_the_study():
    review = review_of(record(35, 5), sampled=False, chosen_because="the judges disagreed on them")
    assert "chosen because the judges disagreed on them, not sampled" in caveats_of(review)["chosen_cases"]
