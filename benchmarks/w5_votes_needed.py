"""W5: the votes needed to name the best of five, with synthetic reviewers at the public data's win rates.

Pairs come from the pools that deal real rounds. Both ways of dealing stop by the same rule.
"""

import json
import os
import random
from itertools import count
from pathlib import Path
from statistics import mean, median

from benchmarks.results import EVENHAND, Row
from reviews.dealing.adaptive import AdaptivePool
from reviews.dealing.layout import Layout, pattern_of
from reviews.dealing.pool import Pool
from reviews.stats.sequential.tournament import Tournament
from tests.support.adaptive_simulation import World

# Enough that no round runs out of cases, so that the count is what the rule needed.
N_CASES = 2_000
REVIEWER = "synthetic"


def run(quick: bool) -> list[Row]:
    if "EVENHAND_PUBLIC_DATA" not in os.environ:
        raise SystemExit("W5 needs the public data's win rates. Set EVENHAND_PUBLIC_DATA to their folder.")
    n_rounds = 20 if quick else 500
    rows = []
    for name in ("vicuna80", "pandalm"):
        expected = json.loads((Path(os.environ["EVENHAND_PUBLIC_DATA"]) / name / "expected.json").read_text())
        rates = {(pair["a"], pair["b"]): pair["win_rate"] for pair in expected["pairs"]}
        ties = {
            (pair["a"], pair["b"]): pair["ties"] / (pair["a_wins"] + pair["b_wins"] + pair["ties"])
            for pair in expected["pairs"]
        }
        for tool, adaptive in ((EVENHAND, True), ("Every pair equally", False)):
            rounds = [_play(World(rates, seed, ties=ties), adaptive) for seed in range(n_rounds)]
            votes = [one.n_votes for one in rounds]
            leaders = [stop.leaders for one in rounds if (stop := one.stop())]
            n_wrong = sum(named not in ([], [expected["preferred"]]) for named in leaders)
            note = (
                f"mean {mean(votes):,.0f}; of {n_rounds} rounds, {n_wrong} named a wrong best "
                f"and {leaders.count([])} none"
            )
            rows.append(Row(f"Name the best in {name}", tool, median(votes), "votes", note=note))
    return rows


def _play(world: World, adaptive: bool) -> Tournament:
    patterns = dict.fromkeys(map(str, range(N_CASES)), pattern_of(world.names))
    layout = Layout.shuffled(world.names, patterns, random.Random(world.rng.random()))
    steered = AdaptivePool(layout)
    tournament = steered.tournament
    pool, numbering = (steered, steered) if adaptive else (Pool(layout.n_pairs, 1), layout)
    for now in count():
        number = pool.choose(REVIEWER)
        if number is None or tournament.stop():
            break
        case, *names = numbering.pair(number)
        a, b = sorted(names)
        tournament.deal((REVIEWER, number), case, a, b)
        pool.deal(REVIEWER, number, now)
        pool.answer(REVIEWER, number, 1)
        tournament.answer((REVIEWER, number), world.vote(case, a, b))
    return tournament
