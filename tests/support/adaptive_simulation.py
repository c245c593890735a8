"""Synthetic reviewers for adaptive rounds."""

import heapq
import random
from collections import Counter
from itertools import combinations
from math import sqrt
from statistics import NormalDist

from reviews.dealing.adaptive import AdaptivePool
from reviews.dealing.layout import Layout, pattern_of
from reviews.stats.sequential.tournament import Tournament


def field(*leads):
    """Win rates of candidates c0, c1, ... from how much each would beat an average one by."""
    z = {f"c{i}": NormalDist().inv_cdf(0.5 + lead) for i, lead in enumerate(leads)}
    return {(a, b): NormalDist().cdf(z[a] - z[b]) for a, b in combinations(sorted(z), 2)}


class World:
    """Votes with the given win rates and shares of ties, each by matchup.

    `case_effect` is the share of their variance that the outputs explain.
    """

    def __init__(self, rates, seed, *, case_effect=0.0, ties=None):
        self.rng = random.Random(seed)
        self.rates, self.case_effect, self.ties = rates, case_effect, ties or {}
        self.names = sorted({name for matchup in rates for name in matchup})
        self.rng.shuffle(self.names)
        self._quality = {}

    def quality(self, case, name):
        if (case, name) not in self._quality:
            self._quality[case, name] = self.rng.gauss(0, sqrt(self.case_effect / 2))
        return self._quality[case, name]

    def vote(self, case, a, b):
        luck = self.rng.gauss(0, sqrt(1 - self.case_effect))
        if self.case_effect:
            luck += self.quality(case, a) - self.quality(case, b)
        place, rate = NormalDist().cdf(luck), self.rates[a, b]
        if abs(place - (1 - rate)) < self.ties.get((a, b), 0) / 2:
            return "tie"
        return "a" if place > 1 - rate else "b"


def at_once(choice, rng):
    return 0


def play(world, n_cases, *, delay=at_once, **settings):
    """Run a round with a look after every answer. `delay` is in deals, and `None` abandons the pair.

    Gives the tournament and its deals as they stood at the end.
    """
    tournament = Tournament(world.names, dict.fromkeys(world.rates, n_cases), **settings)
    deals, due, n_dealt = [], [], Counter()
    now = 0
    while True:
        now += 1
        if matchup := next(tournament.matchups(), None):
            key, case = len(deals), str(n_dealt[matchup] % n_cases)
            n_dealt[matchup] += 1
            deals.append((case, *matchup, None))
            tournament.deal(key, case, *matchup)
            choice = world.vote(case, *matchup)
            if (wait := delay(choice, world.rng)) is None:
                tournament.lapse(key)
            else:
                heapq.heappush(due, (now + wait, key, choice))
        while due and due[0][0] <= now:
            _, key, choice = heapq.heappop(due)
            tournament.answer(key, choice)
            deals[key] = (*deals[key][:3], choice)
            if tournament.stop():
                return tournament, deals


def steady(rng):
    return 10**9


def leaving(rng):
    return rng.randint(1, 5)


def play_visitors(world, n_cases, stay, *, seconds_apart=200, **settings):
    """Deal a real pool to one visitor after another. Each casts `stay` votes, and leaves the next pair."""
    patterns = dict.fromkeys(map(str, range(n_cases)), pattern_of(world.names))
    pool = AdaptivePool(Layout.shuffled(world.names, patterns, world.rng), **settings)
    tournament = pool.tournament
    visitor = 0
    while True:
        visitor += 1
        now, name, n_votes = visitor * seconds_apart, str(visitor), stay(world.rng)
        pool.lapse(now)
        while (number := pool.choose(name)) is not None:
            case, *names = pool.pair(number)
            tournament.deal((name, number), case, *sorted(names))
            pool.deal(name, number, now)
            if (n_votes := n_votes - 1) < 0:
                break
            pool.answer(name, number, 1)
            tournament.answer((name, number), world.vote(case, *sorted(names)))
            if tournament.stop():
                return tournament
