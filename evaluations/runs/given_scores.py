"""Getting the scores of a user's scorers, and checking those that came with the outputs.

No code is loaded here. A command or the library passes a function that asks the user's own process.
A server has no such function, and reads the scores that came with the request.
"""

from collections.abc import Callable, Collection, Iterable, Sequence

from pydantic import Field

from core import limits
from core.db import batches
from core.errors import BadInput
from core.figures import listed
from core.schema import Input, Name, Text, parse
from core.values import Value
from evaluations.dataset import walk_outputs
from evaluations.metrics.given import SCORER, carried_names, carried_value, on_scale
from evaluations.models import Evaluation, HandedScores
from evaluations.readers.rows import OutputRow
from evaluations.runs.scorer_inputs import output_fields, scorer_arguments
from evaluations.runs.study_after_import import StudyAfterImport
from evaluations.scoring.method import Scorers, build_metrics

SCORED_AT_ONCE = 5_000

# By scorer, and then by case, candidate and pass.
GivenScores = dict[str, dict[tuple[str, str, int], float | None]]
RunScorer = Callable[[str, list[dict[str, Value]]], Sequence[object]]
"""From a scorer's name and the `scorer_arguments` of some outputs to what it returned for each."""


class HandedScore(Input):
    scorer: Name
    id: Text
    candidate: Name
    pass_number: int = Field(1, alias="pass", ge=1, le=limits.PASSES)
    score: Value


def scorer_names(method: Scorers) -> list[str]:
    return [metric.name for metric in build_metrics(method) if metric.given == SCORER]


def check_given(
    method: Scorers, upcoming: StudyAfterImport, at_hand: Collection[str], launches: bool
) -> None:
    """`at_hand` names the scorers whose scores can be had."""
    if absent := [name for name in scorer_names(method) if name not in at_hand]:
        raise BadInput(
            f"{listed(absent)} is a user's own code, which Evenhand's server never runs. "
            "Evaluate from Python or the command line, or hand its scores in",
            field="metrics",
        )
    wanted = {metric.given for metric in build_metrics(method) if metric.given and metric.given != SCORER}
    found: set[str] = set()
    offered: set[str] = set()
    for _, outputs in upcoming.cases() if wanted else ():
        for output in outputs:
            offered.update(carried_names(output.details))
            found.update(name for name in wanted if carried_score(name, output) is not None)
    if not launches and (missing := sorted(wanted - found)):
        others = f"They have {listed(sorted(offered))}" if offered else "They have no named number"
        raise BadInput(f"no output has {listed(missing)}. {others}", field="metrics")


def carried_score(name: str, output: OutputRow) -> float | None:
    value = None if output.error is not None else carried_value(name, output.details)
    return on_scale(value, metric=name, case_id=output.case_id, candidate=output.candidate)


def read_handed(rows: Iterable[Value], method: Scorers) -> GivenScores:
    scores: GivenScores = {name: {} for name in scorer_names(method)}
    for number, row in enumerate(rows, 1):
        one = parse(HandedScore, row, file=f"scores, row {number}")
        if one.scorer not in scores:
            raise BadInput(f"{one.scorer!r} is not the label of a scorer in metrics", field="scores")
        score = on_scale(one.score, metric=one.scorer, case_id=one.id, candidate=one.candidate)
        if scores[one.scorer].setdefault((one.id, one.candidate, one.pass_number), score) != score:
            raise BadInput(f"row {number} gives an output a second score", field="scores")
    return scores


def store_handed(evaluation: Evaluation, scores: GivenScores) -> None:
    for name, values in scores.items():
        rows = [[*key, value] for key, value in values.items()]
        HandedScores.objects.update_or_create(evaluation=evaluation, scorer=name, defaults={"rows": rows})


def scorers_scores(evaluation: Evaluation, method: Scorers, run: RunScorer | None) -> GivenScores:
    scores: GivenScores = {name: {} for name in scorer_names(method)}
    if not scores:
        return scores
    if run is None:
        for one in HandedScores.objects.filter(evaluation=evaluation):
            scores[one.scorer] = {tuple(row[:3]): row[3] for row in one.rows}
        return scores
    answered = (
        (case, output)
        for case, outputs in walk_outputs(evaluation.study_id, evaluation.dataset_version)
        for _, output in outputs
        if output.error is None
    )
    for some in batches(answered, SCORED_AT_ONCE):
        arguments = [scorer_arguments(case._asdict(), output_fields(output)) for case, output in some]
        for name, own in scores.items():
            for (case, output), value in zip(some, run(name, arguments), strict=True):
                own[output[:3]] = on_scale(value, metric=name, case_id=case.id, candidate=output.candidate)
    return scores
