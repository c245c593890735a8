"""Win rates and the preference of a round that may be looked at, or stopped, at any moment."""

from collections.abc import Iterable, Mapping, Sequence

from reviews.stats.sequential.duel import SKIPPED, Duel, Score

Matchup = tuple[str, str]
"""Two candidates, in order of code point."""
Turn = tuple[str, str, str, str | None]
"""A deal's case, a, b and choice. An unanswered one's choice is `None`."""
OnlyErrored = Mapping[str, Mapping[str, int]]
"""`[x][y]` counts the cases on which x errored and y answered."""

_AS_SHOWN: dict[str | None, Score] = {
    "a": 1.0,
    "b": 0.0,
    "tie": 0.5,
    "both_bad": 0.5,
    "skip": SKIPPED,
    None: None,
}
_TURNED = _AS_SHOWN | {"a": 0.0, "b": 1.0}


def orient(a: str, b: str) -> tuple[Matchup, Mapping[str | None, Score]]:
    """The matchup of a pair as it was shown, and what each choice scores for the matchup's first."""
    return ((a, b), _AS_SHOWN) if a < b else ((b, a), _TURNED)


class LiveRates:
    """From a round's deals, in order.

    `depth` is an adaptive round's `votes_per_pair`. A fixed round leaves it at 1: it has all its votes on a
    case only near its end, and then has a sharper interval than this.
    """

    def __init__(self, deals: Iterable[Turn], *, depth: int = 1) -> None:
        self._duels: dict[Matchup, Duel] = {}
        self._depth = depth
        self._deal(deals)

    def _deal(self, deals: Iterable[Turn]) -> list[int]:
        """Gives each one's place in its duel."""
        places = []
        for case, a, b, choice in deals:
            matchup, score_of = orient(a, b)
            if matchup not in self._duels:
                self._duels[matchup] = Duel(self._depth)
            places.append(self._duels[matchup].deal(case, score_of[choice]))
        return places

    def interval(self, a: str, b: str, *, confidence: float = 0.95) -> tuple[float, float] | None:
        """For the win rate of `a` against `b`. `None` with votes on fewer than two cases."""
        duel = self._duels.get(orient(a, b)[0])
        ends = duel.interval(confidence) if duel else None
        return ends if ends is None or a < b else (1 - ends[1], 1 - ends[0])

    def beats(self, a: str, b: str, *, confidence: float = 0.95, losses: int = 0) -> bool:
        """Whether the interval of `a` against `b` lies above a half, with `losses` more lost cases."""
        duel = self._duels.get(orient(a, b)[0])
        return duel is not None and duel.is_above(0 if a < b else 1, confidence=confidence, losses=losses)

    def preferred(
        self, candidates: Sequence[str], only_errored: OnlyErrored, *, confidence: float = 0.95
    ) -> str | None:
        """The candidate that beats every other, with each case that only it errored on as a lost vote."""
        for name in candidates if len(candidates) > 1 else ():
            errors = only_errored.get(name, {})
            rivals = (rival for rival in candidates if rival != name)
            if all(
                self.beats(name, rival, confidence=confidence, losses=errors.get(rival, 0))
                for rival in rivals
            ):
                return name
        return None
