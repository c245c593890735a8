"""People's answers about single outputs, from a table."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any, NamedTuple

from core import limits
from core.spelt_values import as_list
from core.values import Value
from evaluations.readers import cells
from evaluations.readers.candidates import look_alike_note
from evaluations.readers.columns import RATINGS, Layout, fold
from evaluations.readers.grid import SAMPLE_ROWS
from evaluations.readers.numbers import Numbers, is_missing, is_number
from evaluations.readers.problems import Fault, quote
from evaluations.readers.rows import Batch, QuestionRow, RatingRow, ReadOptions, read_scale
from evaluations.readers.table import ABSENT, Table

REQUIRED = ("case", "candidate", "question", "value")
DEFAULT_SCALE = (1.0, 5.0)
_TRUTHS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}
_BY_A_MODEL = (
    "names a model, and only people give ratings. Hand a model's scores in with the outputs, "
    "as a column `imported_scores.NAME`"
)


class _Said(NamedTuple):
    """The cells in which an export describes a question."""

    text: Any
    type: Any
    scale: Any
    options: Any


def collect_ratings(table: Table, layout: Layout, options: ReadOptions) -> Batch:
    """A question's type is the one that most of its values have, so the values are read last."""
    problems = table.problems
    by_question, described, candidates = _rows(table, layout)
    problems.raise_any()
    batch = Batch(problems.file, notes=table.notes + layout.ignored_note() + look_alike_note(candidates))
    for name, rows in by_question.items():
        with problems.at():
            question = _question(name, described[name], rows, options.scale, layout)
        ratings, labels = [], dict.fromkeys(question.options)
        numbers = Numbers(
            (row.value for row in rows[:SAMPLE_ROWS] if isinstance(row.value, str)), table.separator
        )
        read = cells.remembered(_reader(question, labels, numbers), layout.header("value"))
        for row in rows:
            try:
                if (value := read(row.value)) is not None:
                    ratings.append(RatingRow(row.case, row.candidate, name, value, row.reviewer, row.row))
            except Fault as fault:
                problems.add(row.row, fault)
        if ratings:
            batch.ratings += ratings
            batch.questions.append(question._replace(options=tuple(labels)))
            batch.notes.append(f"Read {quote(name)} as {_how_read(batch.questions[-1])}.")
    problems.raise_any()
    if not batch.ratings:
        cause = "has no value in any row" if by_question else "has a header but no rows"
        raise problems.fatal(None, Fault(cause))
    if n_blank := sum(map(len, by_question.values())) - len(batch.ratings):
        batch.notes.append(f"Rows without a value are no answer, and were left out: {n_blank:,}.")
    return batch


def _rows(
    table: Table, layout: Layout
) -> tuple[dict[str, list[RatingRow]], dict[str, _Said], dict[str, None]]:
    """By question, with their values unread; what each question's first row says of it; the candidates."""
    by_question: defaultdict[str, list[RatingRow]] = defaultdict(list)
    described: dict[str, _Said] = {}
    candidates: dict[str, None] = {}
    take = itemgetter(*map(layout.position, RATINGS.names))
    read_case = cells.remembered(cells.case_id, layout.header("case"))
    read_question = cells.remembered(cells.question, layout.header("question"))
    read_candidate, read_reviewer = (
        cells.remembered(cells.name, layout.header(name)) for name in ("candidate", "reviewer")
    )
    for number, row in table.rows:
        try:
            case, candidate, question, value, reviewer, judge, *said = take(row)
            named = case, candidate, question = (
                read_case(case),
                read_candidate(candidate),
                read_question(question),
            )
            if case is None or candidate is None or question is None:
                raise Fault("is empty", layout.header(REQUIRED[named.index(None)]))
            if not cells.is_blank(judge):
                raise Fault(_BY_A_MODEL, layout.header("judge"))
            if candidate not in candidates:
                candidates[candidate] = None
                cells.check_candidate_count(len(candidates))
            if question not in described:
                described[question] = _Said(*said)
                cells.check_question_count(
                    len(described), limits.IMPORTED_QUESTIONS, layout.header("question")
                )
            elif any(
                now not in (first, ABSENT, None, "")
                for now, first in zip(said[1:3], described[question][1:3], strict=True)
            ):
                raise Fault(f"gives {quote(question)} another type or scale than its first row does")
            by_question[question].append(
                RatingRow(case, candidate, question, value, read_reviewer(reviewer), number)
            )
        except Fault as fault:
            table.problems.add(number, fault)
    return by_question, described, candidates


