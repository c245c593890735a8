"""Figures that take a pass over every vote or output, kept until what they were made from changes.

A row is only ever a saving: it is used when its key matches, and any row may be deleted at any time.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from django.db import IntegrityError, OperationalError

from core.db import write
from core.release import build
from core.schema import Result
from evaluations.models import Evaluation, Study
from reports.decisions import digest_of
from reports.models import StoredFigures

R = TypeVar("R", bound=Result)


def stored(
    kind: type[R],
    work_out: Callable[[], R],
    *,
    study: Study,
    name: str,
    made_from: object,
    evaluation: Evaluation | None = None,
) -> R:
    """Read `made_from` before the rows behind it, so that figures are never older than their key."""
    key = digest_of(build(), made_from)
    kept = StoredFigures.objects.filter(study=study, name=name, key=key).values_list("figures", flat=True)
    if text := kept.first():
        return kind.model_validate_json(text)
    figures = work_out()
    row = StoredFigures(
        study=study, evaluation=evaluation, name=name, key=key, figures=figures.model_dump_json()
    )
    # The study or the evaluation may have been deleted meanwhile, and a full disk need not stop a reader.
    with suppress(IntegrityError, OperationalError), write():
        StoredFigures.objects.bulk_create(
            [row], update_conflicts=True, unique_fields=["study", "name"], update_fields=["key", "figures"]
        )
    return figures
