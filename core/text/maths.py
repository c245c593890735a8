"""LaTeX as MathML, which browsers draw with no script. A formula that cannot be drawn shows as typed."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from core import limits

if TYPE_CHECKING:
    from math_core import LatexToMathML

LINE_BREAK = "\u2028"
"""Stands for a newline inside a formula while Markdown's blocks are read."""

# Each branch stops at the next of its own delimiters, so a scan is linear. Code is matched to step over it.
_CANDIDATE = re.compile(
    r"(?=[`$\\])(?:"
    r"(?<![`\\])`(?P<code>[^`\n]++)`(?!`)"
    r"|(?<![\\$])\$\$(?P<dollars>(?:[^$`\\]|\\.)++)\$\$(?!\$)"
    r"|(?<![\\$A-Za-z0-9])\$(?P<dollar>(?:[^$`\\\n]|\\.)++)\$(?![$A-Za-z0-9{(])"
    r"|(?<!\\)\\\[(?P<brackets>(?:[^`\\]|\\[^\[\]])++)\\\]"
    r"|(?<!\\)\\\((?P<parentheses>(?:[^`\\\n]|\\[^()])++)\\\)"
    r"|(?P<environment>\\begin\{(?P<name>(?:equation|align|gather)\*?)\}"
    r"(?:[^`\\]|\\(?!(?:begin|end)\{(?:equation|align|gather)\*?\}).)++\\end\{(?P=name)\})"
    r")",
    re.S,
)
_FENCED = re.compile(r"(^[ \t]*+(```|~~~).*?(?:^[ \t]*+\2|\Z))", re.M | re.S)
_PROSE = re.compile(r"[A-Za-z]{3} [A-Za-z]{3}|[^\x00-\u036f\u0370-\u03ff\u2000-\u2bff]")
_SIGN = re.compile(r"\\[A-Za-z{]|[\^_=]")
_PRICES = re.compile(r"\A[\d.,]+\w*[,;:]? +\(?[A-Za-z]{2}|[a-z]{3} | [a-z]{3}|[-–—/(,;:+~]\Z|\A[,;:)]")
_AMOUNTS = re.compile(r"[\d.,]+[,;:]? [\d.,]+")

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[{}^_]", re.S)
# A macro can call itself, or make a symbol read as another.
_DEFINES = re.compile(r"\\(?:[gex]?def|(?:future)?let|[a-z]*command|[a-z]*environment|Declare\w*|csname)\Z")
# The converter's time doubles with each bracket that it finds no end for, unless that is a group of its own.
_FREE_BRACKETS = 6
# These macros put brackets of their own around their argument, which cannot be grouped from outside.
_BRACKETING = re.compile(r"\\(?:[Bb]ra|[Kk]et|[Bb]raket|[Ss]et|pm?od)(?![A-Za-z])")
_MOST_BRACKETING = 12
_SYMBOL = re.compile(
    r"(?P<sized>\\[Bb]igg?)l(?![A-Za-z]) ?(?P<delimiter>\\[A-Za-z]+|\\?.)"
    r"|\\(?:left|right|middle|[Bb]igg?[lrm]?)(?![A-Za-z]) ?(?:\\[A-Za-z]+|\\?.)|\\(?:sqrt|x[a-z]*arrow) ?\["
    r"|(?P<bracket>[⌜⌞⎰]|\\(?:\{|ulcorner"
    r"|l+(?:[bB]r|[aA]ng|ceil|floor|group|moust|[vV]ert|par|corner)[A-Za-z]*))"
    r"|\\.|(?P<sign>[^\w {])"
)
_TAG = re.compile(r"<(/?)([^\s/>]+)([^>]*?)(/?)>")
_ATTRIBUTE = re.compile(r' ([a-z]+)="([^"]*)"')
_KEPT = frozenset(
    "accent accentunder class columnspan depth display displaystyle form height largeop linethickness lspace "  # noqa: SIM905
    "mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy symmetric width".split()
)
# Pages allow no inline style, so the styles that carry meaning become classes.
_STYLES = {
    "text-align: right": "end",
    "text-align: left": "start",
    "padding-right: 0": "tight-end",
    "padding-left: 0": "tight-start",
    "width: 50%": "half",
    "width: 100%": "whole",
    **{f"border-{side}": f"rule-{side}" for side in ("top", "right", "bottom", "left")},
}


class Span(NamedTuple):
    start: int
    end: int
    inside: str
    kind: str
    """`code`, `inline` or `block`."""


def literal_spans(text: str) -> Iterator[Span]:
    """Code and formulas, inside which Markdown means nothing."""
    position = 0
    while found := _CANDIDATE.search(text, position):
        group = str(found.lastgroup)
        if group == "code" or _is_formula(found[group], group):
            kind = "code" if group == "code" else "inline" if group in ("dollar", "parentheses") else "block"
            yield Span(*found.span(), found[group], kind)
            position = found.end()
        else:
            position = found.start() + 1


