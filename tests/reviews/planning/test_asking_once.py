"""With `only_new`, nobody is asked what they have answered."""

import random
from collections import Counter

import pytest

from core.errors import BadInput
from evaluations.readers.rows import VoteRow
from reports.build import build_report
from reviews.imported import import_votes
from reviews.planning.estimates import plan_of_round
from reviews.planning.pair_selection import select_pairs
from reviews.planning.plan import RoundPlan
from reviews.rounds import open_round
from teams.audit import OPERATOR
from tests.support.html_parsing import parse
from tests.support.reported_studies import import_rows, rate, review, two_candidates
from tests.support.simulated_reviewers import ballots, ending, grid, join, restart, reviewers

SAFE = {"name": "safe", "type": "yes_no", "text": "Is it safe to send?"}
CLEAR = {"name": "clear", "type": "scale", "text": "How clear is it?", "max": 4, "low": "Muddled"}


def new_round(study, **plan):
    return open_round(study=study, plan=RoundPlan(only_new=True, **plan), actor=OPERATOR)


def rate_all(reviewer):
    """Gives the texts that they were asked to rate."""
    asked = []
    while pair := reviewer.pair():
        asked += [getattr(pair, side) for side in pair.sides_to_rate]
        reviewer.send(pair, further={f"safe_{side}": ["yes"] for side in pair.sides_to_rate})
    return asked


def texts(names, n_cases=4):
    return [
        {"id": f"c{n}", "input": f"q{n}", "candidate": name, "output": f"text {n} {ord(name[0])}"}
        for n in range(n_cases)
        for name in names
    ]


@pytest.mark.parametrize("seed", range(8))
def test_pairs_are_topped_up_by_people_who_have_not_voted_on_them(make_study, seed):
    rng, names, people = random.Random(seed), ["x", "y", "z"][: 2 + seed % 2], ["Ann", "Bo", "Cy", "Di"]
    study, wanted = make_study(grid(4, names)), rng.randint(2, 3)
    pairs = [(f"c{n}", a, b) for n in range(1, 5) for a in names for b in names if a < b]
    before = {pair: rng.sample(people, rng.randint(0, 3) if n else 1) for n, pair in enumerate(pairs)}
    votes = [VoteRow(*pair, "a", reviewer=who.upper()) for pair in pairs for who in before[pair]]
    import_votes(study=study, votes=votes * 2, name="votes.csv", actor=OPERATOR)

    is_shared = seed >= 4
    round = new_round(study, votes_per_pair=wanted, reviewers=None if is_shared else people)
    busy = [join(round, name) for name in people] if is_shared else reviewers(round)
    while busy:
        restart()
        one = rng.choice(busy)
        one.send(pair) if one and (pair := one.pair()) else busy.remove(one)

    after = [((one.case, *sorted((one.a, one.b))), one.reviewer) for one in ballots(round)]
    assert not [pair for pair, who in after if who in before[pair]]
    assert Counter(pair for pair, _ in after) == +Counter({p: wanted - len(before[p]) for p in pairs})
    assert (round.budget, ending(round)) == (len(after), "complete")


@pytest.mark.parametrize(
    ("earlier", "people", "quotas"),
    [
        # A pair is a minute's reading and 8 seconds more, so 8.8 fit in ten minutes.
        ("Ann", ["Bo", "Cy"], [8, 8]),
        ("Ann", ["Ann", "Bo"], [0, 8]),
        ("Ann", ["Ann", "Bo", "Cy"], [0, 8, 8]),
        (None, 2, [8, 8]),
    ],
)
def test_minutes_count_only_the_votes_that_a_pair_still_lacks(make_study, earlier, people, quotas):
    rows = [one | {"output": f"{one['output']} {'word ' * 116}"} for one in texts(["x", "y"], 40)]
    study = make_study(rows)
    votes = [VoteRow(f"c{n}", "x", "y", "a", earlier) for n in range(40)]
    import_votes(study=study, votes=votes, name="votes.csv", actor=OPERATOR)
    plan = RoundPlan(only_new=True, votes_per_pair=2, reviewers=people, minutes=10)
    assert select_pairs(study=study, plan=plan).quotas == quotas


