"""How one matchup of an adaptive round stands."""

from dataclasses import dataclass
from functools import lru_cache
from math import erfc, log, log1p, sqrt

from reviews.stats.sequential.betting import EVEN, Scores
from reviews.stats.sequential.duel import SIDES, Duel
from reviews.stats.sequential.live import Matchup

# These steer the choice of matchups, and have no say in any result. They were set by simulating fields of 5
# to 20 candidates, with clear and close leaders. Halving or doubling one changes little.
_PRIOR_VOTES = 4
_PATIENCE_VOTES = 20
_WEARINESS = 1.5
_BEATEN = 10**9


@dataclass(slots=True)
class Contest:
    """Pairs of values are by side."""

    matchup: Matchup
    capacity: int
    """The most votes that its cases can take."""
    errors: tuple[int, int]
    duel: Duel
    n_votes: int = 0
    n_held: int = 0
    leads: tuple[float, float] = (0.0, 0.0)
    doubts: tuple[int, int] = (0, 0)
    """How much this matchup speaks against being the best. Whole numbers, so that sums cannot drift."""
    winner: str | None = None
    equal: bool = False

    @property
    def decided(self) -> bool:
        return self.winner is not None or self.equal

    def judge(self, margin: float | None) -> None:
        duel, errors = self.duel, self.errors
        self.leads = leads = _lead(duel.scores(0, errors[0])), _lead(duel.scores(1, errors[1]))
        for side in SIDES:
            if leads[side] > 0 and duel.is_above(side, losses=errors[side]):
                self.winner, self.equal = self.matchup[side], False
                won = _doubt(leads[side], 0)
                self.doubts = (_BEATEN, won) if side else (won, _BEATEN)
                return
        self.winner = None
        self.equal = margin is not None and all(
            duel.is_above(side, EVEN - margin, losses=errors[side]) for side in SIDES
        )
        n_votes = 0 if self.equal else self.n_votes
        self.doubts = _doubt(leads[0], n_votes), _doubt(leads[1], n_votes)


@lru_cache(maxsize=1 << 14)
def _lead(scores: Scores) -> float:
    """How far the scores are above a half, in standard errors. A vote or two never look like much."""
    total, squares = 0.0, _PRIOR_VOTES / 4
    for score, n in scores:
        total += n * (score - EVEN)
        squares += n * (score - EVEN) ** 2
    return total / sqrt(squares)


def _doubt(lead: float, n_undecided_votes: int) -> int:
    """Minus the log of the chance that a lead is real, from 0 at no lead, in millionths.

    A long tie also counts against both sides. Else two equal also-rans could keep the round to themselves,
    while the best waited behind an unlucky first vote.
    """
    twice_the_chance = erfc(-max(lead, -30) / sqrt(2))
    weariness = _WEARINESS * log1p(n_undecided_votes / _PATIENCE_VOTES) * min(1, 2 - twice_the_chance)
    return round(1e6 * (weariness - log(twice_the_chance)))