def _question(
    name: str, said: _Said, rows: Sequence[RatingRow], scale: tuple[float, float] | None, layout: Layout
) -> QuestionRow:
    kind = cells.name(said.type, layout.header("question_type"))
    if kind is None:
        shape = cells.remembered(_shape, "")
        shapes = Counter(filter(None, (shape(row.value) for row in rows)))
        kind = "marks" if "marks" in shapes else max(shapes, key=shapes.__getitem__, default="scale")
    if (kind := fold(kind)) not in _READERS:
        raise Fault(f"must be one of {', '.join(_READERS)}", layout.header("question_type"))
    if kind != "scale":
        scale = (0, 1)
    elif written := cells.name(said.scale, layout.header("question_scale")):
        scale = read_scale(written)
        if scale is None:
            raise Fault("must be the lowest and highest value, as in 1-4", layout.header("question_scale"))
    text = cells.label(said.text, layout.header("question_text"), limits.QUESTION_CHARACTERS)
    options = _labels(said.options, layout.header("question_options")) if kind in ("labels", "marks") else []
    return QuestionRow(name, kind, text, scale or DEFAULT_SCALE, tuple(options))


def _shape(cell: Any, _column: str) -> str | None:
    if is_missing(cell):
        return None
    if isinstance(cell, bool) or (isinstance(cell, str) and fold(cell) in _TRUTHS):
        return "yes_no"
    if is_number(cell):
        return "scale"
    listed = as_list(cell)
    return "marks" if listed and isinstance(listed[0], dict) else "labels"


def _how_read(question: QuestionRow) -> str:
    low, high = question.scale
    words = {"yes_no": "yes or no", "scale": f"a scale from {low:g} to {high:g}", "rewrite": "rewrites"}
    return words.get(question.type, question.type)


def _reader(question: QuestionRow, labels: dict[str, None], numbers: Numbers) -> Callable[[Any, str], Value]:
    """It adds each label that it meets to `labels`. A blank is no answer, but among labels it is "none"."""

    def read(cell: Any, column: str) -> Value:
        if cells.is_blank(cell):
            return [] if question.type == "labels" else None
        if question.type in ("scale", "yes_no") and is_number(cell):
            cell = numbers.signed(cell, column)
        value = _READERS[question.type](cell, column, question)
        for one in value if isinstance(value, list) else ():
            if label := one["label"] if isinstance(one, dict) else one:
                labels[label] = None
        if len(labels) > limits.LABELS:
            raise Fault(
                f"gives {quote(question.name)} more than the limit of {limits.LABELS} different labels. "
                "If these are corrected outputs, write `rewrite` in a column `question_type`",
                column,
            )
        return value  # type: ignore[no-any-return]

    return read


def _yes_no(cell: Any, column: str, question: QuestionRow) -> bool:
    truth = cell if isinstance(cell, bool) else _TRUTHS.get(fold(cell)) if isinstance(cell, str) else None
    if truth is None and cell in (0, 1):
        return bool(cell)
    if truth is None:
        raise Fault(f"{quote(cell)} is not yes or no, as answers to {quote(question.name)} are", column)
    return truth


def _scale(cell: Any, column: str, question: QuestionRow) -> float:
    if not is_number(cell):
        raise Fault(f"{quote(cell)} is not a number, as answers to {quote(question.name)} are", column)
    number, (low, high) = float(cell), question.scale
    if not low <= number <= high:
        cause = f"{number:g} is not from {low:g} to {high:g}. Give the scale, as in --scale 0-10"
        raise Fault(cause, column)
    return int(number) if number.is_integer() else number


def _labels(cell: Any, column: str, _question: QuestionRow | None = None) -> list[str]:
    found = (cells.name(one, column) for one in cells.tags(cell, column) or ())
    return list(dict.fromkeys(filter(None, found)))


def _marks(cell: Any, column: str, _question: QuestionRow) -> list[dict[str, Value]]:
    listed = as_list(cell)
    if listed is None or len(listed) > limits.MARKS:
        raise Fault(f"must be a list of at most {limits.MARKS} marks", column)
    return [_mark(one, column) for one in listed]


def _mark(one: object, column: str) -> dict[str, Value]:
    mark = one if isinstance(one, dict) else {}
    start, end, text = map(mark.get, ("start", "end", "text"))
    if not (type(start) is int and type(end) is int and isinstance(text, str)) or not (
        0 <= start < end == start + len(text) <= limits.CELL_CHARACTERS
    ):
        raise Fault("needs in each mark its `text`, and the `start` and `end` of that in the output", column)
    return {
        "start": start,
        "end": end,
        "text": cells.checked_text(text, column),
        "label": cells.name(mark.get("label"), column),
        "note": cells.label(mark.get("note"), column, limits.NOTE_CHARACTERS),
    }


def _rewrite(cell: Any, column: str, _question: QuestionRow) -> dict[str, Value]:
    """An export writes `{"text": ...}`, which a spreadsheet leaves alone whatever the text starts with."""
    with suppress(ValueError, RecursionError):
        if isinstance(cell, str) and cell.startswith('{"text":'):
            cell = json.loads(cell)
    text = cell.get("text") if isinstance(cell, dict) else cell
    if not isinstance(text, str):
        raise Fault("must be text", column)
    return {"text": cells.checked_text(text, column)}


_READERS: dict[str, Callable[[Any, str, QuestionRow], Any]] = {
    "yes_no": _yes_no,
    "scale": _scale,
    "labels": _labels,
    "marks": _marks,
    "rewrite": _rewrite,
}
