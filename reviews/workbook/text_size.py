"""How much text a row shows. No spreadsheet makes one taller than 409 points, whatever its cells hold."""

from collections.abc import Iterator

WIDTH = 76
MOST_LINES = 31
LINE_POINTS = 13
# A width counts digits of 11 points. Letters of 10 points are narrower, but do not fill a line to its end.
_PER_LINE = WIDTH + 12
_MOST_CHARACTERS = MOST_LINES * _PER_LINE


def n_lines(text: str, times_narrower: int = 1) -> int:
    return sum(_lines_taken(line, _PER_LINE // times_narrower) for line in text.split("\n"))


def fits_a_row(text: str, times_narrower: int = 1) -> bool:
    return len(text) <= _MOST_CHARACTERS and n_lines(text, times_narrower) <= MOST_LINES


def in_rows(text: str) -> Iterator[str]:
    """Pieces that each fit a row, and together are the text."""
    start = 0
    while start < len(text):
        piece = text[start : start + _MOST_CHARACTERS]
        while not fits_a_row(piece):
            piece = piece[: len(piece) * 9 // 10]
        if start + len(piece) < len(text):
            breaks = (piece.rfind(mark, len(piece) // 2) + 1 for mark in "\n ")
            piece = piece[: next(filter(None, breaks), len(piece))]
        yield piece
        start += len(piece)


def _lines_taken(line: str, per_line: int) -> int:
    # The characters that take three bytes are, near enough, those that are twice as wide.
    width = len(line) + (len(line.encode()) - len(line)) // 2
    return 1 + max(width - 1, 0) // per_line
