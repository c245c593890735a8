"""An open round's deals as columns, so that each look at it takes in only those that have changed."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reviews.stats.columns import FollowedColumns
from reviews.stats.sequential.live import LiveRates, Turn, orient
from reviews.stats.table import CHOICES, Ints

UNANSWERED = len(CHOICES)
_CHOICES = np.array([*CHOICES, None], dtype=object)


class Deals(NamedTuple):
    """In the order of dealing. `pair` and `choice` are as in a `VoteTable` of these names."""

    names: list[str]
    case: NDArray[np.object_]
    pair: Ints
    choice: Ints

    def turns(self, rows: Ints | slice = slice(None)) -> Iterator[Turn]:
        names, (a, b) = np.array(self.names, dtype=object), np.divmod(self.pair[rows], len(self.names))
        columns = self.case[rows], names[a], names[b], _CHOICES[self.choice[rows]]
        return zip(*(one.tolist() for one in columns), strict=True)

    def starts_with(self, earlier: "Deals") -> bool:
        """Whatever the answers."""
        start = slice(len(earlier.pair))
        return (
            self.names == earlier.names
            and np.array_equal(self.pair[start], earlier.pair)
            and self.case[start].tolist() == earlier.case.tolist()
        )


class FollowedRates(LiveRates):
    def __init__(self, deals: Deals, *, depth: int) -> None:
        super().__init__((), depth=depth)
        self._told, self._places = deals, self._deal(deals.turns())

    def follow(self, deals: Deals) -> "FollowedRates":
        """These rates, brought up to date. Or new ones, if an earlier deal has moved or gone."""
        if not deals.starts_with(self._told):
            return FollowedRates(deals, depth=self._depth)
        n_told = len(self._places)
        changed = np.flatnonzero(deals.choice[:n_told] != self._told.choice)
        for at, (case, a, b, choice) in zip(changed.tolist(), deals.turns(changed), strict=True):
            matchup, score_of = orient(a, b)
            self._duels[matchup].answer(case, self._places[at], score_of[choice])
        self._places += self._deal(deals.turns(slice(n_told, None)))
        self._told = deals
        return self


@dataclass
class Followed:
    """What the last look at a round left. It saves time, and changes no figure."""

    columns: FollowedColumns | None = None
    rates: dict[Hashable, FollowedRates] = field(default_factory=dict)
    """By the name of a part."""
