"""What a round of only what is new takes over from the reviews before it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Earlier(NamedTuple):
    """People go by their `name_key`."""

    n_votes: Sequence[int] = ()
    """By pair number. Empty if no pair has any."""
    pairs: Mapping[str, Sequence[int]] = {}
    """By person, the numbers of the pairs that they have answered."""
    rated_cases: Mapping[str, Sequence[str]] = {}
    """In a round of pairs: by person, the cases of which they have rated every output."""

    def answered_by(self, person: str) -> int:
        """As a set of pairs."""
        return sum(1 << pair for pair in self.pairs.get(person, ()))
