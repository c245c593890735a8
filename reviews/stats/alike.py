"""How often each two candidates gave the same output, which leaves a reviewer nothing to choose."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from reviews.dealing.layout import ABSENT, FAILED
from reviews.stats.facts import Alike


def count_alike(candidates: Sequence[str], patterns: Iterable[str]) -> list[Alike]:
    """From each case's pattern, as a layout has them."""
    counted = Counter(patterns)
    marks = np.array([list(map(ord, one)) for one in counted], np.int32).reshape(-1, len(candidates))
    times = np.fromiter(counted.values(), np.int64)
    answered = (marks != ord(ABSENT)) & (marks != ord(FAILED))
    found = []
    for i, a in enumerate(candidates):
        both = answered[:, [i]] & answered
        same = times @ (both & (marks[:, [i]] == marks))
        found += [
            Alike(a=a, b=b, n_identical=n_same, n_differing=n_both - n_same)
            for b, n_same, n_both in zip(candidates, same.tolist(), (times @ both).tolist(), strict=True)
            if n_same and a < b
        ]
    return found
