"""The XLSX file. Its text comes from blind types only, and is never a formula."""

import io
from collections.abc import Sequence
from typing import Any

from django.http import HttpResponse
from django.utils.text import slugify
from django.utils.translation import get_language_bidi, ngettext
from django.utils.translation import gettext as _

from core.cells import XLSX_TYPE, is_too_long, write_text
from core.errors import Conflict
from core.site import download_headers
from core.templatetags.dates import day
from evaluations.names.masking import MASK
from reviews.languages import language_for, speaking
from reviews.reviewing.blind import Brief
from reviews.reviewing.wording import brief_in
from reviews.workbook.codes import make_code, without_escapes
from reviews.workbook.columns import NOT_ASKED, Asked, asked_columns, code_header, fits_a_cell, shown_headers
from reviews.workbook.making import Contents, Row
from reviews.workbook.text_size import LINE_POINTS, MOST_LINES, WIDTH, fits_a_row, in_rows, n_lines

# Excel's own limit, in which an emoji counts twice.
_HINT_CHARACTERS = 255
_MENUS = "Menus"


def workbook_response(contents: Contents) -> HttpResponse:
    if not contents.rows:
        raise Conflict("This reviewer has no pairs in hand to put in a workbook.")
    # Not the study's name, which may name a candidate.
    headers = download_headers(f"{slugify(contents.link.name, allow_unicode=True)}-review.xlsx")
    return HttpResponse(workbook_bytes(contents), XLSX_TYPE, headers=headers)


def workbook_bytes(contents: Contents) -> bytes:
    import xlsxwriter

    language, file = language_for(contents.link.language), io.BytesIO()
    with speaking(language), xlsxwriter.Workbook(file, {"in_memory": True, "use_zip64": True}) as book:
        _Writer(book, contents, brief_in(contents.link.round_id, language)).write()
    return file.getvalue()