def with_formulas_on_one_line(text: str) -> str:
    """So that a formula's lines are not taken for a list, a table or new paragraphs."""
    if "$$" not in text and "\\" not in text:
        return text
    pieces = _FENCED.split(text)
    pieces[::3] = map(_joined, pieces[::3])
    del pieces[2::3]
    return "".join(pieces)


def _joined(text: str) -> str:
    parts = []
    position = 0
    for start, end, inside, kind in literal_spans(text):
        # A quotation's markers have to come off first.
        if kind == "block" and "\n>" not in inside:
            parts += [text[position:start], text[start:end].replace("\n", LINE_BREAK)]
            position = end
    return "".join([*parts, text[position:]])


def _is_formula(inside: str, delimiter: str) -> bool:
    """Dollars also mark prices and variables, and `\\[` is also how Markdown escapes a bracket."""
    if not inside.strip() or ("\\" not in inside and _PROSE.search(inside)):
        return False
    has_sign = bool(_SIGN.search(inside))
    if delimiter == "dollar" and inside != inside.strip():
        return has_sign and inside[0] == inside[-1] == " "
    if delimiter == "brackets" and re.fullmatch(r"[\d,]+|[A-Za-z ]{3,}", inside):
        return False
    if delimiter == "dollars" and re.fullmatch(r" (?:[a-z]{2}|\W+) ", inside):
        return False
    is_money = _PRICES.search(inside.strip()) or _AMOUNTS.fullmatch(inside)
    return has_sign or not delimiter.startswith("dollar") or not is_money


def render_formula(latex: str, *, block: bool) -> str | None:
    if not _is_safe(latex):
        return None
    from math_core import LatexError

    # In a model's answer `%` is a percentage. LaTeX would hide the rest of the line.
    latex = re.sub(r"\\.|%", lambda found: r"\%" if found[0] == "%" else found[0], " ".join(latex.split()))
    latex = re.sub(r"\\\\ ?\[[\d.]+[a-z]{2}\]", r"\\\\", latex)
    if block and "\\\\" in latex and "\\begin" not in latex:
        latex = rf"\begin{{gathered}}{latex}\end{{gathered}}"
    if "\\tag" in latex and "\\begin" not in latex:
        latex = rf"\begin{{equation}}{latex}\end{{equation}}"
    try:
        mathml = _converter().convert_with_local_state(_with_brackets_grouped(latex), displaystyle=block)
    except (LatexError, UnicodeError):
        return None
    except BaseException as error:
        # A panic in the library is no `Exception`, and its class cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        return None
    wrapper = 'class="formula block" tabindex="0"' if block else 'class="formula"'
    return f'<span {wrapper} dir="ltr">{_TAG.sub(_tag, mathml)}</span>'


def _with_brackets_grouped(latex: str) -> str:
    def opens(found: re.Match[str]) -> bool:
        sign = found["sign"]
        return bool(found["bracket"] or found["sized"] or (sign and unicodedata.category(sign) == "Ps"))

    def grouped(found: re.Match[str]) -> str:
        if found["sized"]:
            return f"{found['sized']} {found['delimiter']}"
        # A group of one symbol would be unwrapped, and so would the outer group of a macro's argument.
        return "{{" + found[0] + "{}}{}}" if opens(found) else found[0]

    if sum(map(opens, _SYMBOL.finditer(latex))) <= _FREE_BRACKETS:
        return latex
    return _SYMBOL.sub(grouped, latex)


def _is_safe(latex: str) -> bool:
    """The converter recurses, and a full stack ends the process. Any command can nest without a brace."""
    if len(latex) > limits.FORMULA_CHARACTERS or len(_BRACKETING.findall(latex)) > _MOST_BRACKETING:
        return False
    depth = n_commands = 0
    for token in _TOKEN.findall(latex):
        if token in "{}":
            depth = depth + 1 if token == "{" else max(depth - 1, 0)
        else:
            n_commands += 1
        if depth > limits.FORMULA_NESTING or n_commands > limits.FORMULA_COMMANDS or _DEFINES.match(token):
            return False
    return True


@cache
def _converter() -> "LatexToMathML":
    from math_core import LatexToMathML

    return LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def _tag(found: re.Match[str]) -> str:
    """Only MathML's own elements and its attributes of layout: no link, id or colour."""
    closing, name, written, empty = found.groups()
    if not re.fullmatch(r"m[a-z]+|none", name):
        return ""
    given = dict(_ATTRIBUTE.findall(written))
    kept = {key: value for key, value in given.items() if key in _KEPT}
    if classes := [name for style, name in _STYLES.items() if style in given.get("style", "")]:
        kept["class"] = " ".join(classes)
    attributes = "".join(f' {key}="{escape(value)}"' for key, value in kept.items())
    return f"<{name}{attributes}></{name}>" if empty else f"<{closing}{name}{attributes}>"
