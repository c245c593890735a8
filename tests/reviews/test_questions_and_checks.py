import io
from functools import partial

import pytest

from core.errors import BadInput
from evaluations.readers import Source
from reviews.check_pairs import check_schedule
from reviews.links import round_links
from reviews.loading.rounds import round_evidence
from reviews.planning.check_files import read_checks, standing_out
from reviews.planning.pair_selection import select_pairs
from reviews.planning.plan import RoundPlan
from reviews.progress import round_progress
from reviews.stats.facts import Checks
from tests.support.simulated_reviewers import ballots, ending, grid, join, restart, reviewers, votes_by_pair

QUESTIONS = ["More accurate?", "Safer to sign?", "Kinder?"]
CHECKS = [{"input": f"check {n}", "better": "right, says zebra-old", "worse": "wrong"} for n in range(3)]


def further(*choices):
    return {f"choice_{number}": [choice] for number, choice in enumerate(choices, 2)}


def test_each_question_keeps_its_own_answer_through_a_change(make_round):
    round = make_round(questions=QUESTIONS, reviewers=1)
    [reviewer] = reviewers(round)
    brief = reviewer.visit().brief
    assert [brief.question, *(one.text for one in brief.more_questions)] == QUESTIONS
    reviewer.send(reviewer.pair(), "a", further=further("b", "tie"))
    assert reviewer.last_pair().answer.further == further("b", "tie")
    reviewer.send(reviewer.last_pair(), "a", further=further("a", "both_bad"))
    reviewer.send(reviewer.pair(), "b")
    facts, cast = round_evidence(round)
    assert facts.more_questions == QUESTIONS[1:]
    assert [one.more_choices for one in cast] == [("a", "both_bad"), ("skip", "skip")]


@pytest.mark.parametrize("more", [("left",), ("a b",), ("a", "a", "a")])
def test_a_bad_further_choice_stores_nothing(make_round, more):
    round = make_round(questions=QUESTIONS)
    reviewer = join(round)
    with pytest.raises(BadInput, match="choice"):
        reviewer.send(reviewer.pair(), further=further(*more))
    assert ballots(round) == []


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"question": "One?", "questions": ["Two?"]}, "either"),
        ({"questions": ["One?", " One? "]}, "asked twice"),
        ({"questions": list("abcdef")}, "at most 5"),
        ({"checks": [{"input": "q", "better": "x", "worse": "x"}]}, "checks.0: has the same text"),
        ({"checks": [{"input": "q", "better": None, "worse": "x"}]}, "checks.0: needs"),
        ({"checks": [{**CHECKS[0], "input": {"$media": "0" * 64, "type": "image/png"}}]}, "does not hold"),
    ],
)
def test_a_bad_plan_names_its_cause(make_round, plan, message):
    with pytest.raises(BadInput, match=message):
        make_round(**plan)


@pytest.mark.parametrize("plan", [{"reviewers": 2}, {"votes_per_pair": 2}])
def test_checks_are_marked_and_never_counted_as_votes(make_round, plan):
    round = make_round(grid(12), checks=CHECKS, **plan)
    people = [join(round, f"Reviewer {n}") for n in (1, 2)] if round.shared_link else reviewers(round)
    for reviewer, wanted in zip(people, ["right, says [hidden]", "wrong"], strict=True):
        seen = []
        while pair := reviewer.pair():
            seen.append(pair.input)
            assert (pair.position, reviewer.visit().progress.total) == (len(seen), 15)
            reviewer.send(pair, "a" if pair.a == wanted else "b")
            restart()
        assert len(set(seen)) == len(seen) == 15
    facts, cast = round_evidence(round)
    assert facts.checks == {
        "Reviewer 1": Checks(n_answered=3, n_passed=3),
        "Reviewer 2": Checks(n_answered=3, n_passed=0),
    }
    assert (len(cast), set(votes_by_pair(round).values()), ending(round)) == (24, {2}, "complete")
    assert (facts.n_masks, facts.pending, round_progress(round).n_votes) == (0, [], 24)
    assert {link.n_skipped for link in round_links(round, joined=True)} == {0}


def test_checks_use_none_of_an_adaptive_rounds_budget(make_round):
    round = make_round(grid(12), checks=CHECKS, adaptive=True, budget=6)
    assert (len(join(round).finish("tie")), len(ballots(round)), ending(round)) == (9, 6, "budget")


def test_the_places_of_checks_differ_between_reviewers():
    schedules = [check_schedule(f"ln_{n}", 3, 30) for n in range(200)]
    assert {after for schedule in schedules for after, _ in schedule} == set(range(30))
    assert len({tuple(number for _, number in schedule) for schedule in schedules}) == 6


def test_checks_are_read_from_a_table_in_any_letter_case(make_study):
    read = partial(read_checks, study=make_study(grid(1)))
    [check] = read(source=Source("checks.csv", io.BytesIO(b"Input;Worse;Better\n2+2;5;4\n")))
    assert (check.input, check.better, check.worse) == ("2+2", "4", "5")
    with pytest.raises(BadInput, match=r"checks.csv: check pairs need the columns"):
        read(source=Source("checks.csv", io.BytesIO(b"input,good,bad\n2+2,4,5\n")))


def test_checks_show_their_sources_as_other_pairs_do(make_study, make_round):
    table = b"input,candidate,output,sources\n2+2,better,4,Sums by zebra-old\n2+2,worse,5,Sums by zebra-old\n"
    rows = [row | {"sources": "A passage"} for row in grid(1)]
    study = make_study(rows, name="sourced")
    checks = read_checks(study=study, source=Source("checks.csv", io.BytesIO(table)))
    layout = select_pairs(study=study, plan=RoundPlan()).layout
    assert standing_out(study, layout, [*map(dict, checks)]) is None
    assert "have sources" in standing_out(study, layout, CHECKS)
    [reviewer], shown = reviewers(make_round(rows, checks=checks, reviewers=1)), {}
    while pair := reviewer.pair():
        shown[pair.input] = [one.text for side in pair.support for one in side.sources]
        reviewer.send(pair, "a")
    assert shown["2+2"] == ["Sums by [hidden]"] * 2
