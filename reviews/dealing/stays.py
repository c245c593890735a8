"""Numbers pairs so that a reviewer can stay on a case, and read each of its answers once.

A stay is a run of numbers on one case. Each sweep gives one stay to every case that has pairs left.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

# All the pairs of six candidates. With more, one case would take up a whole sitting.
LONGEST_STAY = 15


class Stays:
    def __init__(self, sizes: Sequence[int]) -> None:
        """`sizes` is how many pairs each case has."""
        self._sizes, times = sizes, Counter(sizes)
        n_sweeps = -(-max(sizes, default=0) // LONGEST_STAY)
        totals = (sum(_length(size, sweep) * n for size, n in times.items()) for sweep in range(n_sweeps))
        self._sweeps = list(accumulate(totals, initial=0))
        self._starts: dict[int, list[int]] = {}

    def find(self, number: int) -> tuple[int, int, range]:
        """Which case a pair is on, which of that case's pairs it is, and the numbers of its stay."""
        sweep = bisect_right(self._sweeps, number) - 1
        if sweep not in self._starts:
            lengths = (_length(size, sweep) for size in self._sizes)
            self._starts[sweep] = list(accumulate(lengths, initial=self._sweeps[sweep]))
        starts = self._starts[sweep]
        index = bisect_right(starts, number) - 1
        return index, sweep * LONGEST_STAY + number - starts[index], range(starts[index], starts[index + 1])


def _length(size: int, sweep: int) -> int:
    return max(0, min(LONGEST_STAY, size - sweep * LONGEST_STAY))
