"""Whether votes follow something that should not matter: an output's side, or its length.

Only votes on the same two candidates are set against each other. So a better candidate that happens to write
at length, or to be listed first, makes no lean.
"""

from statistics import NormalDist

import numpy as np

from reviews.stats.columns import Columns
from reviews.stats.results import Lean
from reviews.stats.table import Floats, Ints, VoteTable, distinct, totals

LEAST_RATIO = 1.2
LEAST_CHARACTERS = 20

FALSE_ALARMS = 0.01
# With very many votes, a lean too small to matter would be significant.
LEAST_LEAN = 0.05


def left_side(votes: VoteTable) -> Floats:
    return np.where(votes.turned, -1.0, 1.0)


def lean(votes: VoteTable, trait: Floats) -> Lean | None:
    """`trait` is 1 where the table's `a` has it, -1 where its `b` has, and 0 to leave a vote out."""
    votes, trait = votes.where(trait != 0), trait[trait != 0]
    if not len(trait):
        return None
    (pull,), (clear,) = leans_by_group(votes, trait, np.zeros(len(trait), dtype=np.int64), 1)
    return Lean(
        n_votes=len(trait),
        win_rate=float(0.5 + ((votes.score - 0.5) * trait).mean()),
        adjusted_win_rate=None if np.isnan(pull) else float(np.clip(0.5 + pull, 0, 1)),
        clear=bool(clear),
    )


def leans_by_group(votes: VoteTable, trait: Floats, group: Ints, n_groups: int) -> tuple[Floats, Ints]:
    """For each group of votes, what the trait adds to a win rate, and the sign of that where it is clear.

    It is a score test of the slope within pairs, clustered by case. The groups share the false alarms.
    """
    pair = votes.pair
    n_votes = np.bincount(pair)[pair]
    trait, score = (values - totals(pair, values)[pair] / n_votes for values in (trait, votes.score))
    products, spread = trait * score, totals(group, trait**2, n_groups)
    total = totals(group, products, n_groups)
    pull = np.divide(total, spread, out=np.full(n_groups, np.nan), where=spread > 0)

    # Taking off a pair's means hides part of its scatter: half, if it has two cases.
    cells = votes.n_candidates**2
    items, _ = distinct(votes.case * cells + pair)
    n_cases = np.bincount(items % cells)[pair]
    clusters, cluster = distinct(votes.case * n_groups + group)
    by_cluster = totals(cluster, products * np.sqrt(n_cases / np.maximum(n_cases - 1, 1)))
    variance = totals(clusters % n_groups, by_cluster**2, n_groups)
    z = -NormalDist().inv_cdf(FALSE_ALARMS / 2 / max(1, int(np.count_nonzero(spread))))
    clear = (total**2 > z**2 * variance) & (np.abs(pull) >= LEAST_LEAN)
    return pull, (np.sign(total) * clear).astype(np.int64)


def longer_side(columns: Columns) -> Floats:
    """1 where a ballot's `a` is the longer, -1 where its `b` is, and 0 if they are alike or unknown."""
    a, b = columns.floats("length_a"), columns.floats("length_b")
    noticeable = (np.abs(a - b) >= LEAST_CHARACTERS) & (np.maximum(a, b) >= LEAST_RATIO * np.minimum(a, b))
    return np.where(noticeable, np.sign(a - b), 0.0)
