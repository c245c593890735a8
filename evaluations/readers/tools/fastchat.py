"""FastChat's pairwise judgments. A line holds two verdicts, one with each model shown first."""

from functools import partial
from typing import Any

from core.values import dig
from evaluations.readers import cells
from evaluations.readers.problems import Fault, quote
from evaluations.readers.tools.arena import benchmark_case
from evaluations.readers.tools.export import Export, Row
from evaluations.readers.tools.fields import required_name
from evaluations.readers.tools.files import ExportFile

NAME = "FastChat judgments"

_ORDERS = {"g1_winner": ("model_1", "model_2"), "g2_winner": ("model_2", "model_1")}


def recognises(first: dict[str, Any]) -> bool:
    return first.keys() >= {"model_1", "model_2", "g1_winner"}


def read(file: ExportFile, export: Export) -> None:
    export.each(file.records(), partial(_take, export))


def _take(export: Export, line: Row) -> None:
    case = benchmark_case(line) or cells.case_id(line.get("question_id"), "question_id")
    if case is None:
        raise Fault("is missing", "question_id")
    judge = cells.name(dig(line, "judge", 0) or line.get("judge"), "judge") or "judge"
    for key, sides in _ORDERS.items():
        # Both winners are given as model_1 or model_2, whichever was shown first.
        winner = str(line.get(key) or "error").strip().lower()
        choice = {sides[0]: "a", sides[1]: "b", "tie": "tie"}.get(winner)
        if choice:
            export.add_verdict(
                case, required_name(line, sides[0]), required_name(line, sides[1]), choice, judge
            )
        elif winner == "error":
            export.tally("Judgments that named no winner, left out")
        else:
            raise Fault(f"{quote(line[key])} is not model_1, model_2, tie or error", key)
