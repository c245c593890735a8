"""`{% load long_lists %}`: remarks and the rows of tables. A template's loop is many times slower."""

from collections.abc import Callable, Iterable
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import quote_plus

from django import template
from django.utils.safestring import SafeString

if TYPE_CHECKING:  # Django imports every library of tags before it draws any page.
    from reports.figures.remarks import Remark
    from reports.sections.blocks import Cell, Column, Table

register = template.Library()


@register.simple_tag(takes_context=True)
def remark_list(
    context: template.Context, remarks: Iterable["Remark"], name_case: bool = False
) -> SafeString:
    named = _case_namer(context)
    items = (_remark(one, f" on {named(one.case)}" if name_case else "") for one in remarks)
    return SafeString(f'<ul class="remarks">{"".join(items)}</ul>')


@register.simple_tag(takes_context=True)
def case_link(context: template.Context, case_id: str) -> SafeString:
    return SafeString(_case_namer(context)(case_id))


@register.simple_tag
def table_rows(table: "Table") -> SafeString:
    is_summary = table.kind == "summary"
    return SafeString(
        "".join(
            f"<tr>{_row_name(name, is_summary)}{''.join(_cell(*one, is_summary) for one in rest)}</tr>\n"
            for (_, name), *rest in table.rows
        )
    )


def _row_name(cell: "Cell", is_summary: bool) -> str:
    text = f"<bdi>{escape(cell.text)}</bdi>"
    text = f'<a href="{escape(cell.link)}">{text}</a>' if cell.link else text
    badges = "".join(
        f' <span class="badge{f" {note}" if is_summary else ""}">{note}</span>'
        for note in map(escape, cell.notes)
    )
    return f'<th scope="row" class="{cell.tone}">{text}{badges}</th> '


def _cell(column: "Column", cell: "Cell", is_summary: bool) -> str:
    """On a phone, each cell of the summary shows its column's title."""
    labels = f' data-label="{escape(column.title)}" data-note="{escape(column.note)}"' if is_summary else ""
    text = escape(cell.text)
    text = f'<a href="{escape(cell.link)}">{text}</a>' if cell.link else f"<span>{text}</span>"
    notes = "".join(f" <small>{escape(note)}</small>" for note in cell.notes)
    return f'<td class="{"number " if column.numeric else ""}{cell.tone}"{labels}>{text}{notes}</td> '


def _remark(remark: "Remark", where: str) -> str:
    flags = "".join(
        f'<span class="badge bad">Serious problem in <bdi>{escape(name)}</bdi></span> '
        for name in remark.flagged
    )
    reason = f'<blockquote class="typed">{escape(remark.reason)}</blockquote>' if remark.reason else ""
    sides = f" ({escape(remark.sides)})" if remark.reason else ""
    said = f"<bdi>{escape(remark.reviewer)}</bdi> {escape(remark.choice)}{where}{sides}"
    return f'<li>{flags}{reason}<p class="muted small">{said}</p></li>\n'


def _case_namer(context: template.Context) -> Callable[[str], str]:
    """On a member's page of a study with cases, a case's name leads to it."""

    def name(case_id: str) -> str:
        return f"case <bdi>{escape(case_id)}</bdi>"

    if not (context.get("downloads") and context["report"].usage):
        return name
    query = context["request"].GET.copy()
    for key in ("case", "page"):
        query.pop(key, None)
    kept = escape(f"{query.urlencode()}&") if query else ""
    return lambda case_id: f'<a href="?{kept}case={quote_plus(case_id)}#cases">{name(case_id)}</a>'
