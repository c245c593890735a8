"""What each candidate's outputs cost, how long they took, and the scores that they came with."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import mean, median

from core.schema import Result
from reports.schema import ImportedScore, Usage


class DatasetFigures(Result):
    n_cases: int
    usage: list[Usage]
    imported_scores: list[ImportedScore]

    def with_newcomers(self, now: "DatasetFigures") -> "DatasetFigures":
        """Today's, but an evaluation's candidates keep the cost and latency of the outputs that it scored."""
        known = {one.candidate for one in self.usage}
        newcomers = (one for one in now.usage if one.candidate not in known)
        return now.model_copy(update={"usage": [*self.usage, *newcomers]})


def usage_totals(outputs: Iterable[tuple[str, bool, float | None, float | None]]) -> list[Usage]:
    """From each output's (candidate, failed, cost, latency)."""
    by_candidate = defaultdict(list)
    for output in outputs:
        by_candidate[output[0]].append(output)
    totals = []
    for candidate, own in sorted(by_candidate.items()):
        costs = [cost for _, _, cost, _ in own if cost is not None]
        latencies = [latency for _, _, _, latency in own if latency is not None]
        totals.append(
            Usage(
                candidate=candidate,
                n_outputs=len(own),
                n_errors=sum(failed for _, failed, _, _ in own),
                cost_usd=math.fsum(costs) if costs else None,
                n_priced=len(costs),
                latency_ms=median(latencies) if latencies else None,
                n_timed=len(latencies),
            )
        )
    return totals


def imported_means(outputs: Iterable[tuple[str, Mapping[str, float] | None]]) -> list[ImportedScore]:
    """From each output's (candidate, imported scores)."""
    values = defaultdict(list)
    for candidate, scores in outputs:
        for name, value in (scores or {}).items():
            values[candidate, name].append(value)
    return [
        ImportedScore(candidate=candidate, name=name, mean=mean(own), n_outputs=len(own))
        for (candidate, name), own in sorted(values.items())
    ]
