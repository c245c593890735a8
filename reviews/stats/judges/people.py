"""The people's label on each item, and a scorer's labels lined up with them.

A label is 1 for the item's `a`, which sorts first, -1 for its `b` and 0 for a tie. NaN is no label.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reviews.stats.agreement import voices
from reviews.stats.columns import Columns
from reviews.stats.facts import Ballot
from reviews.stats.judges.score_table import ScoreTable
from reviews.stats.leans import longer_side
from reviews.stats.table import DUST, Bools, Floats, tabulate, tally, totals

_POINTS = {"a": 1.0, "b": -1.0, "tie": 0.0, "both_bad": 0.0}

Item = tuple[str, str, str]


class Labels(NamedTuple):
    label: Floats
    both_orders: Bools
    flipped: Bools


def item_of(ballot: Ballot) -> Item:
    return (ballot.case, ballot.a, ballot.b) if ballot.a < ballot.b else (ballot.case, ballot.b, ballot.a)


class People:
    def __init__(self, ballots: Sequence[Ballot]) -> None:
        """There must be no skips among the ballots."""
        self.ballots = ballots
        columns = Columns(ballots)
        self.names, _, table = tabulate(columns)
        self.items = tally(table)
        self.voices = voices(self.items, table, *columns.numbered("reviewer"))
        self.label = np.sign(self.items.a_wins - self.items.b_wins).astype(np.float64)
        self.a, self.b = np.divmod(self.items.pair, len(self.names))
        self._item_of_ballot = self.items.places(table)
        # Any one ballot of an item has its names and its lengths.
        one = np.zeros(len(self.label), dtype=np.int64)
        one[self._item_of_ballot] = np.arange(len(self.ballots))
        self._example = one
        self.longer = longer_side(columns)[one] * np.where(table.turned[one], -1, 1)

    def key(self, place: int) -> Item:
        return item_of(self.ballots[self._example[place]])

    def ballots_on(self, place: int) -> list[Ballot]:
        return [self.ballots[one] for one in np.flatnonzero(self._item_of_ballot == place).tolist()]

    def line_up(self, table: ScoreTable) -> Iterator[Labels]:
        """For each of its scorers."""
        no_orders = np.zeros(len(self.label), dtype=bool)
        for scorer, gaps in zip(table.scorers, self._gaps(table), strict=True):
            if scorer.choices:
                yield self._from_choices(scorer.choices)
            else:
                yield Labels(_sign(gaps), no_orders, no_orders)

    def _from_choices(self, choices: Sequence[Ballot]) -> Labels:
        rows = [
            (place, choice.a > choice.b, _POINTS[choice.choice])
            for choice in choices
            if choice.choice != "skip" and (place := self._places.get(item_of(choice))) is not None
        ]
        places, turned, points = np.array(rows, dtype=np.float64).reshape(-1, 3).T
        cell, size = (2 * places + turned).astype(np.int64), 2 * len(self.label)
        counts = np.bincount(cell, minlength=size).reshape(-1, 2)
        # Each order weighs the same, however often it was asked.
        by_order = totals(cell, points * (1 - 2 * turned), size).reshape(-1, 2) / np.maximum(counts, 1)
        both_orders = (counts[:, 0] > 0) & (counts[:, 1] > 0)
        label = np.where(counts.sum(axis=1) > 0, _sign(by_order.sum(axis=1)), np.nan)
        return Labels(label, both_orders, both_orders & (_sign(by_order[:, 0] - by_order[:, 1]) != 0))

    @cached_property
    def _places(self) -> dict[Item, int]:
        """Copies of a case share a place."""
        return dict(zip(map(item_of, self.ballots), self._item_of_ballot.tolist(), strict=True))

    def _gaps(self, table: ScoreTable) -> Floats:
        """A row for each scorer: its score of each item's `a`, less that of its `b`."""
        candidates = np.concatenate([self.a, self.b])
        codes = np.tile(self.items.case, 2) * len(self.names) + candidates
        _, first, places = np.unique(codes, return_index=True, return_inverse=True)
        examples = np.tile(self._example, 2)[first].tolist()
        scores = table.of([self.ballots[one].case for one in examples], self.names, candidates[first])
        a, b = places.reshape(2, -1)
        return scores[:, a] - scores[:, b]


def _sign(values: Floats) -> Floats:
    return np.where(np.abs(values) < DUST, 0.0, np.sign(values))
