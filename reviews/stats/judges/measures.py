"""Agreement, kappa and differences over items, with intervals that take the case as the unit."""

import math

import numpy as np

from core.figures import Interval
from core.intervals import clustered_interval, t_quantile
from reviews.stats.table import Floats, Ints, totals
from reviews.stats.win_rates import WinRate


def share(case: Ints, values: Floats) -> WinRate:
    """The share of items, which unlike a win rate weighs a case by how many it has."""
    n_items, sums = _by_case(case, np.ones(len(case)), values)
    n_cases, n, total = len(sums), len(case), float(sums.sum())
    # Residuals times n are whole numbers, so cases that all agree give a variance of exactly zero.
    variance = n_cases / max(1, n_cases - 1) * float(((sums * n - total * n_items) ** 2).sum()) / n**4
    return WinRate(n_cases, total / n, clustered_interval(total / n, variance, n_cases, max_n=n))


def kappa(agreement: float, ties: float, other_ties: float) -> float | None:
    """Cohen's, from the shares of ties. With every item counted both ways round, a and b split the rest."""
    chance = float(_by_chance(np.array(ties), np.array(other_ties)))
    return (agreement - chance) / (1 - chance) if chance < 1 else None


def kappa_interval(case: Ints, judge: Floats, people: Floats) -> Interval | None:
    """By leaving out one case at a time, and never narrower than the agreement's own interval implies."""
    columns = [np.ones(len(case)), 1.0 * (judge == people), 1.0 * (judge == 0), 1.0 * (people == 0)]
    by_case = np.array(_by_case(case, *columns))
    whole = by_case.sum(axis=1)
    agreement, ties, other_ties = (whole[1:] / whole[0]).tolist()
    centre, agreeing = kappa(agreement, ties, other_ties), share(case, columns[1]).interval
    if centre is None or agreeing is None:
        return None
    rest = whole[:, None] - by_case
    chance = _by_chance(rest[2] / rest[0], rest[3] / rest[0])
    without = np.divide(rest[1] / rest[0] - chance, 1 - chance, out=np.zeros(len(chance)), where=chance < 1)
    degrees = len(without) - 1
    margin = t_quantile(degrees) * math.sqrt(degrees * without.var())
    low, high = (kappa(end, ties, other_ties) or 0.0 for end in agreeing)
    return max(-1.0, min(centre - margin, low)), min(1.0, max(centre + margin, high))


def difference_interval(case: Ints, differences: Floats, confidence: float = 0.95) -> Interval | None:
    """For the mean of paired differences, each between -1 and 1."""
    n_items, sums = _by_case(case, np.ones(len(case)), differences)
    if len(sums) < 2:
        return None
    mean = float(differences.mean())
    # One unseen case of average size is allowed for, so that no difference so far does not look like proof.
    squares = ((sums - mean * n_items) ** 2).sum() * len(sums) / (len(sums) - 1) + n_items.mean() ** 2
    margin = t_quantile(len(sums) - 1, confidence) * math.sqrt(squares) / len(case)
    return max(-1.0, mean - margin), min(1.0, mean + margin)


def _by_chance(ties: Floats, other_ties: Floats) -> Floats:
    return ties * other_ties + (1 - ties) * (1 - other_ties) / 2


def _by_case(case: Ints, *columns: Floats) -> list[Floats]:
    present = np.bincount(case) > 0
    return [totals(case, values)[present] for values in columns]
