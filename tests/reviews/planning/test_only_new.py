import random
from itertools import combinations

import pytest

from core.errors import BadInput
from evaluations.readers.rows import VoteRow
from reports.build import build_report
from reviews.dealing.layout import Layout, is_shown, pattern_of
from reviews.imported import import_votes
from reviews.planning.plan import RoundPlan
from reviews.reviewing.round_contents import load_contents
from reviews.rounds import open_round
from teams.audit import OPERATOR
from tests.support.reported_studies import review, run, two_candidates


def outputs(names, n_cases=6):
    return [
        {"id": f"c{n}", "input": f"q{n}", "candidate": name, "output": f"text {place} of {n} by {len(name)}"}
        for n in range(n_cases)
        for place, name in enumerate(names)
    ]


def asked(study, **plan):
    layout = load_contents(open_round(study=study, plan=RoundPlan(**plan), actor=OPERATOR).id).layout
    pairs = [layout.pair(number) for number in range(layout.n_pairs)]
    return sorted((case, *sorted(names)) for case, *names in pairs)


def test_a_newcomer_meets_only_its_rival_and_is_judged_alone(make_study, provider):
    mock, five = provider(), ["current", "b", "c", "d", "e"]
    study = make_study(outputs(five, 20))
    run(study, judges=["openai:judge"])
    votes = [VoteRow(f"c{n}", a, b, "a") for n in range(20) for a, b in combinations(five, 2)]
    import_votes(study=study, votes=votes, name="votes.csv", actor=OPERATOR)
    n_calls = len(mock.requests)

    run(make_study(outputs(["sixth"], 20)), judges=["openai:judge"])

    assert (n_calls, len(mock.requests) - n_calls) == (100, 20)
    assert asked(study, against="current", only_new=True) == sorted(
        (f"c{n}", "current", "sixth") for n in range(20)
    )
    assert study.rounds.latest("opened_at").candidates == ["current", "sixth"]
    assert [len(asked(study, **plan)) for plan in ({"against": "current"}, {"only_new": True}, {})] == [
        100,
        100,
        300,
    ]


def test_changed_cases_are_asked_again_and_white_space_is_no_change(make_study):
    study = make_study(two_candidates())
    review(study)
    make_study([row | {"input": "q0 ", "output": f" {row['output']}\n"} for row in two_candidates(1)])
    with pytest.raises(BadInput, match="nothing is new"):
        asked(study, only_new=True)
    make_study([{"id": "c1", "input": "q1", "candidate": "new", "output": "better"}])
    assert asked(study, only_new=True) == [("c1", "new", "old")]
    assert len(asked(study, only_new=True, votes_per_pair=3)) == 12
    assert len(asked(study, only_new=True, question="Which is kinder?")) == 12

    review(study, only_new=True, picks="better")
    study.refresh_from_db()
    standings = build_report(study).standings
    assert (standings.n_votes, standings.n_set_aside, standings.preferred) == (24, 2, "new")


def test_a_short_round_finds_the_one_new_pair_however_late_it_is_drawn(make_study):
    study = make_study(outputs(["a", "b"], 20))
    votes = [VoteRow(f"c{n}", "a", "b", "a") for n in range(20) if n != 7]
    import_votes(study=study, votes=votes, name="votes.csv", actor=OPERATOR)
    for seed in range(6):
        assert asked(study, only_new=True, minutes=0.5, seed=seed) == [("c7", "a", "b")]


def test_a_newcomers_errors_count_on_cases_that_the_others_have_settled(make_study):
    study = make_study(two_candidates(24))
    review(study)
    said = [{"output": "third"}, {"error": "HTTP 500"}]
    make_study([{"id": f"c{n}", "input": f"q{n}", "candidate": "third", **said[n % 2]} for n in range(24)])
    review(study, only_new=True, picks="third")
    study.refresh_from_db()
    standings = build_report(study).standings
    assert standings.left_out.only_errored == {"third": {"new": 12, "old": 12}}
    assert (standings.leader, standings.preferred, standings.held_back_by_errors) == ("third", None, True)
    with pytest.raises(BadInput, match="nothing is new"):
        asked(study, only_new=True)


def test_a_sample_of_what_is_new_goes_on_to_other_cases(make_study):
    study = make_study(two_candidates())
    first = review(study, sample=5)
    seen = {case for case, _ in load_contents(first.id).layout.cases}
    further = {case for case, _, _ in asked(study, sample=5, only_new=True)}
    assert len(further) == 5
    assert not further & seen


def test_an_adaptive_round_against_one_candidate_runs_to_its_end(make_study):
    rows = two_candidates(30) + [
        {**row, "candidate": "third", "output": "bad"} for row in two_candidates(30)[::2]
    ]
    study = make_study(rows)
    review(study, adaptive=True, against="new")
    [result] = build_report(study).reviews
    assert ([(one.a, one.b) for one in result.pairs], result.preferred) == (
        [("new", "old"), ("new", "third")],
        "new",
    )


def test_an_unknown_rival_is_refused(make_study):
    with pytest.raises(BadInput, match=r"against.*no candidate 'nobody'"):
        asked(make_study(two_candidates()), against="nobody")


@pytest.mark.parametrize("seed", range(30))
def test_a_layout_deals_each_unsettled_pair_of_its_matchups_once(seed):
    rng, names = random.Random(seed), list("wxyz")
    patterns = {f"c{n}": pattern_of(rng.choices([None, "", *"pqrst"], k=4)) for n in range(15)}
    only = rng.sample(list(combinations(range(4), 2)), rng.randint(1, 6))
    shown = {id: [(a, b) for a, b in only if is_shown(one[a], one[b])] for id, one in patterns.items()}
    settled = {id: {one for one in own if rng.random() < 0.4} for id, own in shown.items()}
    made = Layout.shuffled(names, patterns, rng, only, settled)
    layout = Layout.from_seal(names, made.sealed_cases(), made.matchups)

    wanted = sorted((id, names[a], names[b]) for id, own in shown.items() for a, b in set(own) - settled[id])
    assert sorted(map(layout.pair, range(layout.n_pairs))) == wanted
    sizes = enumerate(layout.matchup_sizes)
    assert (
        sorted(layout.matchup_pair(index, place) for index, size in sizes for place in range(size)) == wanted
    )
    left_out = layout.left_out()
    assert left_out.n_failed + left_out.n_identical == len(left_out.pairs)
    assert sum(one.errored is not None for one in left_out.pairs) == sum(
        sum(rivals.values()) for rivals in left_out.only_errored.values()
    )
