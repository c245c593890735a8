"""Differences in quality between candidates, with the case as the unit."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

from core.intervals import t_quantile
from evaluations.scoring.results import Difference

# Past this many, each candidate is set against the best and the incumbent only.
ALL_PAIRS_UP_TO = 8


def paired_difference(
    a: str,
    b: str,
    scores_a: Mapping[str, float],
    scores_b: Mapping[str, float],
    originals: Mapping[str, str] | None = None,
) -> Difference:
    shared = [case for case in scores_a if case in scores_b]
    gaps = [scores_a[case] - scores_b[case] for case in shared]
    if originals:
        merged = defaultdict(list)
        for case, gap in zip(shared, gaps, strict=True):
            merged[originals.get(case, case)].append(gap)
        gaps = [math.fsum(own) / len(own) for own in merged.values()]
    interval = paired_interval(gaps)
    return Difference(
        a=a,
        b=b,
        n_cases=len(gaps),
        difference=math.fsum(gaps) / len(gaps) if gaps else None,
        interval=interval,
        ahead=None if interval is None else a if interval[0] > 0 else b if interval[1] < 0 else None,
    )


def paired_interval(gaps: Sequence[float], confidence: float = 0.95) -> tuple[float, float] | None:
    """Student's interval, after adding one case won outright by each side.

    Without those two, candidates that rarely differ get an interval that is far too narrow, or has no width.
    Bonett and Price (2012) do the same for paired proportions.
    """
    if len(gaps) < 2:
        return None
    padded = [*gaps, 1.0, -1.0]
    n = len(padded)
    centre = math.fsum(padded) / n
    variance = math.fsum([(gap - centre) ** 2 for gap in padded]) / (n - 1)
    half = t_quantile(n - 1, confidence) * math.sqrt(variance / n)
    return max(-1.0, centre - half), min(1.0, centre + half)


def differences(
    ranked: Sequence[str],
    scores: Mapping[str, Mapping[str, float]],
    incumbent: str | None,
    originals: Mapping[str, str],
) -> list[Difference]:
    return [
        paired_difference(a, b, scores[a], scores[b], originals)
        for a, b in combinations(ranked, 2)
        if len(ranked) <= ALL_PAIRS_UP_TO or a == ranked[0] or incumbent in (a, b)
    ]
