"""Code spans, formulas, emphasis and links: the only inline Markdown that is applied.

CommonMark would also eat the stars of 2*3*4, the underscores of __init__, backslashes, entities and
the targets of links. A reviewer has to see those, so they stay as typed. No link can be followed.
"""

import re
from html import escape

from core.text.maths import LINE_BREAK, Span, literal_spans, render_formula

# Holds the place of code or a formula while emphasis is found. No stored text has one.
_HELD = "\0"
# Code, formulas, emphasis and links each have one of these. Looking for them is far quicker than a pattern.
_MARKUP = ("`", "$", "\\", "*", "_", "~", "](")

# Each branch stops at the next marker, so a scan is linear whatever the text.
_EMPHASIS = re.compile(
    r"(?=[*_~])(?:"
    r"(?<![A-Za-z0-9*\\/)\]])\*\*\*(?![\s/])(?P<both>[^*\n]++)(?<![\s\\])\*\*\*(?![A-Za-z0-9*(])"
    r"|(?<![A-Za-z0-9*\\/)\]])\*\*(?![\s/])"
    r"(?P<strong>(?:[^*\n]++|(?<=[\s(])\*\w[^*\n]*+(?<=\w)\*)++)(?<![\s\\])\*\*(?![A-Za-z0-9*(])"
    r"|(?<![^\s(\"“])\*(?=[^\W\d_]|[\0\"“])(?P<em>[^*\n]++)(?<=[\w.!?:)\0\"”])\*(?![^\s.,;:!?)\"”])"
    r"|(?<![^\s(\"“])(?P<bars>_{1,3}+)(?![\s.,])(?P<underscored>[^_\n]++)(?<![\s\\])(?P=bars)"
    r"(?![^\s.,;:!?)\"”]|\.\w)"
    r"|(?<![~\\])~~(?!\s)(?P<del>[^~\n]++)(?<!\s)~~(?!~)"
    r")"
)
_TAGS = {"both": ("strong", "em"), "_": ("em",), "__": ("strong",), "___": ("strong", "em")}
# Nothing but the word itself tells `__init__` from `__bold__`.
_SPECIAL_NAMES = frozenset(
    name.strip("_")
    for kind in (type, int, list, dict, property, BaseException, type(escape))
    for name in dir(kind)
    if name.startswith("__")
).union(
    "aenter aexit aiter all anext asm attribute author await builtins complex copy deepcopy debug enter exit "  # noqa: SIM905
    "file func future getattr import line main matmul metaclass missing mocks next package path proto "
    "pycache slots spec tablename tests typename unicode version weakref del".split()
)
# In HTML, once emphasis is drawn. An image stays as typed, and "[1](…)" keeps the brackets of a citation.
_LINK = re.compile(
    r"(?<![!\\\]])\[(?P<label>(?:[^\[\]<\n]++|\[\w++\]|<(?P<tag>\w++)>[^\[\]<\n]++</(?P=tag)>)++)\]"
    r"(?P<target>\((?:https?://|www\.|mailto:|/)(?:[^\s()<\0]++|\([^\s()<\0]*+\))++(?: \"[^\"<\n\0]*+\")?\))"
)
_BREAK = re.compile(r"&lt;br ?/?&gt;", re.I)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def render_inline(text: str, *, in_cell: bool = False) -> str:
    text = text.replace(_HELD, "\ufffd")
    if not in_cell and not any(map(text.__contains__, _MARKUP)):
        return escape(text, quote=False).replace(LINE_BREAK, "\n")
    outside, held = [], []
    position = 0
    for span in literal_spans(text):
        outside.append(text[position : span.start])
        drawn = _literal(span)
        held.append(drawn or escape(text[span.start : span.end], quote=False))
        # A block starts a new line by itself.
        position = span.end + bool(drawn and span.kind == "block" and text.startswith("\n", span.end))
    html = _EMPHASIS.sub(_emphasised, escape(_HELD.join([*outside, text[position:]]), quote=False))
    if "](" in html:
        html = _LINK.sub(_link, html)
    if in_cell:
        html = _BREAK.sub("<br>", html)
    html = "".join(part + literal for part, literal in zip(html.split(_HELD), [*held, ""], strict=True))
    return html.replace(LINE_BREAK, "\n")


def _literal(span: Span) -> str | None:
    if span.kind == "code":
        return f"<code>{escape(span.inside, quote=False)}</code>"
    return render_formula(span.inside, block=span.kind == "block")


def _link(match: re.Match[str]) -> str:
    label = match["label"]
    named = f"[{label}]" if label.isdecimal() else f'<span class="link">{label}</span>'
    return f'{named}<span class="target" dir="ltr">{match["target"]}</span>'


def _emphasised(match: re.Match[str]) -> str:
    group = str(match.lastgroup)
    if match["bars"] == "__" and match[group].lower() in _SPECIAL_NAMES:
        return match[0]
    html = _EMPHASIS.sub(_emphasised, match[group])
    for tag in reversed(_TAGS.get(match["bars"] or group, (group,))):
        html = f"<{tag}>{html}</{tag}>"
    return html


def plain_paragraph(text: str) -> str:
    return f'<p dir="auto">{escape(text, quote=False)}</p>\n'


def paragraph(text: str) -> str:
    html = render_inline(text)
    if "\n" in html and _RIGHT_TO_LEFT.search(html):
        # An Arabic line under an English one needs a direction of its own.
        html = "\n".join(f'<span class="line" dir="auto">{line}</span>' for line in html.split("\n"))
    return f'<p dir="auto">{html}</p>\n'
