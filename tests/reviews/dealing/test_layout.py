import random
from collections import Counter
from itertools import combinations

import pytest

from reviews.dealing.layout import Layout, pattern_of


def lay_out(table, seed=0):
    names = [f"m{number:02}" for number in range(len(next(iter(table.values()))))]
    return Layout.shuffled(names, {case: pattern_of(row) for case, row in table.items()}, random.Random(seed))


@pytest.mark.parametrize("seed", range(60))
def test_numbering_agrees_with_listing_every_pair(seed):
    rng = random.Random(seed)
    width = rng.randint(2, 7)
    table = {f"c{n}": rng.choices([None, "", *"pqrstu"], k=width) for n in range(rng.randint(1, 25))}
    layout = lay_out(table, seed)
    listed = {"shown": [], "identical": [], "failed": []}
    only_errored = Counter()
    for case, row in table.items():
        for (a, x), (b, y) in combinations(zip(layout.candidates, row, strict=True), 2):
            if x is not None and y is not None:
                listed["failed" if "" in (x, y) else "identical" if x == y else "shown"].append((case, a, b))
                if (x == "") != (y == ""):
                    only_errored[(a, b) if x == "" else (b, a)] += 1

    left_out = layout.left_out()
    assert sorted(map(layout.pair, range(layout.n_pairs))) == sorted(listed["shown"])
    assert (left_out.n_identical, left_out.n_failed) == (len(listed["identical"]), len(listed["failed"]))
    for why in ("identical", "failed"):
        assert {(one.case, one.a, one.b) for one in left_out.pairs if one.why == why} == set(listed[why])
    assert {(x, y): n for x, row in left_out.only_errored.items() for y, n in row.items()} == only_errored


@pytest.mark.parametrize(("n_cases", "n_candidates"), [(80, 5), (15, 5), (7, 12), (300, 20)])
def test_early_pairs_cover_cases_and_matchups_evenly(n_cases, n_candidates):
    layout = lay_out({f"c{n}": [f"d{m}" for m in range(n_candidates)] for n in range(n_cases)})
    cases = Counter(dict.fromkeys((case for case, _ in layout.cases), 0))
    matchups = Counter(dict.fromkeys(combinations(layout.candidates, 2), 0))
    for number in range(min(layout.n_pairs, 1000)):
        case, a, b = layout.pair(number)
        cases[case] += 1
        matchups[a, b] += 1
        assert max(cases.values()) - min(cases.values()) <= 1
        assert max(matchups.values()) - min(matchups.values()) <= 2
    assert [layout.pair(n)[0] for n in range(n_cases)] != [f"c{n}" for n in range(n_cases)]


def test_millions_of_pairs_are_counted_but_not_listed():
    row = ["", "same", "same", *(f"d{m}" for m in range(47))]
    layout = lay_out({f"c{n}": row for n in range(5000)})
    left_out = layout.left_out()
    assert (layout.n_pairs, left_out.n_identical, left_out.n_failed) == (5000 * 1175, 5000, 5000 * 49)
    assert len(left_out.pairs) == 1000
    assert "m00" not in layout.pair(layout.n_pairs - 1)
