"""Context, sources and evidence as folded HTML, and the citations that open them."""

import re
from collections.abc import Sequence
from html import escape

from core.passages import Passage
from core.text.values import render_raw, render_value

_TITLE_CHARACTERS = 90
# Tags, code and formulas are passed over: `items[1]` cites nothing.
_CITATION = re.compile(
    r"<(?P<literal>pre|code|math|summary)\b.*?</(?P=literal)>|<[^>]*>"
    r"|(?P<cited>[\[【]\^?(?:(?:doc|source) ?)?[0-9]{1,4}(?: ?[,;\u2013-] ?[0-9]{1,4}){0,20}[\]】])",
    re.S | re.I,
)
_NUMBER = re.compile("[0-9]+")


def render_passages(
    passages: Sequence[Passage], name: str = "", *, raw: bool = False, after: str = ""
) -> str:
    """With `name`, each can be cited. A browser unfolds a passage when a link leads into it.

    `after` is HTML that ends each one. An address is only ever text, so nothing fetches it.
    """
    show = render_raw if raw else render_value
    items = []
    for number, one in enumerate(passages, 1):
        title = " ".join((one.title or one.text or one.url)[: 4 * _TITLE_CHARACTERS].split())
        title = title if len(title) <= _TITLE_CHARACTERS else f"{title[:_TITLE_CHARACTERS]}…"
        place = f' id="{name}-{number}" tabindex="-1"' if name else ""
        whole_title = f'<p dir="auto">{escape(one.title)}</p>' if len(one.title) > _TITLE_CHARACTERS else ""
        url = f'<p class="address" dir="ltr">{escape(one.url)}</p>' if one.url else ""
        items.append(
            f'<details class="passage"><summary><b>[{number}]</b> <bdi>{escape(title)}</bdi></summary>'
            f"<div{place}>{whole_title}{url}{show(one.text) if one.text else ''}{after}</div></details>"
        )
    return "".join(items)


def render_evidence(name: str, text: str) -> str:
    """As typed: in a diff or a log, every sign and space counts."""
    summary = f"<summary><bdi>{escape(name)}</bdi></summary>"
    return f'<details class="passage" open>{summary}<div>{render_raw(text)}</div></details>'


def link_citations(html: str, name: str, n_passages: int) -> str:
    """Citations such as [1] and [2, 3] as links into `render_passages`. The text stays as it is."""

    def link(text: str, number: str) -> str:
        is_known = 1 <= int(number) <= n_passages
        return f'<a class="cite" href="#{name}-{int(number)}">{text}</a>' if is_known else text

    def linked(found: re.Match[str]) -> str:
        if not found["cited"]:
            return found[0]
        if len(numbers := _NUMBER.findall(found[0])) == 1:
            return link(found[0], numbers[0])
        return _NUMBER.sub(lambda number: link(number[0], number[0]), found[0])

    return _CITATION.sub(linked, html) if n_passages else html
