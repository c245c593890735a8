"""What people said of one output, with the passages that they marked shown in its text."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, cast

from core.answers import answer_of
from core.values import Value
from reports.schema import Report
from reviews.stats.rating_results import RatedQuestion

if TYPE_CHECKING:
    from reviews.questions.marks import Mark

RATINGS_SHOWN = 200


class Said(NamedTuple):
    asked: RatedQuestion
    reviewer: str | None
    value: Value

    @property
    def who(self) -> str:
        return self.reviewer or "An unnamed reviewer"

    @property
    def words(self) -> str:
        return self.asked.kind.in_words(self.value)


class Piece(NamedTuple):
    """A stretch of the text that the same marks cover."""

    text: str
    marked: bool
    ending: list[int]
    """The numbers of the marks that end with it."""


class RatedOutput(NamedTuple):
    pieces: list[Piece]
    """The whole text, or none if nothing in it is marked."""
    marks: list[tuple[str, "Mark"]]
    """With who made each. They are numbered from 1."""
    answers: list[tuple[str, list[Said]]]
    """By question."""
    rewrites: list[Said]
    n_left_out: int


def ratings_by_output(report: Report) -> dict[tuple[str, str], list[Said]]:
    """By case and candidate: those that count, and are about the text that the report shows."""
    found: dict[tuple[str, str], list[Said]] = {}
    for review in report.reviews:
        behind = report.cases_version - review.dataset_version
        if behind < 0 or (behind and review.stale and review.replaced is None):
            continue
        asked = {one.question: one for one in review.rated_questions}
        replaced = set(review.replaced or ()) if behind else ()
        for one in review.counted_ratings():
            if (output := (one.case, one.candidate)) not in replaced:
                found.setdefault(output, []).append(Said(asked[one.question], one.reviewer, one.value))
    return found


def rated_output(output: Value, said: list[Said]) -> RatedOutput | None:
    if not said:
        return None
    marks: list[tuple[str, Mark]] = []
    answers: dict[str, list[Said]] = {}
    rewrites = []
    for one in said[:RATINGS_SHOWN]:
        if one.asked.type == "marks" and one.value:
            marks += [(one.who, mark) for mark in cast("list[Mark]", one.value)]
        elif one.asked.type == "rewrite":
            rewrites.append(one)
        else:
            answers.setdefault(one.asked.title, []).append(one)
    marks.sort(key=lambda found: (found[1]["end"], found[1]["start"]))
    pieces = list(_pieces(output, (mark for _, mark in marks))) if marks else []
    return RatedOutput(pieces, marks, list(answers.items()), rewrites, max(0, len(said) - RATINGS_SHOWN))


def _pieces(output: Value, marks: Iterable["Mark"]) -> Iterator[Piece]:
    from reviews.questions.output_text import own_text

    text = own_text(answer_of(output))
    opening: dict[int, int] = {}
    ending: dict[int, list[int]] = {}
    for number, mark in enumerate(marks, 1):
        # White space around the output may have changed, and a file's places are its maker's word.
        start = mark["start"] if text.startswith(mark["text"], mark["start"]) else text.find(mark["text"])
        if mark["text"] and start >= 0:
            opening[start] = opening.get(start, 0) + 1
            ending.setdefault(start + len(mark["text"]), []).append(number)
    depth = 0
    for start, end in pairwise(sorted({0, len(text), *opening, *ending}) if opening else ()):
        depth += opening.get(start, 0) - len(ending.get(start, ()))
        yield Piece(text[start:end], depth > 0, ending.get(end, []))
