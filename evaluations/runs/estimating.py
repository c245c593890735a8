"""What an evaluation would call and cost, with nothing stored or spent."""

import random
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import Field

from core.figures import count, listed, money
from core.schema import Result
from evaluations.judging.planning import count_calls
from evaluations.providers.calls import Call, Estimate
from evaluations.providers.operator import Operator
from evaluations.readers.rows import CaseRow, OutputRow
from evaluations.runs.preflight import Plan
from evaluations.runs.study_after_import import StudyAfterImport
from evaluations.scoring.method import repeats

# Stands in a judge's prompt for an output that is not made yet.
_TYPICAL_OUTPUT = "word " * 250
# Every call is counted, but only so many cases have their prompts written and priced.
PRICED_CASES = 500


class DryRun(Result):
    calls: int = 0
    """At most: an output that fails is not judged, and stored replies are not asked for again."""
    estimated_cost_usd: float | None = None
    """A guess from the prompts' length, for the calls that have a price."""
    unpriced: list[str] = Field(default_factory=list)
    candidates: Estimate = Field(default_factory=Estimate)
    judges: Estimate = Field(default_factory=Estimate)
    notes: list[str] = Field(default_factory=list)

    def sentence(self) -> str:
        calls = f"{count(self.calls, 'call')}: {self.candidates.calls:,} to candidates"
        cost = "unknown" if self.estimated_cost_usd is None else money(self.estimated_cost_usd)
        left_out = f" There is no known price for {listed(self.unpriced)}." if self.unpriced else ""
        return f"{calls}, {self.judges.calls:,} to judges. Estimated cost: {cost}.{left_out}"


def estimate(plan: Plan, upcoming: StudyAfterImport, operator: Operator | None = None) -> DryRun:
    if not plan.makes_calls:
        return DryRun(estimated_cost_usd=0, notes=plan.notes)
    from evaluations.providers.gateway import Gateway

    gateway = Gateway(operator)
    survey = _survey(plan, upcoming)
    made = _scaled(gateway.prices.estimate(_made(plan, survey)), survey.n_made)
    judged = _scaled(gateway.prices.estimate(_judged(plan, survey)), survey.n_judged)
    costs = [part.cost_usd for part in (made, judged) if part.cost_usd is not None]
    cap_usd, notes = plan.method.max_spend_usd, list(plan.notes)
    if cap_usd is not None and sum(costs) > cap_usd:
        notes.append(f"The run is likely to stop early, at its cap of {money(cap_usd)}.")
    return DryRun(
        calls=made.calls + judged.calls,
        estimated_cost_usd=sum(costs) if costs else None,
        unpriced=sorted({*made.unpriced, *judged.unpriced}),
        candidates=made,
        judges=judged,
        notes=notes,
    )


class _Survey(NamedTuple):
    n_made: int
    n_judged: int
    passes: dict[str, int]
    sample: list[tuple[CaseRow, list[OutputRow]]]


def _survey(plan: Plan, upcoming: StudyAfterImport) -> _Survey:
    """Count the calls of every case, and read the text of an even sample."""
    launched = {one.name: len(one.passes(plan.method)) for one in plan.spec.launches}
    to_make = [(name, number + 1) for name, last in launched.items() for number in range(last)]
    shapes: Counter[tuple[tuple[str, int, bool], ...]] = Counter()
    for outline, n_cases in Counter(tuple(one.items()) for one in upcoming.outlines()).items():
        kept = [(name, number, answered) for (name, number), answered in outline if name not in launched]
        shapes[(*kept, *((name, number, True) for name, number in to_make))] += n_cases
    drawn = random.Random(0).sample(upcoming.case_ids, min(PRICED_CASES, len(upcoming.case_ids)))
    sample = []
    for case, stored in upcoming.cases(only=set(drawn)):
        outputs = [one for one in stored if one.candidate not in launched]
        outputs += [OutputRow(case.id, name, number, _TYPICAL_OUTPUT) for name, number in to_make]
        sample.append((case, outputs))
    passes: dict[str, int] = {}
    for name, number, _ in (output for shape in shapes for output in shape):
        passes[name] = max(number, passes.get(name, 1))
    again = repeats(plan.method, passes)
    n_judged = sum(n_cases * _count_judged(plan, shape, again) for shape, n_cases in shapes.items())
    return _Survey(sum(launched.values()) * shapes.total(), n_judged, passes, sample)


def _count_judged(plan: Plan, outputs: tuple[tuple[str, int, bool], ...], again: dict[str, int]) -> int:
    by_pass: dict[int, list[str]] = {}
    for name, first, answered in outputs:
        for number in range(first, first + again.get(name, 1)) if answered else ():
            by_pass.setdefault(number, []).append(name)
    return sum(count_calls(plan.method, names) for names in by_pass.values())


def _scaled(sampled: Estimate, n_calls: int) -> Estimate:
    scale = n_calls / (sampled.calls or 1)
    return Estimate(
        calls=n_calls,
        input_tokens=round(sampled.input_tokens * scale),
        output_tokens=round(sampled.output_tokens * scale),
        cost_usd=sampled.cost_usd and sampled.cost_usd * scale,
        unpriced=sampled.unpriced,
    )


def _made(plan: Plan, survey: _Survey) -> Iterator[Call]:
    from evaluations.runs.recipes import recipe_call

    for case, _ in survey.sample:
        for launch in plan.spec.launches:
            yield from (recipe_call(launch, case, number) for number in launch.passes(plan.method))


def _judged(plan: Plan, survey: _Survey) -> Iterator[Call]:
    from evaluations.runs.judges import Judges

    judges = Judges(plan.method, dict.fromkeys(survey.passes), repeats(plan.method, survey.passes))
    for case, outputs in survey.sample if plan.method.judges else ():
        for hearing in judges.hearings(case, enumerate(outputs)):
            yield from (one.call for one in hearing.planned)