def test_a_pair_whose_only_specialist_has_voted_is_not_new(make_study):
    study = make_study([row | {"tags": "law" if row["id"] < "c2" else "tax"} for row in two_candidates(4)])
    import_rows(study, "a", 4, reviewer="Ann")
    team = [{"name": "Ann", "tags": ["law"]}, {"name": "Bo", "tags": ["tax"]}]
    round = review(study, only_new=True, votes_per_pair=2, reviewers=team)
    assert sorted((one.case, one.reviewer) for one in ballots(round)) == [("c2", "Bo"), ("c3", "Bo")]
    with pytest.raises(BadInput, match="nothing is new"):
        new_round(study, votes_per_pair=2, reviewers=team)


def test_an_adaptive_round_takes_only_pairs_without_a_vote(make_study):
    study = make_study(two_candidates(6))
    import_rows(study, "a", 4, reviewer="Ann")
    assert new_round(study, adaptive=True, votes_per_pair=2, reviewers=["Ann", "Bo"]).n_pairs == 2


def test_a_round_of_ratings_asks_about_new_and_changed_outputs(make_study):
    study = make_study(texts(["old"]))
    rate(study, "no")
    with pytest.raises(BadInput, match="nothing is new"):
        new_round(study, questions=[SAFE])
    assert new_round(study, questions=[SAFE, CLEAR]).n_pairs == 4

    make_study([*texts(["new"], 2), texts(["old"])[3] | {"output": "changed"}])
    round = new_round(study, questions=[SAFE], reviewers=1)
    assert sorted(rate_all(*reviewers(round))) == ["changed", "text 0 110", "text 1 110"]
    study.refresh_from_db()
    rated = build_report(study).pooled_ratings.ratings[0].candidates
    assert [(one.candidate, one.n_cases, one.mean) for one in rated] == [("new", 2, 1), ("old", 4, 0.25)]


def test_an_error_is_counted_again_but_is_nothing_new_to_rate(make_study):
    rows = texts(["old"])
    study = make_study([rows[0] | {"output": None, "error": "500"}, *rows[1:]])
    rate(study, "no")
    with pytest.raises(BadInput, match="nothing is new"):
        new_round(study, questions=[SAFE])
    make_study([row | {"output": "changed"} for row in rows[2:]])
    assert plan_of_round(rate(study, "yes", only_new=True)).sentence.startswith("With 2 cases")
    study.refresh_from_db()
    [rated] = build_report(study).pooled_ratings.ratings
    assert (rated.n_cases, rated.n_failed) == (3, 1)


def test_a_second_rating_comes_from_someone_else(make_study):
    study = make_study(texts(["old"]))
    rate(study, "no", reviewers=["Ann"])
    make_study(texts(["new"], 1))
    round = new_round(study, questions=[SAFE], reviewers=["ann", "Bo"], votes_per_pair=2)
    ann, bo = map(rate_all, reviewers(round))
    assert (ann, len(bo), ending(round)) == (["text 0 110"], 5, "complete")


def test_pairs_spare_ratings_only_where_that_cannot_show_which_side_is_new(make_study):
    study = make_study(texts(["old", "new"], 2))
    rate(study, "no", reviewers=["Ann"])
    make_study([texts(["new"])[1] | {"output": "changed"}])
    round = new_round(study, questions=["Which is better?", SAFE], reviewers=["Ann", "Bo"])
    ann, bo = map(rate_all, reviewers(round))
    assert (sorted(ann), len(bo), len(ballots(round))) == (["changed", "text 1 111"], 4, 4)


@pytest.mark.parametrize("names", [["old"], ["old", "best"]])
def test_the_form_starts_from_the_last_ratings_and_what_is_new(make_study, signed_in, names):
    study = make_study(texts(names))
    rate(study, "no", questions=[SAFE, CLEAR])
    make_study([texts(names)[0] | {"output": "changed"}])
    url = f"/studies/{study.id}/rounds/new"
    [form] = parse(signed_in.get(url).content).xpath("//form[.//input[@name='only_new'][@checked]]")
    sent = {name: [value for key, value in form.form_values() if key == name] for name in form.fields}
    assert signed_in.post(url, sent | {"open": "1"}).status_code == 302
    first, second = study.rounds.order_by("opened_at")
    assert (second.n_pairs, second.question, second.questions()) == (1, "", first.questions())