class _Writer:
    def __init__(self, book: Any, contents: Contents, brief: Brief) -> None:
        self._book, self._link, self._rows, self._brief = book, contents.link, contents.rows, brief
        used = {"input", "a"} | {name for row in self._rows for name, text in row.texts.items() if text}
        if brief.question:
            # Both sides have the same columns, whatever each has to show.
            used |= {"b"} | {
                name[:-1] + side for name in used if name.endswith((" a", " b")) for side in "ab"
            }
        self._shown = {name: header for name, header in shown_headers().items() if name in used}
        self._asked = asked_columns(brief)
        plain = {"font_size": 10, "text_wrap": True, "valign": "top"}
        ruled = plain | {"border": 1, "border_color": "#D0D4DA"}
        self._plain = book.add_format(plain)
        self._title = book.add_format(plain | {"font_size": 16, "bold": True})
        self._text = book.add_format(ruled)
        self._header = book.add_format(ruled | {"bold": True, "bg_color": "#E8EBF0"})
        self._muted = book.add_format(ruled | {"font_color": "#666666"})
        # As text, so that what is typed there is not made into a date or a formula.
        self._blank = book.add_format(ruled | {"bg_color": "#FFF9DB", "num_format": "@"})

    def write(self) -> None:
        self._write_instructions(self._sheet(_("Instructions")))
        self._write_pairs(self._sheet(_("Pairs") if self._brief.question else _("Answers")))

    def _sheet(self, name: str) -> Any:
        sheet = self._book.add_worksheet(name)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        if get_language_bidi():
            sheet.right_to_left()
        return sheet

    def _write_instructions(self, sheet: Any) -> None:
        brief, n_pairs = self._brief, len(self._rows)
        deadline = {"day": day(brief.deadline), "time": f"{brief.deadline:%H:%M}"}
        on_pairs = (
            _("Compare two answers, A and B. You are not told where either came from."),
            _("A row counts once it has a choice."),
        )
        lines = [
            *in_rows(without_escapes(brief.instructions)),
            ngettext(
                "This workbook is for %(name)s alone. It has %(count)s row to fill in.",
                "This workbook is for %(name)s alone. It has %(count)s rows to fill in.",
                n_pairs,
            )
            % {"name": self._link.name, "count": n_pairs},
            *(on_pairs if brief.question else ()),
            _("Fill in the yellow cells of the next sheet, from their menus or by typing."),
            _("You may sort the rows, but change nothing else in them."),
            *(
                f"{one.header.removeprefix('A: ')}\n{one.hint}"
                for one in self._asked
                if one.side == "a" and one.hint
            ),
            *(
                _("A workbook cannot ask this question: %(question)s") % {"question": one.text}
                for one in brief.more_questions
                if not fits_a_cell(one)
            ),
            _("Save the workbook as XLSX, and send it back to whoever sent it."),
            _("Voting ends on %(day)s at %(time)s UTC.") % deadline,
        ]
        if any(MASK in text for row in self._rows for text in row.texts.values()):
            lines.append(
                _(
                    "%(mask)s covers a word that could show where an answer came from. "
                    "Do not count it against the answer."
                )
                % {"mask": MASK}
            )
        sheet.set_column(0, 0, WIDTH + 24)
        title = brief.question or _("Read the answer, then rate it")
        write_text(sheet, 0, 0, title, self._title)
        sheet.set_row(0, min(n_lines(title, 2) * 22 + 12, MOST_LINES * LINE_POINTS))
        for number, line in enumerate(lines, 1):
            write_text(sheet, number, 0, line, self._plain)
            sheet.set_row(number, min(n_lines(line) + 1, MOST_LINES) * LINE_POINTS)

    def _write_pairs(self, sheet: Any) -> None:
        remarks = [self._remark(row) for row in self._rows]
        # The answers are always as wide as each other. The rest take half that, if they then still fit.
        shrunk = {
            name: 1
            if name in ("a", "b") or not all(fits_a_row(row.texts.get(name, ""), 2) for row in self._rows)
            else 2
            for name in self._shown
        }
        columns = [("#", 6), *[(_("Note"), WIDTH // 4)] * any(remarks)]
        columns += [(header, WIDTH // shrunk[name]) for name, header in self._shown.items()]
        first_asked = len(columns)
        columns += [(one.header, 18 if one.menu else 36) for one in self._asked]
        self._write_header(sheet, [*columns, (code_header(), 34)])
        sheet.autofilter(0, 0, len(self._rows), len(columns))
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        for number, (row, remark) in enumerate(zip(self._rows, remarks, strict=True), 1):
            texts = {name: self._in_cell(row.texts.get(name, "")) for name in self._shown}
            cells = [(remark, self._muted)] * (first_asked - len(texts) - 1)
            cells += [(text, self._text) for text in texts.values()]
            cells += [
                ("", self._blank) if one.side in row.sides_to_rate else (NOT_ASKED, self._muted)
                for one in self._asked
            ]
            cells += [(make_code(self._link.id, row.position, texts), self._muted)]
            sheet.write_number(number, 0, row.position, self._text)
            for column, (text, style) in enumerate(cells, 1):
                write_text(sheet, number, column, text, style)
            tallest = max(n_lines(remark, 4), *(n_lines(text, shrunk[name]) for name, text in texts.items()))
            sheet.set_row(number, min(tallest + 1, MOST_LINES) * LINE_POINTS)
        if not all(fits_a_row(text) for row in self._rows for text in row.texts.values()):
            self._write_long_texts(self._sheet(_("Long texts")))
        self._write_menus(sheet, first_asked)

    def _write_header(self, sheet: Any, columns: Sequence[tuple[str, int]]) -> None:
        for column, (header, width) in enumerate(columns):
            sheet.set_column(column, column, width)
            write_text(sheet, 0, column, header, self._header)
        tallest = max(n_lines(header, WIDTH // width + 1) for header, width in columns)
        sheet.set_row(0, min(tallest + 1, 8) * LINE_POINTS)
        sheet.freeze_panes(1, 1)
        sheet.repeat_rows(0)

    def _remark(self, row: Row) -> str:
        media = _("An image or recording is missing here. Skip this pair unless you have seen it.")
        is_long = not all(map(fits_a_row, row.texts.values()))
        return "\n".join([media] * row.has_media + [self._see_long_texts()] * is_long)

    def _see_long_texts(self) -> str:
        return _("Too long to show here. Read the whole in the sheet “%(sheet)s”.") % {
            "sheet": _("Long texts")
        }

    def _in_cell(self, text: str) -> str:
        shown = without_escapes(text)
        return f"[{self._see_long_texts()}]\n{next(in_rows(shown))}…" if is_too_long(shown) else shown

    def _write_long_texts(self, sheet: Any) -> None:
        self._write_header(sheet, [("#", 6), (_("Column"), 18), (_("Text"), WIDTH)])
        pieces = (
            (row.position, header, piece)
            for row in self._rows
            for name, header in self._shown.items()
            if not fits_a_row(text := row.texts.get(name, ""))
            for piece in in_rows(without_escapes(text))
        )
        for number, (position, header, piece) in enumerate(pieces, 1):
            sheet.write_number(number, 0, position, self._text)
            write_text(sheet, number, 1, header, self._text)
            write_text(sheet, number, 2, piece, self._text)
            sheet.set_row(number, min(n_lines(piece) + 1, MOST_LINES) * LINE_POINTS)

    def _write_menus(self, sheet: Any, first: int) -> None:
        for column, asked in enumerate(self._asked, first):
            rule: dict[str, object] = (
                {"validate": "list", "source": self._menu(asked, column)} if asked.menu else {}
            )
            # Typing is allowed, so that a choice may be in other words or several labels may be given.
            rule = {"validate": "any", "show_error": False} | rule
            hint = asked.hint if len(asked.hint) <= _HINT_CHARACTERS // 2 else ""
            if asked.menu or hint:
                sheet.data_validation(1, column, len(self._rows), column, rule | {"input_message": hint})

    def _menu(self, asked: Asked, column: int) -> list[str] | str:
        """A menu is part of a formula, so the team's own words are kept in cells that it points to."""
        from xlsxwriter.utility import xl_range_abs

        words = [spellings[0] for spellings in asked.menu.values()]
        if not asked.takes_several:
            return words
        menus = self._book.get_worksheet_by_name(_MENUS) or self._book.add_worksheet(_MENUS)
        menus.hide()
        for number, one in enumerate(words):
            write_text(menus, number, column, one)
        return f"={_MENUS}!{xl_range_abs(0, column, len(words) - 1, column)}"
