"""Tags as one line of text: commas between them, and quotes around one that holds a comma."""

from collections.abc import Iterable

from core import limits
from core.db import lock_row, write
from core.errors import BadInput
from core.forms import read_list
from core.schema import check_name
from evaluations.models import Evaluation
from evaluations.runs.starting import set_tags


def write_tags(tags: Iterable[str]) -> str:
    return ", ".join('"' + tag.replace('"', '""') + '"' if {",", '"'} & set(tag) else tag for tag in tags)


def read_tags(text: str) -> list[str]:
    return [check_name(cell, field="tags") for cell in read_list(text)]


def tags_of(evaluation: Evaluation) -> list[str]:
    return list(evaluation.tags.order_by("id").values_list("name", flat=True))


def change_tags(*, evaluation: Evaluation, shown: list[str], typed: list[str]) -> None:
    """Add and remove what this person did, so that what another did meanwhile stays."""
    with write():
        lock_row(Evaluation, evaluation.id)
        current = tags_of(evaluation)
        tags = [tag for tag in typed if tag in current or tag not in shown]
        tags += [tag for tag in current if tag not in shown and tag not in typed]
        if len(tags) > limits.TAGS:
            raise BadInput(f"an evaluation can have at most {limits.TAGS} tags", field="tags")
        set_tags(evaluation=evaluation, tags=tags)
