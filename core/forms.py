"""Reading what was typed into a form, and showing a service's refusal on it."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm

from core.errors import BadInput, Conflict, Problem


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Leave the block at a `BadInput` or `Conflict`, with its causes added to the validated form."""
    try:
        yield
    except BadInput as error:
        for problem in error.problems:
            if problem.row is None and problem.column in form.fields:
                form.add_error(problem.column, problem.cause[:1].upper() + problem.cause[1:])
            else:
                form.add_error(None, in_words(problem))
    except Conflict as error:
        form.add_error(None, str(error))


def in_words(problem: Problem) -> str:
    """For a page, where a field has a label and nobody has seen its name in a schema."""
    if problem.file or problem.row is not None or not problem.column:
        return str(problem)
    parts = [str(int(part) + 1) if part.isdecimal() else part for part in problem.column.split(".")]
    field = " ".join(parts).replace("max_spend_usd", "spending cap").replace("_usd", "").replace("_", " ")
    return f"{field[:1].upper()}{field[1:]}: {problem.cause}"


def read_list(text: str) -> list[str]:
    """Entries with commas or line breaks between them, and double quotes around one that holds a comma."""
    try:
        rows = list(csv.reader(text.splitlines(), skipinitialspace=True))
    except csv.Error:
        raise BadInput("An entry in the list is too long.") from None
    return [cell.strip() for row in rows for cell in row if cell.strip()]
