"""Keeping another bar. An evaluation never changes, so a copy takes it, and nothing is called or scored."""

from django.db.models import Max, Min

from core.db import BATCH_ROWS, execute, write
from core.locks import hold
from evaluations.deletion_marks import lock_study, snapshot
from evaluations.models import Evaluation, Score, StoredReply
from evaluations.runs.starting import set_tags
from evaluations.runs.states import TOTALS, end_evaluation, lock_name
from evaluations.scoring.evaluation import Figures

_COPIED = ("dataset_version", "concurrency", "fingerprint", "generated", "fresh", "launches", *TOTALS)


def copy_with_figures(evaluation: Evaluation, figures: Figures) -> Evaluation:
    copy = Evaluation(
        study=evaluation.study,
        state="running",
        keeps=[evaluation.id],
        method=evaluation.method | {"quality_bar": figures.result.bar},
        **{name: getattr(evaluation, name) for name in _COPIED},
    )
    result = figures.result.model_copy(update={"id": copy.id, "created_at": copy.created_at})
    with hold(lock_name(copy.id)):
        with write():
            lock_study(copy.study_id)
            copy.save()
            set_tags(evaluation=copy, tags=[tag.name for tag in evaluation.tags.all()])
        with snapshot([copy.study_id], [evaluation.id]):
            for table in (StoredReply, Score):
                _copy_rows(table, evaluation.id, copy.id)
        end_evaluation(
            copy.id,
            evaluation.state,
            evaluation.message,
            result=result.model_dump(mode="json"),
            caveats=[one.model_dump() for one in figures.caveats],
        )
    copy.refresh_from_db()
    return copy


def _copy_rows(table: type[Score | StoredReply], source_id: str, copy_id: str) -> None:
    """In short transactions, so that votes get their turn."""
    ids = table.objects.filter(evaluation_id=source_id).aggregate(first=Min("id"), last=Max("id"))
    columns = ", ".join(
        f'"{one.column}"' for one in table._meta.fields if one.name not in ("id", "evaluation")
    )
    name = table._meta.db_table
    for start in range(ids["first"], ids["last"] + 1, BATCH_ROWS) if ids["last"] else ():
        with write():
            execute(
                f"INSERT INTO {name} (evaluation_id, {columns}) SELECT %s, {columns} FROM {name} "
                "WHERE id >= %s AND id < %s AND evaluation_id = %s ORDER BY id",
                [copy_id, start, start + BATCH_ROWS, source_id],
            )
