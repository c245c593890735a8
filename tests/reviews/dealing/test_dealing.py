"""Whole rounds, simulated on the pools alone."""

import random
from collections import Counter, defaultdict
from itertools import combinations

import pytest

from reviews.dealing.allowances import Allowances, equal_quotas
from reviews.dealing.pool import HOLD_SECONDS, Pool, Sides
from reviews.dealing.quotas import QuotaPool


class Simulation:
    """Keeps its own books, and orders the reviewers at random, some far keener than others."""

    def __init__(self, seed, most_reviewers=7, most_pairs=14):
        self.rng = rng = random.Random(seed)
        self.names = [f"r{n}" for n in range(rng.randint(1, most_reviewers))]
        self.n_pairs, self.k = rng.randint(1, most_pairs), rng.randint(1, min(5, len(self.names)))
        self.quotas = dict(zip(self.names, equal_quotas(self.n_pairs * self.k, len(self.names)), strict=True))
        self.keenness = {name: rng.choice([1, 1, 5, 200]) for name in self.names}
        self.pool = QuotaPool(self.n_pairs, self.k, Allowances(self.quotas))
        self.seen, self.hands, self.votes, self.now, self.history = defaultdict(set), {}, Counter(), 0, []

    def run(self, *, skips=0.0, naps=0.0, steps=10**9, before_deal=lambda name, pair: None):
        for _ in range(steps):
            busy = [name for name in self.names if name in self.hands or self.pool.n_left(name)]
            busy.sort(key=lambda name: self.rng.expovariate(self.keenness[name]))
            name = next((one for one in busy if one in self.hands or self.pool.choose(one) is not None), None)
            if name is None:
                return
            if self.rng.random() < naps:
                self.now += HOLD_SECONDS
                self.pool.lapse(self.now)
            if name in self.hands:
                pair, gain = self.hands.pop(name), int(self.rng.random() >= skips)
                self.votes[pair] += gain
                self.apply("answer", name, pair, gain)
            elif (pair := self.pool.choose(name)) is not None:
                assert pair not in self.seen[name]
                before_deal(name, pair)
                self.seen[name].add(pair)
                self.hands[name] = pair
                self.apply("deal", name, pair, self.now)

    def apply(self, event, *arguments):
        self.history.append((event, arguments))
        getattr(self.pool, event)(*arguments)

    def restart(self, **terms):
        self.pool = QuotaPool(self.n_pairs, self.k, Allowances(self.quotas, **terms))
        for event, arguments in sorted(self.history, key=lambda item: item[0] != "deal"):
            getattr(self.pool, event)(*arguments)

    def load(self, pair):
        return sum(pair in pairs for pairs in self.seen.values())

    def can_finish_after(self, name, pair):
        """Hall's condition, tried on every set of reviewers."""
        seen = {one: self.seen[one] | ({pair} if one == name else set()) for one in self.names}
        needs = [self.k - sum(p in pairs for pairs in seen.values()) for p in range(self.n_pairs)]
        return min(needs) >= 0 and all(
            sum(self.quotas[one] - len(seen[one]) for one in group)
            <= sum(min(need, sum(p not in seen[one] for one in group)) for p, need in enumerate(needs))
            for size in range(1, len(self.names) + 1)
            for group in combinations(self.names, size)
        )

    def assert_quotas_filled(self):
        assert {name: len(self.seen[name]) for name in self.names} == self.quotas
        assert self.pool.is_exhausted()


def test_every_quota_is_filled_and_every_pair_gets_its_votes():
    for seed in range(400):
        round = Simulation(seed, most_reviewers=12, most_pairs=25)
        round.run(naps=0.1 * (seed % 2), steps=round.rng.randrange(150))
        round.restart()
        round.run(naps=0.1 * (seed % 2))
        round.assert_quotas_filled()
        assert round.votes == dict.fromkeys(range(round.n_pairs), round.k), seed
        assert round.pool.n_missing == 0


def test_a_less_voted_pair_is_passed_over_only_if_it_would_strand_someone():
    for seed in range(400):
        round = Simulation(seed, most_reviewers=6, most_pairs=10)

        def check(name, pair, round=round):
            for other in set(range(round.n_pairs)) - round.seen[name]:
                if round.load(other) < round.load(pair):
                    assert round.load(other) > 0
                    assert not round.can_finish_after(name, other)

        round.run(before_deal=check)


def test_skips_strand_nobody_and_overfill_nothing():
    for seed in range(400):
        round = Simulation(seed)
        round.run(skips=0.25, naps=0.05)
        round.assert_quotas_filled()
        assert max(round.votes.values()) <= round.k


def test_released_quota_brings_every_vote_that_the_others_can_give():
    for seed in range(400):
        round = Simulation(seed)
        round.run(steps=round.rng.randrange(40))
        gone = round.rng.choice(round.names)
        answered = round.seen[gone] - {round.hands.pop(gone, None)}
        round.restart(released={gone: round.quotas[gone] - len(answered)})
        round.run()
        for pair in range(round.n_pairs):
            assert round.votes[pair] == min(round.k, len(round.names) - 1 + (pair in answered)), seed
        assert round.pool.is_exhausted()


def test_a_shared_link_always_deals_a_least_voted_pair():
    for seed in range(200):
        round = Simulation(seed)
        round.pool = Pool(round.n_pairs, round.k)

        def check(name, pair, round=round):
            assert round.load(pair) == min(map(round.load, set(range(round.n_pairs)) - round.seen[name]))

        round.run(before_deal=check)
        assert round.votes == dict.fromkeys(range(round.n_pairs), round.k)


@pytest.mark.parametrize("order", [("x", "y"), ("y", "x")])
def test_sides_stay_within_two_and_follow_no_pattern(order):
    sides, lead, lefts = Sides(), 0, ""
    for _ in range(2000):
        a, b = sides.draw(*order)
        sides.note(a, b)
        lead += 1 if a == "x" else -1
        lefts += a
        assert abs(lead) <= 2
    assert len({lefts[i : i + 4] for i in range(len(lefts) - 3)}) == 16
