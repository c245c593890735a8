"""What an evaluation would call and cost, with nothing stored or spent."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import Field

from core.db import batches
from core.figures import count, listed, money
from core.schema import Result
from evaluations.judging.planning import count_calls
from evaluations.models import CallBatch, Evaluation
from evaluations.providers.calls import Call, Estimate, Reply
from evaluations.providers.operator import Operator
from evaluations.readers.rows import CaseRow, OutputRow
from evaluations.runs.calling.known_replies import KnownReplies, Question
from evaluations.runs.preflight import Plan
from evaluations.runs.starting import carried_on, journals_of
from evaluations.runs.study_after_import import StudyAfterImport
from evaluations.scoring.method import repeats
from evaluations.taught_judges import lessons_of

# Stands in a judge's prompt for an output that is not made yet.
_TYPICAL_OUTPUT = "word " * 250
# Every call is counted, but only so many cases have their prompts written and priced.
PRICED_CASES = 500
# Or so many, where stored replies may save some of the calls.
LOOKED_UP_CASES = 10_000
_LOOKED_UP_AT_ONCE = 100


class DryRun(Result):
    calls: int = 0
    """Those that will be made, at most: an output that fails is not judged."""
    reused: int = 0
    """Stored replies and verdicts that save a call."""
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
        saved = f" Stored replies save {count(self.reused, 'call')}." if self.reused else ""
        return f"{calls}, {self.judges.calls:,} to judges. Estimated cost: {cost}.{left_out}{saved}"


def estimate(
    plan: Plan,
    upcoming: StudyAfterImport,
    operator: Operator | None = None,
    *,
    retries: Evaluation | None = None,
) -> DryRun:
    if not plan.makes_calls:
        return DryRun(estimated_cost_usd=0, notes=plan.notes)
    from evaluations.providers.gateway import Gateway

    prices, study = Gateway(operator).prices, upcoming.study
    earlier = carried_on(study, plan, retries)
    known = KnownReplies(journals_of(earlier) if earlier else [], None if plan.spec.fresh else plan.team_id)
    looks_up = known.may_hold_any()
    survey = _survey(plan, upcoming, LOOKED_UP_CASES if looks_up else PRICED_CASES)
    # A judge's question is known by its media's bytes, which rows that are not imported yet may lack.
    study_id = study.id if study and looks_up and not upcoming.brings_rows else None
    making, judging = _Unanswered(known if looks_up else None), _Unanswered(known if looks_up else None)
    made = making.scaled(prices.estimate(_made(plan, survey, making)), survey.n_made)
    judged = judging.scaled(
        prices.estimate(_judged(plan, upcoming, survey, judging, study_id)), survey.n_judged
    )
    costs = [part.cost_usd for part in (made, judged) if part.cost_usd is not None]
    if not made.calls + judged.calls:
        costs = [0]
    return DryRun(
        calls=made.calls + judged.calls,
        reused=survey.n_made + survey.n_judged - made.calls - judged.calls,
        estimated_cost_usd=sum(costs) if costs else None,
        unpriced=sorted({*made.unpriced, *judged.unpriced}),
        candidates=made,
        judges=judged,
        notes=plan.notes + cap_notes(plan.method.max_spend_usd, earlier, sum(costs)),
    )


def cap_notes(cap_usd: float | None, earlier: Evaluation | CallBatch | None, cost_usd: float) -> list[str]:
    """`earlier` is the run that is carried on, whose spend counts too."""
    spent_usd = (earlier.spent_usd or 0) + earlier.in_flight_usd if earlier else 0
    if cap_usd is None or spent_usd + cost_usd <= cap_usd:
        return []
    return [f"The run is likely to stop early, at its cap of {money(cap_usd)}."]


class _Survey(NamedTuple):
    n_made: int
    n_judged: int
    passes: dict[str, int]
    sample: list[tuple[CaseRow, list[OutputRow]]]


def _survey(plan: Plan, upcoming: StudyAfterImport, n_read: int) -> _Survey:
    """Count the calls of every case, and read the text of an even sample."""
    launched = {one.name: len(one.passes(plan.method)) for one in plan.spec.launches}
    to_make = [(name, number + 1) for name, last in launched.items() for number in range(last)]
    shapes: Counter[tuple[tuple[str, int, bool], ...]] = Counter()
    for outline, n_cases in Counter(tuple(one.items()) for one in upcoming.outlines()).items():
        kept = [(name, number, answered) for (name, number), answered in outline if name not in launched]
        shapes[(*kept, *((name, number, True) for name, number in to_make))] += n_cases
    drawn = random.Random(0).sample(upcoming.case_ids, min(n_read, len(upcoming.case_ids)))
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


class _Unanswered:
    """Picks out the questions that have no stored reply, and counts those that have."""

    def __init__(self, known: KnownReplies | None) -> None:
        self._known, self._n_answered = known, 0

    def replies(self, questions: Sequence[Question]) -> dict[str, Reply]:
        found = self._known.find(questions) if self._known else {}
        self._n_answered += len(found)
        return {key: one.reply for key, one in found.items()}

    def scaled(self, sampled: Estimate, n_questions: int) -> Estimate:
        scale = n_questions / (sampled.calls + self._n_answered or 1)
        return Estimate(
            calls=n_questions - round(self._n_answered * scale),
            input_tokens=round(sampled.input_tokens * scale),
            output_tokens=round(sampled.output_tokens * scale),
            cost_usd=sampled.cost_usd and sampled.cost_usd * scale,
            unpriced=sampled.unpriced,
        )


def _made(plan: Plan, survey: _Survey, unanswered: _Unanswered) -> Iterator[Call]:
    """An output that is stored already takes its stand-in's place in the sample."""
    from evaluations.runs.recipes import recipe_questions, reply_output

    questions = (
        (outputs, (launch, case.id, number), question)
        for case, outputs in survey.sample
        for launch in plan.spec.launches
        for number, question in recipe_questions(launch, case, plan.method)
    )
    for some in batches(questions, _LOOKED_UP_AT_ONCE):
        replies = unanswered.replies([question for *_, question in some])
        for outputs, subject, question in some:
            if reply := replies.get(question.key):
                output = reply_output(*subject, reply)
                outputs[:] = [output if one[:3] == output[:3] else one for one in outputs]
            else:
                yield question.call


def _judged(
    plan: Plan, upcoming: StudyAfterImport, survey: _Survey, unanswered: _Unanswered, study_id: str | None
) -> Iterator[Call]:
    from evaluations.runs.judges import Judges

    makers: dict[str, str | None] = dict.fromkeys([*upcoming.names, *survey.passes])
    makers |= {name: one.model for name, one in upcoming.stored.items()}
    makers |= {one.name: one.model for one in plan.spec.candidates if one.model}
    lessons = lessons_of(plan.method, plan.team_id)
    judges = Judges(plan.method, makers, repeats(plan.method, survey.passes), study_id, lessons)
    questions = (
        question
        for case, outputs in (survey.sample if plan.method.judges else ())
        for hearing in judges.hearings(case, enumerate(outputs))
        for question in hearing.questions()
    )
    for some in batches(questions, _LOOKED_UP_AT_ONCE):
        replies = unanswered.replies(some)
        yield from (question.call for question in some if question.key not in replies)
