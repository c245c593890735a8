"""Staying on a case, sizing a round by time, and routing by tags. Reviewers here are synthetic."""

import random
from collections import Counter, defaultdict
from itertools import combinations

import pytest

from benchmarks.w6_reading import new_share
from core.errors import BadInput
from reviews.dealing.allowances import Allowances, equal_quotas
from reviews.dealing.layout import Layout, pattern_of
from reviews.dealing.pool import Pool
from reviews.dealing.quotas import QuotaPool, RoutedPool
from reviews.dealing.routes import barred_pairs, pair_takers, routed_quotas, takers_of
from reviews.models import Assignment
from reviews.planning.routing import untaken_cases
from reviews.reviewing import voting
from reviews.reviewing.access import link_token
from reviews.reviewing.blind import Answer


def staying(rng, n_cases, n_candidates, marks=None):
    names = [f"m{n}" for n in range(n_candidates)]
    rows = {f"c{n}": [rng.choice(marks) for _ in names] if marks else names for n in range(n_cases)}
    layout = Layout.shuffled(names, {case: pattern_of(row) for case, row in rows.items()}, rng)
    layout.stays = True
    return layout, rows


def play(pool, names, rng, check=lambda pair, got: None):
    """Everyone holds a pair, and they answer in any order until nobody gets another."""
    got, active, holding = defaultdict(list), list(names), {}
    while active:
        name = rng.choice(active)
        pair = pool.choose(name)
        if name in holding:
            pool.answer(name, holding.pop(name), 1)
        if pair is None:
            active.remove(name)
            continue
        check(pair, got)
        pool.deal(name, pair, 0)
        got[name].append(pair)
        holding[name] = pair
    return got


@pytest.mark.parametrize("seed", range(20))
def test_stays_number_each_pair_once(seed):
    rng = random.Random(seed)
    layout, rows = staying(rng, 6, rng.randint(3, 9), [None, "", *"abcdefghij"])
    expected = [
        (case, f"m{a}", f"m{b}")
        for case, row in rows.items()
        for a, b in combinations(range(len(row)), 2)
        if row[a] and row[b] and row[a] != row[b]
    ]
    assert sorted(map(layout.pair, range(layout.n_pairs))) == sorted(expected)
    for number in range(layout.n_pairs):
        assert {layout.pair(one)[0] for one in layout.stay_of(number)} == {layout.pair(number)[0]}


@pytest.mark.parametrize("seed", range(30))
def test_staying_keeps_the_rules_of_dealing(seed):
    rng = random.Random(seed)
    layout, _ = staying(rng, rng.randint(1, 8), rng.randint(3, 7))
    names = "rstuv"[: rng.randint(1, 5)]
    k = rng.randint(1, len(names))
    quotas = dict(zip(names, equal_quotas(layout.n_pairs * k, len(names)), strict=True))

    def one_each_first(pair, got):
        dealt = {one for pairs in got.values() for one in pairs}
        assert pair not in dealt or len(dealt) == layout.n_pairs

    personal = QuotaPool(layout.n_pairs, k, Allowances(quotas), layout.stay_of)
    for pool in (Pool(layout.n_pairs, k, layout.stay_of), personal):
        got = play(pool, names, rng, one_each_first)
        assert Counter(one for pairs in got.values() for one in set(pairs)) == Counter(
            [*range(layout.n_pairs)] * k
        )
    assert {name: len(got[name]) for name in names} == quotas


@pytest.mark.parametrize(("n_reviewers", "k"), [(1, 1), (2, 2), (5, 3)])
def test_a_third_or_less_of_what_is_shown_is_new_in_every_pass(n_reviewers, k):
    rng, names = random.Random(1), "rstuv"[:n_reviewers]
    layout, _ = staying(rng, 40, 5)
    quotas = dict(zip(names, equal_quotas(400 * k, n_reviewers), strict=True))
    got = play(QuotaPool(400, k, Allowances(quotas), layout.stay_of), names, rng)
    for pairs in got.values():
        pages = [[f"{case} {name}" for name in both] for case, *both in map(layout.pair, pairs)]
        assert new_share(pages) <= 1 / 3


