"""The report as GitHub-flavoured Markdown, for a pull request or a wiki."""

import re
from collections.abc import Iterable

from reports.rendering.control_codes import visible
from reports.rendering.outline import plain_blocks
from reports.schema import Report
from reports.sections.blocks import Block, Bullets, Fold, Heading, Table

# An underscore inside a word starts nothing, and metric names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LIST_MARKER = re.compile(r"^(\d*)([-+.)])(?=\s)")


def render_markdown(report: Report) -> str:
    return render_blocks(plain_blocks(report))


def render_blocks(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks))


def _text(text: str) -> str:
    return _LIST_MARKER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", visible(text)))


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{'#' * block.level} {_text(block.text)}"
    if isinstance(block, Fold):
        return render_blocks(filter(None, [Heading(block.title, 3), block.gist, *block.blocks]))
    if isinstance(block, Bullets):
        return "\n".join(f"- {_text(item)}" for item in block.items)
    if isinstance(block, Table):
        return "\n\n".join(filter(None, [_table(block), _text(" ".join(block.notes))]))
    return _text(block)


def _table(table: Table) -> str:
    lines = [
        [_cell(column.title, column.note) for column in table.columns],
        ["---:" if column.numeric else ":---" for column in table.columns],
        *([_cell(cell.text, *cell.notes) for _, cell in row] for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(text: str, *notes: str) -> str:
    return _text(f"{text} ({'; '.join(notes)})" if any(notes) else text)
