"""What people said of one output, with the passages that they marked shown in its text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from html import escape, unescape
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, cast

from core.answers import answer_of
from core.figures import UNNAMED_REVIEWER
from core.values import Value
from reports.schema import Report
from reviews.stats.rating_results import RatedQuestion

if TYPE_CHECKING:
    from reviews.questions.marks import Mark

RATINGS_SHOWN = 200

_RUN = re.compile(r'<span data-at="(\d+)"(?:>([^<]*)| data-end="(\d+)">(.*?</math></span>))</span>', re.S)


class Said(NamedTuple):
    asked: RatedQuestion
    reviewer: str | None
    value: Value

    @property
    def who(self) -> str:
        return self.reviewer or UNNAMED_REVIEWER

    @property
    def words(self) -> str:
        return self.asked.kind.in_words(self.value)


class MarkedText:
    """An answer with its marked passages, as HTML. A passage ends with the number of its mark."""

    def __init__(self, answer: Value, text: str, places: dict[int, tuple[int, int]]) -> None:
        self._answer, self._text = answer, text
        self._starts = sorted(start for start, _ in places.values())
        self._numbers = sorted(places, key=lambda number: places[number][1])
        self._ends = [places[number][1] for number in self._numbers]
        self._edges = sorted({*self._starts, *self._ends})

    def as_typed(self) -> str:
        return self._words(self._text, 0, 0, len(self._text))

    def formatted(self) -> str:
        from reviews.questions.markable import render_markable
        from reviews.questions.output_text import trimmed

        html = render_markable(self._answer if isinstance(self._answer, str) else trimmed(self._answer))
        # A mark may end in what formatting drops. Its number then goes after the words before that.
        reaches = pairwise([0, *[int(run[1]) for run in _RUN.finditer(html)][1:], len(self._text)])

        def drawn(run: re.Match[str]) -> str:
            start, (after, until) = int(run[1]), next(reaches)
            if run[3]:
                return self._piece(run[4], start, int(run[3]), after, until)
            return self._words(unescape(run[2]), start, after, until)

        return _RUN.sub(drawn, html)

    def _words(self, words: str, at: int, after: int, until: int) -> str:
        cuts = self._edges[bisect_right(self._edges, at) : bisect_left(self._edges, at + len(words))]
        pieces = zip(pairwise([at, *cuts, at + len(words)]), pairwise([after, *cuts, until]), strict=True)
        return "".join(
            self._piece(escape(words[start - at : end - at]), start, end, *reach)
            for (start, end), reach in pieces
        )

    def _piece(self, html: str, start: int, end: int, after: int, until: int) -> str:
        if bisect_left(self._starts, end) > bisect_right(self._ends, start):
            html = f"<mark>{html}</mark>"
        ending = self._numbers[bisect_right(self._ends, after) : bisect_right(self._ends, until)]
        return f"{html}<sup>{','.join(map(str, ending))}</sup>" if ending else html


class RatedOutput(NamedTuple):
    text: MarkedText | None
    """`None` if nothing in it is marked."""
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
    text = _marked(answer_of(output), (mark for _, mark in marks)) if marks else None
    return RatedOutput(text, marks, list(answers.items()), rewrites, max(0, len(said) - RATINGS_SHOWN))


def _marked(answer: Value, marks: Iterable["Mark"]) -> MarkedText | None:
    from reviews.questions.output_text import own_text

    text, places = own_text(answer), {}
    for number, mark in enumerate(marks, 1):
        # White space around the output may have changed, and a file's places are its maker's word.
        start = mark["start"] if text.startswith(mark["text"], mark["start"]) else text.find(mark["text"])
        if mark["text"] and start >= 0:
            places[number] = start, start + len(mark["text"])
    return MarkedText(answer, text, places) if places else None
