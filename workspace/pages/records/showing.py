"""What the pages of a record, a preview and a pushed report share."""

from typing import Any

from reports.records.excerpts import CASES_SHOWN
from reports.records.format import FrozenReport
from reports.rendering.html import report_context

ROWS_PER_LIST = 200


def excerpt_context(excerpt: FrozenReport) -> dict[str, Any]:
    n_cases = (excerpt.evaluation or excerpt.study).n_cases
    cut = len(excerpt.cases) == CASES_SHOWN < n_cases
    return {**report_context(excerpt, ROWS_PER_LIST), "cut_from": n_cases if cut else None}
