"""Intervals for a mean of scores between 0 and 1, with the case as the unit."""

import math
from functools import lru_cache
from statistics import NormalDist

# From here on the expansion is good to ten digits, and the exact series would be long.
_MANY_DEGREES = 300


def clustered_interval(
    p: float, variance: float, n_groups: int, max_n: float = math.inf
) -> tuple[float, float] | None:
    """Wilson's 95% interval for `p`, at the sample size that its `variance` over groups implies."""
    if n_groups < 2:
        return None
    t2 = t_quantile(n_groups - 1) ** 2
    # Sums of equal floats leave dust where the variance is really zero.
    n = min(max_n, p * (1 - p) / variance) if variance > 1e-20 and 0 < p < 1 else n_groups
    low, high = wilson_interval(p, n, n_groups - 1)
    # No result is surer than a clean sweep of the same number of groups.
    sweep = n_groups / (n_groups + t2)
    return min(low, sweep), max(high, 1 - sweep)


def wilson_interval(p: float, n: float, degrees: float) -> tuple[float, float]:
    """At 95%, with Student's quantile in place of the normal one."""
    t2 = t_quantile(degrees) ** 2
    centre = (p + t2 / (2 * n)) / (1 + t2 / n)
    half = math.sqrt(t2 * (p * (1 - p) / n + t2 / (4 * n * n))) / (1 + t2 / n)
    return 0.0 if p == 0 else max(0.0, centre - half), 1.0 if p == 1 else min(1.0, centre + half)


@lru_cache(maxsize=4096)
def t_quantile(degrees: float, confidence: float = 0.95) -> float:
    """Student's two-sided critical value. Importing scipy for it would double a short command."""
    if degrees >= _MANY_DEGREES:
        # Abramowitz and Stegun 26.7.5.
        z = NormalDist().inv_cdf((1 + confidence) / 2)
        terms = (
            (z**3 + z) / 4,
            (5 * z**5 + 16 * z**3 + 3 * z) / 96,
            (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
            (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
        )
        return z + sum(term / degrees**power for power, term in enumerate(terms, start=1))
    low, high = 0.0, math.pi / 2
    for _ in range(52):
        angle = (low + high) / 2
        low, high = (angle, high) if _central_mass(angle, degrees) < confidence else (low, angle)
    return math.sqrt(degrees) * math.tan(low)


def _central_mass(angle: float, degrees: float) -> float:
    """P(|T| < sqrt(degrees) tan(angle)). Each series is used on the side where it converges quickly."""
    x = math.sin(angle) ** 2
    return _beta(x, 0.5, degrees / 2) if x < 0.5 else 1 - _beta(math.cos(angle) ** 2, degrees / 2, 0.5)


def _beta(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by DLMF 8.17.8."""
    total, term, n = 0.0, 1.0, 0
    while term > 1e-17 * total:
        total += term
        term *= x * (a + b + n) / (a + 1 + n)
        n += 1
    scale = math.exp(math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b))
    return total * math.pow(x, a) * math.pow(1 - x, b) / a * scale
