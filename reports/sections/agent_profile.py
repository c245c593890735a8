"""Agent runs read on four sides. What no candidate reported has no row."""

from collections.abc import Callable

from core.figures import duration, money, percent, score
from evaluations.scoring.agent_profile import Reading, four_sides
from evaluations.scoring.facts import SIDES
from evaluations.scoring.results import EvaluationResult
from reports.sections.blocks import MISSING, Cell, Column, Fold, Table, figure, names


def amount(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) else f"{value:,.6g}"


_WRITERS: dict[str, Callable[[float], str]] = {
    "count": amount,
    "score": score,
    "share": percent,
    "usd": money,
    "ms": duration,
}


def sides_fold(evaluation: EvaluationResult) -> Fold | None:
    results = evaluation.candidates
    # Without any of these, the sides would only repeat the table above them.
    if not any(one.facts or one.evidence or one.iterations or one.kind == "launched" for one in results):
        return None
    read = {one.candidate: four_sides(one) for one in results}
    fold = Fold("Four sides", "Correctness and evidence, quality, execution and economics.", [])
    for side, title in SIDES.items():
        lines = {name: {line.label: line for line in sides[side]} for name, sides in read.items()}
        labels = list(dict.fromkeys(label for own in lines.values() for label in own))
        columns = [Column(name, [_cell(own.get(label)) for label in labels]) for name, own in lines.items()]
        table = Table(title, [names(title, labels), *columns])
        fold.blocks.append(table if labels else f"{title}: not measured.")
    return fold


def _cell(reading: Reading | None) -> Cell:
    return figure(reading.value, _WRITERS[reading.unit], reading.note) if reading else MISSING