@pytest.mark.parametrize("seed", range(60))
def test_routed_quotas_are_filled_and_nobody_gets_another_speciality(seed):
    rng = random.Random(seed)
    layout, rows = staying(rng, rng.randint(1, 12), rng.randint(2, 4))
    names, k = "rstuvw"[: rng.randint(2, 6)], rng.randint(1, 3)
    own = [["x", "y", "z"], *(rng.sample("xyz", rng.randint(0, 2)) for _ in names[1:])]
    tags = {case: rng.sample("xyz", rng.randint(1, 2)) for case in rows}
    by_pair = pair_takers(layout, takers_of(tags, own))
    quotas = dict(zip(names, routed_quotas(Counter((one, k) for one in by_pair), len(names)), strict=True))
    pool = RoutedPool(layout.n_pairs, k, Allowances(quotas), layout.stay_of if seed % 2 else None)
    pool.bar(dict(zip(names, barred_pairs(by_pair, len(names)), strict=True)))
    got = play(pool, names, rng)
    assert {name: len(set(got[name])) for name in names} == quotas
    for pair in range(layout.n_pairs):
        case_tags = set(tags[layout.pair(pair)[0]])
        fit = {name for name, theirs in zip(names, own, strict=True) if not theirs or case_tags & set(theirs)}
        voters = {name for name in names if pair in got[name]}
        assert voters <= fit
        assert len(voters) == min(k, len(fit))
    assert pool.n_missing == 0


def test_a_generalist_levels_the_load():
    assert routed_quotas({((0, 2), 1): 60, ((1, 2), 1): 30}, 3) == [30, 30, 30]


def rows(n_cases=9, names="xy", words=1):
    return [
        {"id": str(n), "input": f"q{n}", "tags": [("law", "tax", "medicine")[n % 3]]}
        | {"candidate": name, "output": f"{name}{n} " * words}
        for n in range(n_cases)
        for name in names
    ]


def specialists(*tags):
    return [{"name": f"{tag} {n}", "tags": [tag]} for tag in tags for n in (1, 2)]


def vote_until_done(round):
    seen = []
    for link in round.links.order_by("position"):
        way_in = {"token": link_token(link.id), "address": "127.0.0.1"}
        voting.start_reviewing(**way_in)
        seen.append([])
        while pair := voting.visit_link(**way_in).pair:
            seen[-1].append(pair)
            voting.cast_vote(**way_in, ticket=pair.ticket, answer=Answer("a"))
    return seen


def test_three_specialities_give_one_sampled_round(make_round):
    round = make_round(rows(names="xyz"), reviewers=specialists("law", "tax", "Medicine"))
    assert (round.sampled, round.votes_per_pair, round.budget, untaken_cases(round)) == (True, 2, 54, [])
    seen = vote_until_done(round)
    assert {"".join(sorted({pair.input[1] for pair in pairs})) for pairs in seen} == {"036", "147", "258"}
    assert [len(pair.sides_read) for pair in seen[0]] == [0, 1, 2] * 3
    round.refresh_from_db()
    assert (round.ending, Assignment.objects.filter(round=round).count()) == ("complete", 54)


def test_opening_says_which_cases_nobody_can_take(make_round):
    round = make_round(rows(), reviewers=specialists("law", "tax"))
    assert (round.sampled, round.n_pairs, untaken_cases(round)) == (False, 6, ["2", "5", "8"])


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"reviewers": specialists("law", "lwa")}, "'lwa 1' would get nothing"),
        ({"reviewers": specialists("law", "tax"), "adaptive": True}, "random order"),
        ({"show_evidence": ["diff"]}, "no output with the evidence 'diff'"),
    ],
)
def test_a_plan_that_cannot_work_says_why(make_round, plan, message):
    with pytest.raises(BadInput, match=message):
        make_round(rows(), **plan)


@pytest.mark.parametrize(
    ("words", "plan", "budget"),
    [
        # Two answers of 119 words are a minute's reading, and choosing takes 8 seconds more.
        (119, {"reviewers": 1}, 8),
        (238, {"reviewers": 1}, 4),
        (119, {"reviewers": 4, "votes_per_pair": 1}, 35),
        (119, {"reviewers": 2, "adaptive": True}, 16),
        (5000, {"reviewers": 1}, 1),
    ],
)
def test_minutes_size_a_round_by_its_words(make_round, words, plan, budget):
    round = make_round(rows(40, words=words), minutes=10, **plan)
    assert (round.budget, round.sampled) == (budget, True)
    assert round.seconds_per_pair == pytest.approx(8 + (2 * words + 1) * 60 / 238)
