"""Ballots' fields as arrays, each read in one pass."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress, count
from operator import is_not, itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviews.stats.facts import Ballot

Numbered = tuple[list[Any], NDArray[np.int64]]
"""The values in the order that they first occur, and each row's place among them."""


def numbering(known: Sequence[Any] = ()) -> defaultdict[Any, int]:
    """Gives each new key the next number, so that one pass both finds the values and numbers them."""
    return defaultdict(count(len(known)).__next__, zip(known, count()))


def numbered(values: Iterable[Any], numbers: Mapping[Any, int]) -> NDArray[np.int64]:
    return np.fromiter(map(numbers.__getitem__, values), np.int64)


class Columns:
    """Its `case` is the one that a ballot counts under: its own, or the one that its own is a copy of."""

    def __init__(self, ballots: Sequence[Ballot]) -> None:
        self.ballots = ballots

    def numbered(self, field: str) -> Numbered:
        return _numbered(self.ballots, field)

    def floats(self, field: str) -> NDArray[np.float64]:
        """With NaN for `None`."""
        return np.fromiter(_values(self.ballots, field), np.float64, len(self.ballots))


class FollowedColumns(Columns):
    """It reads only from the first ballot that is not the very one that `earlier` had in that place."""

    def __init__(self, ballots: Sequence[Ballot], earlier: "FollowedColumns | None") -> None:
        super().__init__(ballots)
        before = earlier.ballots if earlier else ()
        self._n_same = next(compress(count(), map(is_not, ballots, before)), min(len(ballots), len(before)))
        self._earlier: dict[str, Any] = earlier._read if earlier and self._n_same else {}
        self._read: dict[str, Any] = {}

    def numbered(self, field: str) -> Numbered:
        if field in self._earlier:
            values, places = self._earlier[field]
            same = places[: self._n_same]
            values, rest = _numbered(self.ballots[self._n_same :], field, values[: same.max() + 1])
            found = values, np.append(same, rest)
        else:
            found = super().numbered(field)
        self._read[field] = found
        return found

    def floats(self, field: str) -> NDArray[np.float64]:
        if field in self._earlier:
            rest = Columns(self.ballots[self._n_same :]).floats(field)
            found = np.append(self._earlier[field][: self._n_same], rest)
        else:
            found = super().floats(field)
        self._read[field] = found
        return found


def _numbered(ballots: Sequence[Ballot], field: str, known: Sequence[Any] = ()) -> Numbered:
    numbers = numbering(known)
    places = numbered(_values(ballots, field), numbers)
    return list(numbers), places


def _values(ballots: Sequence[Ballot], field: str) -> Iterator[Any]:
    if field == "case" and any(_values(ballots, "same_as")):
        return (one.same_as or one.case for one in ballots)
    return map(itemgetter(Ballot._fields.index(field)), ballots)
