"""Chooses a shape for a value: prose, labelled fields, a list, a chat transcript or JSON."""

import re
from functools import lru_cache
from html import escape

from pydantic_core import from_json

from core.answers import plain_input, turns_of, unwrap_text
from core.media import as_media, without_media
from core.text.code import code_block, hang_lines
from core.text.inline import paragraph, plain_paragraph
from core.text.maths import with_formulas_on_one_line
from core.text.media import Addresses, media_after, render_media
from core.text.transcript import Step, render_steps, steps_of
from core.text.words import translator
from core.values import Value, as_text

# Longer text is shown as typed, which costs one pass over it.
FORMATTED_CHARACTERS = 100_000
CACHED_CHARACTERS = 8_000
# Fields nested deeper than this leave no room on a phone.
FIELD_DEPTH = 5
ONE_LINE_JSON_CHARACTERS = 80

# A pattern that starts with the line break is tried only there.
_BLOCK_MARKER = re.compile(r"\n[ \t]*+(?:[-+*][ \t]|\d{1,9}[.)][ \t]|#|>|```|~~~|[-|:][-|: ]{2}|\*\*\*)")
_BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n)+")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|\{\s*\}|\[\s*\]|[{}\[\],:]|[^\s"{}\[\],:]+')


def render_value(value: Value, addresses: Addresses | None = None) -> str:
    return f'<div class="rich">{_render(value, 0, addresses)}</div>'


def render_reasoning(text: str) -> str:
    """Folded, for the team's pages."""
    return f'<details class="rich reasoning"><summary>Reasoning</summary>{_render(text, 1)}</details>'


def render_run(steps: list[Step], addresses: Addresses | None, depth: int = 0) -> list[str]:
    return render_steps(steps, lambda value: _render(value, depth + 1, addresses))


def conversation_in(value: Value) -> list[Step]:
    """Empty for anything else, such as the parts of one message."""
    value = plain_input(value)
    first = value[0] if isinstance(value, list) and value else None
    is_parts = isinstance(first, dict) and not first.keys() & {"role", "from", "speaker"}
    return steps_of(turns_of(value)) if first and not is_parts else []


def render_raw(value: Value, addresses: Addresses | None = None) -> str:
    if as_media(value):
        return render_value(value, addresses)
    text = as_text(without_media(value), indent=2)
    html = hang_lines(text, escape(text))
    # A parser drops a newline that comes straight after <pre>; the <code> keeps the text's own.
    return (
        f'<div class="rich"><pre class="raw"><code>{html}</code></pre>{media_after(value, addresses)}</div>'
    )


def _render(value: Value, depth: int, addresses: Addresses | None = None) -> str:
    if isinstance(value, str):
        if len(value) > CACHED_CHARACTERS:
            return _text(value, depth)
        return _cached_text(value, depth, translator.get())
    if not value or not isinstance(value, dict | list):
        return f"<p><code>{escape(as_text(value))}</code></p>"
    if media := as_media(value):
        return render_media(media, addresses)
    if depth >= FIELD_DEPTH:
        return code_block(as_text(without_media(value)), "json") + media_after(value, addresses)
    if steps := conversation_in(value):
        return "".join(render_run(steps, addresses, depth))
    if isinstance(value, dict):
        return _fields(value, depth, addresses)
    if any(map(as_media, value)):
        return "".join(_render(unwrap_text(item), depth + 1, addresses) for item in value)
    return "<ul>" + "".join(f"<li>{_render(item, depth + 1, addresses)}</li>" for item in value) + "</ul>"


def _text(text: str, depth: int) -> str:
    if not text.strip():
        return '<p class="empty">—</p>'
    if len(text) > FORMATTED_CHARACTERS:
        return plain_paragraph(text)
    if text.lstrip()[0] not in "{[":
        return _prose_html(text)
    try:
        value = from_json(text)
    except ValueError:
        return _prose_html(text)
    # A spreadsheet holds a transcript as JSON text. A missing colon means that a repeated key was lost.
    if conversation_in(value) and as_text(value).count(":") == text.count(":"):
        return _render(value, depth + 1)
    is_long_line = len(text) > ONE_LINE_JSON_CHARACTERS and "\n" not in text.strip()
    return code_block(_indent_json(text) if is_long_line else text, "json")


@lru_cache(maxsize=4096)
def _cached_text(text: str, depth: int, _translator: object) -> str:
    """A text may hold a transcript, whose fixed words differ by language."""
    return _text(text, depth)


def _indent_json(text: str) -> str:
    """Moves white space only. Parsing and dumping would turn 1.50 into 1.5 and drop a repeated key."""
    parts = []
    depth = 0
    for token in _JSON_TOKEN.findall(text):
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        new_line = "\n" + "  " * min(depth, 2 * FIELD_DEPTH)
        if token in ("{", "[", ","):
            parts.append(token + new_line)
        elif token in ("}", "]"):
            parts.append(new_line + token)
        else:
            parts.append(": " if token == ":" else token)
    return "".join(parts)


def _fields(fields: dict[str, Value], depth: int, addresses: Addresses | None) -> str:
    rows = (
        f'<dt dir="auto">{escape(name)}</dt>\n<dd>{_render(value, depth + 1, addresses)}</dd>\n'
        for name, value in fields.items()
    )
    return f"<dl>{''.join(rows)}</dl>"


def _prose_html(text: str) -> str:
    """Most text has no blocks but paragraphs, and never meets the Markdown parser."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip("\n")
    # Some models start every reply with one space, which would tell a reviewer whose it is.
    if not text.startswith("  "):
        text = text.removeprefix(" ")
    text = with_formulas_on_one_line(text)
    if _BLOCK_MARKER.search(f"\n{text}"):
        from core.text.markdown import render_markdown

        return render_markdown(text)
    return "".join(map(paragraph, _BLANK_LINES.split(text)))
