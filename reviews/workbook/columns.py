"""A workbook's columns in the active language: what each shows or asks, and what may be typed in it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import category, normalize

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from reviews.languages import all_languages, speaking
from reviews.questions import NOTHING, Question, controls
from reviews.questions.labels import Labels
from reviews.questions.pairwise import OPTIONS
from reviews.questions.scale import Scale
from reviews.reviewing.blind import Brief
from reviews.reviewing.wording import brief_in

# Stands in the cell of a question about an output that the reviewer has met in an earlier row.
NOT_ASKED = "—"
BETWEEN_LABELS = re.compile(r"[;；؛\n]")
_COMMAS = re.compile(r"[,，،、]")


class Asked(NamedTuple):
    """A column to fill in. Its name is that of the control on the reviewer's page."""

    name: str
    header: str
    hint: str = ""
    menu: Mapping[str, Sequence[str]] = {}
    """What the control would send, and the words for it: the menu's own first. Empty for free text."""
    takes_several: bool = False
    side: str = ""


def shown_headers() -> dict[str, str]:
    """The columns whose text a row's code vouches for. No question's control can have one of these names."""
    return {
        "input": _("Input"),
        "context": _("Context"),
        "reference": _("Reference"),
        "a": _("Answer A"),
        "sources of a": _("Sources of A"),
        "evidence of a": _("Evidence for A"),
        "b": _("Answer B"),
        "sources of b": _("Sources of B"),
        "evidence of b": _("Evidence for B"),
    }


def code_header() -> str:
    return _("Row code")


def asked_columns(brief: Brief) -> list[Asked]:
    if not brief.question:
        return list(_further(brief.more_questions, "a"))
    return [
        Asked("choice", _("Choice"), brief.question, _choices()),
        Asked("reason", _("Reason"), _("(optional)")),
        *_further(brief.more_questions, "ab"),
        Asked("flag_a", _("Serious problem in A"), _("(optional)"), _yes_or_no()),
        Asked("flag_b", _("Serious problem in B"), _("(optional)"), _yes_or_no()),
    ]


def fits_a_cell(question: Question) -> bool:
    return question.type in _KINDS


def _further(questions: Sequence[Question], sides: str) -> Iterator[Asked]:
    for question, name, side, _entered in controls(questions, sides, {}):
        if fits_a_cell(question):
            # Two questions may have the same words, so the number tells their columns apart.
            header = f"{questions.index(question) + len(sides)}. {question.text}"
            column = Asked(name, f"{side.upper()}: {header}" if side else header, side=side)
            yield _KINDS[question.type](column, question)


def _choices() -> dict[str, list[str]]:
    # Translators: what a reviewer might type for this choice, with commas between.
    typed = {
        "a": pgettext("typed", "A is better, A better"),
        "b": pgettext("typed", "B is better, B better"),
        "tie": pgettext("typed", "tie, same, even, draw, both good"),
        "both_bad": pgettext("typed", "neither, both are bad"),
        "skip": pgettext("typed", "skipped, pass"),
    }
    return {
        one.choice: [
            one.choice.upper() if one.is_side else _(one.button),
            *(_(one.button), _(one.label), one.choice),
            *_COMMAS.split(typed[one.choice]),
        ]
        for one in sorted(OPTIONS, key=lambda one: not one.is_side)
    }


def _yes_or_no() -> dict[str, list[str]]:
    return {"yes": [_("Yes"), "y", "x", "true", "1"], "no": [_("No"), "n", "false", "0"]}


def _scale(column: Asked, question: Question) -> Asked:
    assert isinstance(question, Scale)
    ends = (question.min, question.low), (question.max, question.high)
    hint = " – ".join(f"{point}: {words}" if words else str(point) for point, words in ends)
    return column._replace(hint=hint, menu={point: [point] for point in question.points})


def _labels(column: Asked, question: Question) -> Asked:
    assert isinstance(question, Labels)
    menu = {option: [words, option] for option, words in question.worded_options}
    hint = _("Choose one, or type several with semicolons between them.")
    return column._replace(
        hint=hint, menu=menu | {NOTHING: [_("None of these"), NOTHING]}, takes_several=True
    )


_KINDS: dict[str, Callable[[Asked, Question], Asked]] = {
    "pairwise": lambda column, question: column._replace(menu=_choices()),
    "yes_no": lambda column, question: column._replace(menu=_yes_or_no()),
    "scale": _scale,
    "labels": _labels,
    "rewrite": lambda column, question: column._replace(hint=_("Type the whole corrected text.")),
}


class Vocabulary:
    """A round's headers and menus in every language, to read a workbook by."""

    def __init__(self, round_id: str) -> None:
        self._names: dict[str, str] = {}
        self._exact: dict[str, dict[str, str]] = {}
        self._folded: dict[str, dict[str, set[str]]] = {}
        self.asked: dict[str, Asked] = {}
        for language in all_languages():
            with speaking(language):
                asked = asked_columns(brief_in(round_id, language))
                headers = (
                    shown_headers()
                    | {"code": code_header(), "number": "#", "note": _("Note")}
                    | {one.name: one.header for one in asked}
                )
            self._names = {_folded(header): name for name, header in headers.items()} | self._names
            for column in asked:
                self.asked.setdefault(column.name, column)
                for sent, spellings in column.menu.items():
                    self._exact.setdefault(column.name, {}).setdefault(spellings[0], sent)
                    for words in spellings:
                        self._folded.setdefault(column.name, {}).setdefault(_folded(words), set()).add(sent)

    def column_under(self, header: str) -> str | None:
        return self._names.get(_folded(header))

    def entered(self, column: Asked, cell: str) -> list[str]:
        """A cell as the page's control would send it. Refuses with a `ValueError`."""
        if not column.menu:
            return [cell]
        if (whole := self._meaning(column, cell)) is not None:
            return [whole]
        meant = set()
        for part in BETWEEN_LABELS.split(cell) if column.takes_several else ():
            parts = [part] if self._meaning(column, part) else _COMMAS.split(part)
            meant |= {self._meaning(column, one) for one in parts if one.strip()}
        if not meant or None in meant or NOTHING in meant:
            raise ValueError(f"is not one of {', '.join(words[0] for words in column.menu.values())}")
        return [sent for sent in column.menu if sent in meant]

    def _meaning(self, column: Asked, words: str) -> str | None:
        """Words that could mean two things mean nothing."""
        meant = self._folded[column.name].get(_folded(words), set())
        only = next(iter(meant)) if len(meant) == 1 else None
        return self._exact[column.name].get(words.strip(), only)


@lru_cache(maxsize=1024)
def _folded(words: str) -> str:
    """Without case, accents, spaces, or the stops and quotes around it. Any script's digits are digits."""
    kept = (one for one in normalize("NFKD", words[:1000].casefold()) if category(one) not in ("Mn", "Cf"))
    plain = "".join(str(int(one)) if one.isdecimal() else one for one in kept).replace("_", " ")
    return "".join(plain.split()).rstrip(".!。").strip("\"'“”„«»「」")
