"""Several scorers' scores as one array, so that an output is looked up once for them all."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from operator import itemgetter

import numpy as np

from reviews.stats.columns import numbered, numbering
from reviews.stats.judges.results import Scorer
from reviews.stats.table import Floats, Ints, distinct


class ScoreTable:
    def __init__(self, scorers: Sequence[Scorer]) -> None:
        self.scorers, self._cases, self._names = scorers, numbering(), numbering()
        given = [one.scores for one in scorers]
        case = numbered(map(itemgetter(0), chain(*given)), self._cases)
        candidate = numbered(map(itemgetter(1), chain(*given)), self._names)
        self._outputs, column = distinct(case * len(self._names) + candidate)
        # The last column stands for every output that has no score.
        self._scores = np.full((len(given), len(self._outputs) + 1), np.nan)
        row = np.repeat(np.arange(len(given)), list(map(len, given)) or 0)
        self._scores[row, column] = np.fromiter(chain(*map(dict.values, given)), np.float64, len(row))

    def of(self, cases: Iterable[str], names: Sequence[str], candidates: Ints) -> Floats:
        """A row for each scorer, with NaN for no score. `candidates` are places in `names`, one per case."""
        case, candidate = _known(cases, self._cases), _known(names, self._names)[candidates]
        wanted = case * len(self._names) + candidate
        column = np.searchsorted(self._outputs, wanted)
        found = (case >= 0) & (candidate >= 0) & (np.append(self._outputs, -1)[column] == wanted)
        return self._scores[:, np.where(found, column, -1)]


def _known(keys: Iterable[str], numbers: Mapping[str, int]) -> Ints:
    """With -1 for a key that has no number."""
    return np.fromiter(map(numbers.get, keys, repeat(-1)), np.int64)
