"""Blocks of code, coloured where that is cheap."""

from functools import cache
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Some lexers are slower than linear. A bound on each block keeps the whole linear.
COLOURED_CHARACTERS = 6_000
COLOURED_LINE_CHARACTERS = 300
# In steps of four columns. The style sheet has a class for each.
_DEEPEST_HANG = 5

# Asking Pygments for a name that it lacks makes it search every installed package.
_LANGUAGES = frozenset(
    "bash c c# c++ cpp cs csharp css diff dockerfile go html ini java javascript js json jsx kotlin php "  # noqa: SIM905
    "powershell py python r ruby rust scala sh shell sql swift toml ts tsx typescript xml yaml".split()
)
_COLOURS = {
    ("Comment",): "comment",
    ("Keyword",): "keyword",
    ("Operator", "Word"): "keyword",
    ("Literal", "String"): "string",
    ("Literal", "Number"): "number",
    ("Generic", "Inserted"): "string",
    ("Generic", "Deleted"): "number",
    ("Name", "Builtin"): "name",
    ("Name", "Class"): "name",
    ("Name", "Function"): "name",
    ("Name", "Tag"): "name",
}


def code_block(code: str, language: str, label: str = "") -> str:
    caption = f'<span class="language">{escape(label)}\n</span>' if label else ""
    return f'<pre dir="ltr">{caption}<code>{hang_lines(code, _coloured(code, language))}</code></pre>\n'


def hang_lines(text: str, html: str) -> str:
    """Makes each indented line wrap to the right of its indent. No tag of `html` may span two lines."""
    lines = html.split("\n")
    for number, line in enumerate(text.split("\n")):
        if (words := line.lstrip(" \t")) and words != line:
            steps = min(len(line[: -len(words)].expandtabs(4)) // 4 + 1, _DEEPEST_HANG)
            lines[number] = f'<span class="hang hang-{steps}">{lines[number]}</span>'
    return "\n".join(lines)


def _coloured(code: str, language: str) -> str:
    if (
        language not in _LANGUAGES
        or len(code) > COLOURED_CHARACTERS
        or max(map(len, code.split("\n"))) > COLOURED_LINE_CHARACTERS
    ):
        return escape(code)
    # Lexers expect a last newline.
    tokens = list(_lexer(language).get_tokens(code + "\n"))
    if "".join(text for _, text in tokens) != code + "\n":
        return escape(code)
    parts = []
    for kind, text in tokens:
        colour = _COLOURS.get(kind[:2]) or _COLOURS.get(kind[:1])
        lines = escape(text).split("\n")
        parts.append(
            "\n".join(f'<span class="code-{colour}">{one}</span>' if colour and one else one for one in lines)
        )
    return "".join(parts).removesuffix("\n")


@cache
def _lexer(language: str) -> "Lexer":
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language, stripnl=False)
