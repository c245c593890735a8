"""Outputs joined to their scores, without their text, in plain SQL."""

from collections.abc import Sequence
from typing import Any

from core.db import fetch
from evaluations.models import Evaluation, in_version

# From the outputs, so that a first pass without a score is not stood in for by a later one.
_SCORED = f"""
    FROM evaluations_output o
    LEFT JOIN evaluations_score s ON s.evaluation_id = %s AND s.output_id = o.id
    WHERE o.study_id = %s AND {in_version("o", "%s")}
"""
_PASS = "coalesce(s.pass_number, o.pass_number)"

# Outputs lead the join, so that their index does the grouping. An error has no metrics, and counts as a fall.
_QUALITY = "coalesce(s.quality, CASE WHEN s.metrics = '{{}}' THEN 0 END)"
QUALITIES = f"""
    SELECT o.case_id, o.candidate,
        avg(CASE WHEN s.evaluation_id = %(shown)s THEN {_QUALITY} END) AS shown,
        avg(CASE WHEN s.evaluation_id = %(reference)s THEN {_QUALITY} END) AS reference
    FROM evaluations_output o
        LEFT JOIN evaluations_score s ON s.evaluation_id IN (%(shown)s, %(reference)s) AND s.output_id = o.id
    WHERE o.study_id = %(study)s AND {{among}} GROUP BY o.case_id, o.candidate
"""
"""SQL: each case and candidate, with its quality in two evaluations. `among` is a condition on `case_id`."""


def first_pass_quality(case_id: str, candidate: str) -> str:
    """SQL: the quality of the output that two columns name. It takes `study`, `version` and `shown`."""
    return f"""(
        SELECT (SELECT avg(s.quality) FROM evaluations_score s
            WHERE s.evaluation_id = %(shown)s AND s.output_id = o.id)
        FROM evaluations_output o
        WHERE o.study_id = %(study)s AND o.case_id = {case_id} AND o.candidate = {candidate}
            AND {in_version("o", "%(version)s")}
        ORDER BY o.pass_number LIMIT 1)"""


def scores_of_cases(evaluation: Evaluation, case_ids: Sequence[str]) -> list[tuple[Any, ...]]:
    """(case, candidate, pass, error, metrics, verdicts), the last two as stored."""
    columns = f"o.case_id, o.candidate, {_PASS}, o.error, s.metrics, s.judged"
    return _scored(evaluation, columns, "case_id", case_ids)


def scores_of_candidate(evaluation: Evaluation, candidate: str) -> list[tuple[Any, ...]]:
    """(case, the output's pass, whether it failed, the score's pass, quality, cost, latency)."""
    columns = f"o.case_id, o.pass_number, o.digest = '', {_PASS}, s.quality, o.cost_usd, o.latency_ms"
    return _scored(evaluation, columns, "candidate", [candidate])


def scores_of_outputs(evaluation: Evaluation, output_ids: Sequence[int]) -> list[tuple[Any, ...]]:
    """(output, pass, quality, metrics, verdicts) by output and pass, the last two as stored."""
    return fetch(
        "SELECT output_id, pass_number, quality, metrics, judged FROM evaluations_score "
        f"WHERE evaluation_id = %s AND output_id IN ({', '.join(['%s'] * len(output_ids))}) "
        "ORDER BY output_id, pass_number",
        [evaluation.id, *output_ids],
    )


def _scored(evaluation: Evaluation, columns: str, key: str, wanted: Sequence[str]) -> list[tuple[Any, ...]]:
    sql = f"SELECT {columns} {_SCORED} AND o.{key} IN ({', '.join(['%s'] * len(wanted))})"
    version = evaluation.dataset_version
    return fetch(sql, [evaluation.id, evaluation.study_id, version, version, *wanted])
