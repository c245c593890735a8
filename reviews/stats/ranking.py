"""Bradley-Terry strengths, with intervals that take the case as the unit."""

import math

import numpy as np
from threadpoolctl import ThreadpoolController

from core.figures import Interval
from core.intervals import clustered_interval, t_quantile
from reviews.stats.bradley_terry import Fit, fit, laplacian
from reviews.stats.results import Rank
from reviews.stats.table import Floats, Ints, Items, totals

# Cases times candidates held at once. It bounds memory, and a block stays in the processor's cache.
BLOCK_CELLS = 1 << 16

_THREAD_POOLS = ThreadpoolController()


def rank(names: list[str], items: Items) -> list[Rank]:
    if not names:
        return []
    n_votes = items.by_pair(items.n_votes)
    # These matrices are small. On a busy machine, threads wait for each other far longer than they work.
    with _THREAD_POOLS.limit(limits=1, user_api="blas"):
        fitted = _fit(items)
        intervals = _intervals(fitted, items)
        # Strengths count every vote, so much-voted cases can pull them. That must not look sure.
        if (even := _evened(items)) is not None:
            intervals = list(map(_hull, intervals, _intervals(_fit(even), even)))
    own_votes = (n_votes + n_votes.T).sum(axis=1)
    # A group is known by its first member. Candidates without a vote come last.
    _, group = np.unique(fitted.linked.argmax(axis=1) + len(names) * (own_votes == 0), return_inverse=True)
    order = np.lexsort((-fitted.strength.round(9), group))
    return [
        Rank(
            candidate=names[i],
            strength=float(fitted.strength[i]) if own_votes[i] else None,
            interval=intervals[i],
            group=int(group[i]) + 1,
            n_votes=int(own_votes[i]),
            separated=bool(fitted.separated[i]),
        )
        for i in order.tolist()
    ]


def _fit(items: Items) -> Fit:
    return fit(items.by_pair(items.score) + items.by_pair(items.n_votes - items.score).T)


def _evened(items: Items) -> Items | None:
    """With all of a pair's cases weighing the same, as in its win rate. `None` if they already do."""
    n_cases, inverses = np.bincount(items.pair), totals(items.pair, 1 / items.n_votes)
    n_votes = n_cases[items.pair] / inverses[items.pair]
    if np.allclose(n_votes, items.n_votes):
        return None
    return items._replace(n_votes=n_votes, score=items.mean * n_votes)


def _hull(one: Interval | None, other: Interval | None) -> Interval | None:
    return one and other and (min(one[0], other[0]), max(one[1], other[1]))


def _intervals(fitted: Fit, items: Items) -> list[Interval | None]:
    scatter, n_cases = _case_scatter(fitted, items)
    scatter += _absorbed_scatter(fitted, items)
    sandwich = (fitted.covariance @ scatter * fitted.covariance).sum(axis=1)
    return [_interval(fitted, i, sandwich[i], int(n_cases[i])) for i in range(items.n_candidates)]


def _interval(fitted: Fit, i: int, clustered_variance: float, n_cases: int) -> Interval | None:
    """One strength's interval, under the same two limits on sureness as a win rate's."""
    clean_sweep = clustered_interval(1, 0, n_cases)
    if clean_sweep is None:
        return None
    t = t_quantile(n_cases - 1)
    # Never surer than if every vote were independent.
    variance = max(clustered_variance * n_cases / (n_cases - 1), fitted.covariance[i, i])
    # On the scale of log odds, Wilson's interval is the plain one times asinh(u)/u. Without this,
    # ten wins in ten would be a clear win rate and an unclear strength.
    u = t / (2 * math.sqrt(fitted.information[i]))
    margin = t * math.sqrt(variance) * math.asinh(u) / u

    # Never surer than a clean sweep of its cases. A candidate's own move also shifts its group's mean.
    log_odds = math.log(fitted.wins[i].sum() / fitted.wins[:, i].sum())
    surest = math.log(clean_sweep[0] / (1 - clean_sweep[0]))
    margin = max(margin, (abs(log_odds) - surest) * (1 - 1 / fitted.linked[i].sum()))
    return float(fitted.strength[i] - margin), float(fitted.strength[i] + margin)


def _case_scatter(fitted: Fit, items: Items) -> tuple[Floats, Ints]:
    """The sum over cases of the products of candidates' residuals, and each candidate's number of cases."""
    size = items.n_candidates
    scatter, n_cases = np.zeros((size, size)), np.zeros(size, dtype=np.int64)
    block_cases = max(1, BLOCK_CELLS // size)
    for first_case in range(0, int(items.case.max(initial=-1)) + 1, block_cases):
        block = slice(*np.searchsorted(items.case, [first_case, first_case + block_cases]))
        pair, case = items.pair[block], items.case[block] - first_case
        residual = items.score[block] - items.n_votes[block] * fitted.chance.ravel()[pair]
        a = pair // size
        cells = np.concatenate([case * size + a, (case - a) * size + pair])
        n_cells = (int(case.max(initial=0)) + 1) * size
        by_case = totals(cells, np.concatenate([residual, -residual]), n_cells).reshape(-1, size)
        scatter += by_case.T @ by_case
        seen = np.zeros(n_cells, dtype=bool)
        seen[cells] = True
        n_cases += np.bincount(np.flatnonzero(seen) % size, minlength=size)
    return scatter, n_cases


def _absorbed_scatter(fitted: Fit, items: Items) -> Floats:
    """The scatter that residuals hide, because the fit bends towards each item by the item's leverage.

    Where one case is all that joins two candidates, its residual is zero however wrong it is. The hidden
    share is put back at its largest: as if all the votes on an item were copies of one.
    """
    own = fitted.covariance.diagonal()
    gap_variance = own + own[:, None] - 2 * fitted.covariance
    vote_variance = fitted.chance * fitted.chance.T
    hidden = items.by_pair(items.n_votes * items.n_votes**2) * vote_variance**2 * gap_variance
    return laplacian(hidden + hidden.T)
