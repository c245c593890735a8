"""`{% load remarks %}`: what reviewers wrote. A report may list thousands, too many for a template's loop."""

from collections.abc import Callable, Iterable
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import quote_plus

from django import template
from django.utils.safestring import SafeString

if TYPE_CHECKING:  # Django imports every library of tags before it draws any page.
    from reports.figures.remarks import Remark

register = template.Library()


@register.simple_tag(takes_context=True)
def remark_list(
    context: template.Context, remarks: Iterable["Remark"], name_case: bool = False
) -> SafeString:
    named = _case_namer(context)
    items = (_item(one, f" on {named(one.case)}" if name_case else "") for one in remarks)
    return SafeString(f'<ul class="remarks">{"".join(items)}</ul>')


@register.simple_tag(takes_context=True)
def case_link(context: template.Context, case_id: str) -> SafeString:
    return SafeString(_case_namer(context)(case_id))


def _item(remark: "Remark", where: str) -> str:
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
