"""Taking filled workbooks back. Each row is cast as the reviewer's page would cast it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, cast

from core.db import write
from core.errors import BadInput, Conflict, Problem
from core.figures import count
from core.schema import typed_reason
from core.values import Choice
from evaluations.readers.problems import quote
from evaluations.readers.rows import Source
from evaluations.readers.workbook import every_sheet
from reviews.models import Round
from reviews.reviewing import voting
from reviews.reviewing.access import link_token, load_access
from reviews.reviewing.blind import Answer, BlindPair
from reviews.rounds import log_round_event
from reviews.workbook.codes import digest_of, read_code
from reviews.workbook.columns import NOT_ASKED, Vocabulary, shown_headers
from teams.audit import Actor

_NEEDED = {"code": "Row code", "input": "Input", "a": "Answer A"}
_TOO_LATE = {"revoked": "its reviewer's link is revoked", "expired": "the round's deadline has passed"}


@dataclass
class Collected:
    n_counted: int = 0
    n_changed: int = 0
    n_known: int = 0
    """Rows whose answer was already stored."""
    n_empty: int = 0
    remarks: list[Problem] = field(default_factory=list)
    """Rows that were left, and have nothing wrong with them."""
    refused: list[Problem] = field(default_factory=list)

    @property
    def sentence(self) -> str:
        rest = {
            "changed": self.n_changed,
            "already in": self.n_known,
            "left blank": self.n_empty,
            "passed over": len(self.remarks),
            "refused": len(self.refused),
        }
        said = ", ".join(f"{number:,} {words}" for words, number in rest.items() if number)
        return f"Took {count(self.n_counted, 'new answer')}{said and f'; {said}'}."


class _Row(NamedTuple):
    file: str
    number: int
    cells: dict[str, str]
    headers: dict[str, str]
    has_strays: bool
    """Something is written under a header that is not ours."""
    has_formula: bool
    """One with no saved value, which reads as an empty cell."""

    def problem(self, cause: str, column: str | None = None) -> Problem:
        return Problem(cause, self.file, self.number, self.headers.get(column or ""))


def collect_workbooks(*, round: Round, sources: Sequence[Source], overrule: bool, actor: Actor) -> Collected:
    """A file that cannot be read stops everything. A row that is refused stops only itself.

    A pair's first answer stands, unless `overrule` lets a row change it.
    """
    if round.source != "links":
        raise Conflict("This round was imported from a file, so it has no workbooks.")
    vocabulary, collected = Vocabulary(round.id), Collected()
    rows = [row for source in sources for row in _read(source, vocabulary)]
    link_ids = set(round.links.values_list("id", flat=True))
    by_pair: defaultdict[tuple[str, int], list[tuple[_Row, Answer]]] = defaultdict(list)
    for row in rows:
        try:
            place, answer = _place_of(row, link_ids), _answer_in(row, vocabulary)
        except BadInput as error:
            collected.refused += error.problems
            continue
        if answer.choice:
            by_pair[place].append((row, answer))
        elif answer.reason or answer.flag_a or answer.flag_b or answer.further:
            collected.remarks.append(row.problem("has no choice yet, so nothing of it was taken"))
        else:
            collected.n_empty += 1
    for (link_id, position), [(row, answer), *copies] in sorted(by_pair.items()):
        if any(other != answer for _, other in copies):
            cause = "another row gives a different answer to the same pair"
            collected.refused += [one.problem(cause) for one in (row, *(copy for copy, _ in copies))]
            continue
        try:
            _cast(link_id, position, row, answer, overrule, collected)
        except BadInput as error:
            collected.refused += [row.problem(one.cause, one.column) for one in error.problems]
    for problems in (collected.refused, collected.remarks):
        problems.sort(key=lambda one: (one.file, one.row))
    if n_answers := collected.n_counted + collected.n_changed:
        with write():
            log_round_event(round, actor, "workbook.collected", n_answers=n_answers)
    round.refresh_from_db()
    return collected


def _read(source: Source, vocabulary: Vocabulary) -> Iterator[_Row]:
    n_tables = 0
    for sheet, rows, with_formulas in every_sheet(source):
        names: list[str | None] = []
        for number, cells in rows:
            if not names:
                names, header_row = _columns_under(cells, vocabulary, source.name, number), cells
                n_tables += bool(names)
                continue
            filled = {name: cell for name, cell in zip(names, cells, strict=True) if name and cell.strip()}
            if filled.keys() - {"number", "note"} and cells != header_row:
                headers = {name: cell for name, cell in zip(names, header_row, strict=True) if name}
                file = source.name if n_tables == 1 else f"{source.name}, sheet {quote(sheet)}"
                strays = (cell.strip() for name, cell in zip(names, cells, strict=True) if not name)
                yield _Row(file, number, filled, headers, any(strays), number in with_formulas)
    if not n_tables:
        raise BadInput(Problem("is not a reviewer's workbook: no sheet has its headers", source.name))


def _columns_under(cells: Sequence[str], vocabulary: Vocabulary, file: str, row: int) -> list[str | None]:
    """Empty unless this is the header row."""
    names = [vocabulary.column_under(cell) for cell in cells]
    missing = [header for name, header in _NEEDED.items() if name not in names]
    if len(missing) > len(_NEEDED) // 2:
        return []
    if missing:
        raise BadInput(Problem(f"has lost the column {missing[0]!r}", file, row))
    if twice := [cell for cell, name in zip(cells, names, strict=True) if name and names.count(name) > 1]:
        raise BadInput(Problem(f"has the column {quote(twice[0])} twice", file, row))
    return names


def _place_of(row: _Row, link_ids: set[str]) -> tuple[str, int]:
    code = read_code(row.cells.get("code", ""))
    if code is None:
        raise BadInput(row.problem("is missing, was changed, or was made by another server", "code"))
    if code.link_id not in link_ids:
        raise BadInput(row.problem("belongs to another round"))
    if code.digest != digest_of({name: row.cells.get(name, "") for name in shown_headers()}):
        cause = "its text was changed or moved, so it is not the pair that was dealt"
        raise BadInput(row.problem(cause))
    return code.link_id, code.position


def _answer_in(row: _Row, vocabulary: Vocabulary) -> Answer:
    if row.has_formula:
        raise BadInput(row.problem("has a formula with no saved value. Type the answer itself"))
    lost = [column.header for name, column in vocabulary.asked.items() if name not in row.headers]
    if lost and (row.has_strays or "choice" in vocabulary.asked.keys() - row.headers.keys()):
        raise BadInput(row.problem(f"the header {quote(lost[0])} is missing or was changed"))
    entries = {}
    for name, column in vocabulary.asked.items():
        if (cell := row.cells.get(name, "").replace("\r\n", "\n")).strip() not in ("", NOT_ASKED):
            try:
                entries[name] = vocabulary.entered(column, cell)
            except ValueError as error:
                raise BadInput(row.problem(f"{quote(cell)} {error}", name)) from None
    [choice], [reason] = entries.pop("choice", [""]), entries.pop("reason", [""])
    flags = entries.pop("flag_a", None) == ["yes"], entries.pop("flag_b", None) == ["yes"]
    if entries and "choice" not in vocabulary.asked:
        choice = voting.RATED
    return Answer(cast(Choice, choice), reason.strip(), *flags, further=entries)


def _cast(link_id: str, position: int, row: _Row, answer: Answer, overrule: bool, so_far: Collected) -> None:
    pair = voting.dealt_pair(link_id, position)
    if pair is None:
        raise BadInput("was dealt after the backup that this server was restored from")
    if pair.answer:
        # What has no column, such as marks made on the page, stays as it is.
        kept = {name: one for name, one in pair.answer.further.items() if name not in row.headers}
        answer = replace(answer, reason=typed_reason(answer.reason), further=kept | dict(answer.further))
        if voting.is_standing_answer(link_id, pair, answer):
            so_far.n_known += 1
            return
        if not overrule:
            so_far.remarks.append(row.problem(_answered_otherwise(pair)))
            return
    token = link_token(link_id)
    outcome = voting.cast_vote(token=token, address="team", ticket=pair.ticket, answer=answer, timed=False)
    if outcome == "refused":
        raise BadInput(_TOO_LATE.get(load_access(link_id).standing(), "the round is closed"))
    so_far.n_counted += outcome == "counted"
    so_far.n_changed += outcome == "changed"
    so_far.n_known += outcome == "repeated"


def _answered_otherwise(pair: BlindPair) -> str:
    return f"pair {pair.position} already has another answer, which stands"
