"""A panel's verdicts on one output, combined."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from pydantic import ConfigDict

from core.schema import Result
from evaluations.judging.verdicts import Verdict

EXISTING = "existing score"
ONE_POINT = Fraction(1, 4)


class Consensus(Result):
    """Only `median` decides anything. It, `mean` and `weighted` are from 0 to 1."""

    model_config = ConfigDict(frozen=True)

    n_verdicts: int
    n_usable: int
    median: float | None = None
    mean: float | None = None
    weighted: float | None = None
    variance: float | None = None
    """The population variance, on the scale from 0 to 10."""
    variance_band: Literal["low", "moderate", "high"] | None = None
    divergence: float | None = None
    """The standard deviation as a share of the largest possible."""
    disagreement: bool = False
    review_required: bool = False


def combine(verdicts: Iterable[Verdict], *, weighted: bool = False) -> Consensus:
    """`verdicts` has one for each judge, dropped ones too."""
    return combine_scores([verdict.score for verdict in verdicts], weighted=weighted)


def combine_scores(scores: Iterable[float | None], *, weighted: bool = False) -> Consensus:
    return _combine(tuple(scores), weighted)


def with_existing(verdicts: Sequence[Verdict], score: float | None, taught_on: bool = False) -> list[Verdict]:
    """Adds an earlier evaluation's score of the output as one more verdict, if it had one."""
    if score is None:
        return list(verdicts)
    return [
        *verdicts,
        Verdict(judge=EXISTING, score=score, reason="The score before rejudging.", taught_on=taught_on),
    ]


# A study has many outputs and few distinct sets of scores.
@lru_cache(maxsize=16_384)
def _combine(scores: tuple[float | None, ...], weighted: bool) -> Consensus:
    # Fractions, because in floats 0.55 - 0.3 is over one point. The limit undoes the rounding of a third.
    usable = sorted(Fraction(score).limit_denominator(10**9) for score in scores if score is not None)
    n = len(usable)
    if not n:
        return Consensus(n_verdicts=len(scores), n_usable=0, review_required=bool(scores))
    mean = sum(usable, Fraction()) / n
    squares = sum((score**2 for score in usable), Fraction())
    variance = 100 * (squares / n - mean**2)
    disagreement = usable[-1] - usable[0] > ONE_POINT
    return Consensus(
        n_verdicts=len(scores),
        n_usable=n,
        median=float((usable[(n - 1) // 2] + usable[n // 2]) / 2),
        mean=float(mean),
        weighted=float(sum(score**3 for score in usable) / (squares or 1)) if weighted else None,
        variance=float(variance),
        variance_band="low" if 5 * variance < 1 else "moderate" if 2 * variance <= 1 else "high",
        divergence=math.sqrt(variance) / 5,
        disagreement=disagreement,
        review_required=disagreement or 2 * n <= len(scores),
    )
