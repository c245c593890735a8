"""One candidate's outputs, arranged in the ways that its figures need."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from evaluations.scoring.bounds import Bounds, at_least, mean_bounds
from evaluations.scoring.evidence import Scored

UNSTABLE_RANGE = 0.05


def known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def mean(values: Iterable[float | None]) -> float | None:
    """Of the values that were measured, or `None` if none was."""
    measured = known(values)
    return math.fsum(measured) / len(measured) if measured else None


def quantile(ordered: Sequence[float], share: float) -> float:
    """Interpolated between the two nearest values, so that a half gives the median."""
    place = (len(ordered) - 1) * share
    below, above = ordered[math.floor(place)], ordered[math.ceil(place)]
    return above if above in (below, math.inf) else below + (above - below) * (place % 1)


class Sample:
    def __init__(
        self, outputs: Sequence[Scored], *, n_cases: int, least_passes: int = 1, least_made_passes: int = 1
    ) -> None:
        self.outputs, self.n_cases = outputs, n_cases
        passes: defaultdict[int, list[Scored]] = defaultdict(list)
        scores: defaultdict[str, list[float]] = defaultdict(list)
        for output in outputs:
            passes[output.pass_number].append(output)
            if output.quality is not None:
                scores[output.case_id].append(output.quality)
        self.passes = [passes[number] for number in sorted(passes)]
        self.scores_by_case = dict(scores)
        self.n_passes = max(len(passes), least_passes)
        # What bars and gates divide by: an output for every case in every pass.
        self.n_expected = n_cases * self.n_passes
        # An output that is judged again was still made, timed and paid for once.
        self.made = [output for output in outputs if not output.judged_again]
        self.n_made_passes = max(len({output.pass_number for output in self.made}), least_made_passes)
        self.n_due = n_cases * self.n_made_passes

    @cached_property
    def n_errors(self) -> int:
        return sum([output.failed for output in self.made])

    @cached_property
    def case_means(self) -> dict[str, float]:
        return {case: math.fsum(scores) / len(scores) for case, scores in self.scores_by_case.items()}

    def scores_by_original(self, originals: Mapping[str, str]) -> dict[str, list[float]]:
        """For intervals, in which a case and its copies are one."""
        if not originals:
            return self.scores_by_case
        merged: defaultdict[str, list[float]] = defaultdict(list)
        for case, scores in self.scores_by_case.items():
            merged[originals.get(case, case)] += scores
        return dict(merged)

    @cached_property
    def costs(self) -> list[float]:
        return known([output.cost_usd for output in self.made])

    @cached_property
    def n_unpriced(self) -> int:
        """A failed call that reports no cost was not billed."""
        return sum([output.cost_usd is None and not output.failed for output in self.made])

    @cached_property
    def latencies(self) -> list[float]:
        return sorted(known([output.latency_ms for output in self.made]))

    @cached_property
    def facts(self) -> dict[str, list[float]]:
        facts = defaultdict(list)
        for output in self.made:
            if output.facts:
                for name, value in output.facts.items():
                    facts[name].append(value)
        return dict(facts)

    @cached_property
    def repeated(self) -> list[tuple[int, bool]]:
        """For each case with two or more scores: how many, and whether they are stable."""
        return [
            (len(scores), at_least(UNSTABLE_RANGE, max(scores) - min(scores)))
            for scores in self.scores_by_case.values()
            if len(scores) > 1
        ]

    @cached_property
    def quality_bounds(self) -> Bounds:
        return mean_bounds(known([output.quality for output in self.outputs]), self.n_expected)

    @property
    def error_bounds(self) -> Bounds:
        return mean_bounds([output.failed for output in self.made], self.n_due)
