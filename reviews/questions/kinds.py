"""Finding each kind of question by its file, and reading a plan's questions as their kinds."""

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module

from core.values import Value
from reviews import questions
from reviews.questions import KINDS, Question
from reviews.questions.pairwise import CONTROLS, Pairwise


def read_questions(written: Iterable[str | dict[str, Value]]) -> tuple[Question, ...]:
    """The questions after the main one, as a plan writes them. A text is a pairwise question."""
    names = iter(CONTROLS)
    return tuple(
        Pairwise(name=next(names), text=one) if isinstance(one, str) else _kind(one).model_validate(one)
        for one in written
    )


def _kind(written: dict[str, Value]) -> type[Question]:
    kinds = output_kinds()
    if str(written.get("type")) not in kinds:
        raise ValueError(f"must be a text, or an object whose `type` is one of {', '.join(kinds)}")
    return kinds[str(written["type"])]


def output_kinds() -> dict[str, type[Question]]:
    _find_kinds()
    return {name: kind for name, kind in sorted(KINDS.items()) if kind.about_output}


@cache
def _find_kinds() -> None:
    for module in pkgutil.iter_modules(questions.__path__):
        import_module(f"{questions.__name__}.{module.name}")
