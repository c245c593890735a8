"""Markdown's blocks: lists, tables, fenced code, headings, quotations and rules."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.token import Token

from core.text.code import code_block
from core.text.inline import paragraph, plain_paragraph, render_inline
from core.text.maths import LINE_BREAK

# The parser drops whatever is nested deeper than this.
NESTING = 20

# "> 5 mg" is a dose and "# of beds" a count, so neither is taken for markup.
_QUOTED_LINE = re.compile(r">(?: (?=[^\W\d]|[\"“*])|$)")
_HEADING = re.compile(r"#{2,6} +[^\s#]|# +[^\sa-z#]")
# A dash stays a dash and a plus a plus: either may be a sign.
_LIST_CLASSES = {"-": ' class="dashed"', "+": ' class="marked"'}


def _ends_table(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A row of another width ends its table. The parser would drop the cells that do not fit."""
    return silent and state.parentType == "table" and _width(state, line) != _width(state, line - 1)


def _width(state: StateBlock, line: int) -> int:
    cells = escapedSplit(getLine(state, line).strip())
    return len(cells) - (cells[0] == "") - (cells[-1] == "")


# "zero" starts with every rule off, raw HTML, links, images and reference definitions among them.
_parser = MarkdownIt("zero", {"maxNesting": NESTING}).enable(["fence", "heading", "hr", "list", "table"])
_parser.disable(["inline", "text_join"])
_parser.block.ruler.before("paragraph", "ends_table", _ends_table, {"alt": ["blockquote"]})


def render_markdown(text: str) -> str:
    tokens = _parser.parse(text)
    if any(token.level >= NESTING - 1 for token in tokens):
        return plain_paragraph(text.replace(LINE_BREAK, "\n"))
    return "".join(_html(tokens, text.split("\n")))


def _html(tokens: list[Token], lines: list[str]) -> Iterator[str]:
    for index, token in enumerate(tokens):
        if token.type == "inline":
            yield _content(tokens[index - 1], token, lines)
        elif token.type == "fence":
            label = token.info.strip()
            code = token.content.removesuffix("\n").replace(LINE_BREAK, "\n")
            yield code_block(code, label.partition(" ")[0].lower(), label)
        elif token.type.startswith(("paragraph", "heading")):
            continue
        elif token.nesting < 0:
            yield "</table></div>\n" if token.tag == "table" else f"</{token.tag}>\n"
        else:
            yield _opening(token)


def _opening(token: Token) -> str:
    # Lists carry the numbers that were typed: a browser would count 1, 1, 5 as 1, 2, 3.
    if token.tag == "li" and token.markup not in "-*":
        return f'<li><span class="marker">{token.info}{token.markup} </span>'
    if token.tag in ("ul", "ol"):
        marked = _LIST_CLASSES.get(token.markup, "")
        return f"<{token.tag}{marked}>" if token.level else f'<{token.tag}{marked} dir="auto">'
    if token.tag == "table":
        return '<div class="table-wrap" tabindex="0" dir="auto"><table>'
    if alignment := token.attrs.get("style"):
        return f'<{token.tag} class="{str(alignment).removeprefix("text-align:")}">'
    return f"<{token.tag}>"


def _content(parent: Token, token: Token, lines: list[str]) -> str:
    if parent.tag in ("th", "td"):
        return render_inline(token.content, in_cell=True)
    start, end = token.map or (0, 0)
    if parent.type == "heading_open":
        # Never an <h1>: the outline of the page is not the output's to change.
        if _HEADING.match(lines[start]):
            size = " major" if len(parent.markup) <= 2 else ""
            title = lines[start].removeprefix(parent.markup).strip()
            return f'<p class="heading{size}" dir="auto">{render_inline(title)}</p>\n'
        if parent.level:
            return f"<p>{parent.markup} {render_inline(token.content)}</p>\n"
    if parent.level:
        # No dir here: a list takes its direction from the first text that has none.
        return f"<p>{render_inline(token.content)}</p>\n"
    typed = lines[start:end]
    if all(map(_QUOTED_LINE.match, typed)):
        quotation = "\n".join(line[2:] for line in typed)
        return f'<blockquote dir="auto">{render_inline(quotation)}</blockquote>\n'
    return paragraph("\n".join(typed))
