"""Evenhand's own JSON: a study's export, a report, or the dashboard's export of one study."""

from functools import partial
from typing import Any

from core.values import dig, list_at
from evaluations.readers.columns import CASE_COLUMNS, OUTPUT_COLUMNS
from evaluations.readers.problems import Fault
from evaluations.readers.tools.export import Export, Row
from evaluations.readers.tools.files import ExportFile

NAME = "Evenhand's JSON"


def recognises(first: dict[str, Any]) -> bool:
    if first.keys() == {"evaluations"}:
        return dig(first, "evaluations", 0, "study_id") is not None
    return "cases" in first and any(key in first for key in ("study_id", "methodology_version"))


def read(file: ExportFile, export: Export) -> None:
    evaluations = list_at(file.first, "evaluations")
    if len(evaluations) > 1:
        raise Fault("holds several evaluations. Export one study, with `evenhand export STUDY`")
    cases = enumerate(list_at(evaluations, 0, "cases"), 1) if evaluations else file.records("cases")
    export.each(cases, partial(_take, export))
    export.notes.append("Took its cases and outputs. Scores, verdicts and votes stay with the first study.")


def _take(export: Export, case: Row) -> None:
    row = {name: case.get(name) for name in CASE_COLUMNS}
    export.add(row | {"candidate": None, "output": None})
    for output in list_at(case, "outputs"):
        if not isinstance(output, dict):
            raise Fault("holds something that is not an object", "outputs")
        if not output.get("judged_again"):
            export.add({"id": row["id"]} | {name: output.get(name) for name in OUTPUT_COLUMNS})
