"""People's votes, or a model's verdicts, from a table."""

from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter
from typing import Any

from core import limits
from core.values import Choice
from evaluations.readers import cells
from evaluations.readers.candidates import look_alike_note
from evaluations.readers.columns import RATINGS, ROUND_COLUMN, VOTES, Layout, find_layout, fold
from evaluations.readers.paths import with_paths
from evaluations.readers.problems import Fault, quote
from evaluations.readers.ratings import REQUIRED as REQUIRED_OF_RATINGS
from evaluations.readers.ratings import collect_ratings
from evaluations.readers.rows import Batch, ReadOptions, VoteRow
from evaluations.readers.table import ABSENT, Row, Table

_REQUIRED = ("case", "a", "b", "choice")
_CHOICES: dict[str, Choice] = {
    "a": "a",
    "b": "b",
    "tie": "tie",
    "equally_good": "tie",
    "both_bad": "both_bad",
    "bothbad": "both_bad",
    "skip": "skip",
    "skipped": "skip",
}


def collect_votes(table: Table, options: ReadOptions) -> Batch:
    """Or ratings, from a table that has a value and no choice."""
    with table.problems.at():
        named = set(map(fold, (*table.headers, *options.columns)))
        is_rated = "choice" not in named and not named.isdisjoint(("value", "candidate"))
        words, required = (RATINGS, REQUIRED_OF_RATINGS) if is_rated else (VOTES, _REQUIRED)
        words.spellings(options.columns)  # Refuses a name that such a file cannot have.
        table, renamed, _ = with_paths(table, words, options.columns)
        layout = find_layout(table.headers, words, renamed)
        if missing := [name for name in required if name not in layout.known]:
            raise layout.missing(" or ".join(map(repr, missing)), missing[0])
    table.refuse_unsaved(layout.known.values())
    table, rounds = _noting_rounds(table)
    batch = collect_ratings(table, layout, options) if is_rated else _votes(table, layout)
    return replace(batch, exported_from=rounds)


def _noting_rounds(table: Table) -> tuple[Table, dict[str, tuple[str, int, str]]]:
    """The rounds that an export's rows name, which are known once the table is read."""
    rounds: dict[str, tuple[str, int, str]] = {}

    def rows(at: int) -> Iterator[Row]:
        for number, row in table.rows:
            if isinstance(row[at], str) and row[at] not in rounds:
                rounds[row[at]] = table.problems.file, number, table.headers[at]
            yield number, row

    names = list(map(fold, table.headers))
    return replace(table, rows=rows(names.index(ROUND_COLUMN))) if ROUND_COLUMN in names else table, rounds


def _votes(table: Table, layout: Layout) -> Batch:
    problems = table.problems
    reader = _VoteReader(layout)
    votes = []
    for number, row in table.rows:
        try:
            votes.append(reader.read(number, row))
        except Fault as fault:
            problems.add(number, fault)
    # A verdict whose judge was left blank must not come to count as a person's vote.
    if "judge" in layout.known and any(vote.judge for vote in votes):
        cause = "is empty, though other rows name a judge. Keep people's votes in a file of their own"
        for vote in votes:
            if vote.judge is None:
                problems.add(vote.row, Fault(cause, layout.header("judge")))
    for vote in votes if len(reader.questions) > 1 else ():
        if vote.question is None:
            problems.add(vote.row, Fault("is empty, though there are several", layout.header("question")))
    problems.raise_any()
    if not votes:
        raise problems.fatal(None, Fault("has a header but no rows"))
    notes = table.notes + layout.ignored_note() + look_alike_note(reader.candidates)
    return Batch(problems.file, votes=votes, notes=notes)


def _choice(cell: object, column: str) -> Choice | None:
    return _CHOICES.get(fold(cell)) if isinstance(cell, str) else None


class _VoteReader:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.candidates: dict[str, None] = {}
        self.questions: dict[str, None] = {}
        self._question = cells.remembered(self._new_question, layout.header("question"))
        self._cells = itemgetter(*(layout.position(name) for name in VOTES.names))
        self._case = cells.remembered(cells.case_id, layout.header("case"))
        self._a = cells.remembered(self._candidate, layout.header("a"))
        self._b = cells.remembered(self._candidate, layout.header("b"))
        self._choice = cells.remembered(_choice, layout.header("choice"))
        self._reviewer = cells.remembered(cells.name, layout.header("reviewer"))
        self._judge = cells.remembered(cells.name, layout.header("judge"))

    def read(self, number: int, row: list[Any]) -> VoteRow:
        case_cell, a_cell, b_cell, choice_cell, reviewer, reason, judge, question = self._cells(row)
        case, a, b = self._case(case_cell), self._a(a_cell), self._b(b_cell)
        if case is None or a is None or b is None:
            raise Fault("is empty", self._layout.header(_REQUIRED[(case, a, b).index(None)]))
        if a == b:
            raise Fault(f"sets the candidate {quote(a)} against itself", self._layout.header("b"))
        choice = self._choice(choice_cell) or self._named_choice(choice_cell, a, b)
        if reason is ABSENT:
            reason = None
        else:
            reason = cells.label(reason, self._layout.header("reason"), limits.REASON_CHARACTERS)
        who, asked = self._reviewer(reviewer), self._question(question)
        return VoteRow(case, a, b, choice, who, reason, self._judge(judge), number, asked)

    def _new_question(self, cell: object, column: str) -> str | None:
        if (text := cells.question(cell, column)) is not None:
            self.questions[text] = None
            cells.check_question_count(len(self.questions), limits.QUESTIONS, column)
        return text

    def _candidate(self, cell: object, column: str) -> str | None:
        name = cells.name(cell, column)
        if name is not None:
            self.candidates[name] = None
            cells.check_candidate_count(len(self.candidates))
        return name

    def _named_choice(self, cell: object, a: str, b: str) -> Choice:
        """People also write the winner's name."""
        text = cells.composed(cell) if isinstance(cell, str) else None
        if text in (a, b):
            return "a" if text == a else "b"
        found = "is empty" if cells.is_blank(cell) else f"{quote(cell)} is not a choice"
        raise Fault(f"{found}. Write a, b, tie, both_bad or skip", self._layout.header("choice"))
