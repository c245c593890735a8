"""Bytes to text, a piece at a time."""

import io
from collections.abc import Iterator

import webencodings

from core import limits
from evaluations.readers.problems import Fault, OverLimit, quote
from evaluations.readers.rows import Source

_CHUNK_BYTES = 64 * 1024


def check_size(source: Source, most_bytes: int) -> None:
    if source.stream.seek(0, io.SEEK_END) > most_bytes:
        raise OverLimit(f"is larger than the limit of {most_bytes // limits.MIB:,} MiB")


def text_chunks(source: Source, encoding: str | None = None) -> Iterator[str]:
    """The text from its start. A byte order mark overrules `encoding`."""
    encoding = None if source.is_json_lines else encoding
    label = encoding or "utf-8"
    if not label.isascii() or webencodings.lookup(label) is None:
        raise Fault(f"--encoding {quote(label)} is not known. Try utf-8, windows-1252 or shift_jis")
    source.stream.seek(0)
    chunks = iter(lambda: source.stream.read(_CHUNK_BYTES), b"")
    try:
        yield from webencodings.iter_decode(chunks, label, errors="strict")[0]
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 20, 0) : error.start + 20]
        name = encoding or error.encoding.upper()
        raise Fault(
            f"is not {name} text (near {repr(near)[1:]}). Save it as UTF-8, "
            "or name its encoding, as in --encoding windows-1252"
        ) from None


def text_lines(chunks: Iterator[str]) -> Iterator[str]:
    """Lines with their ends. Only CR and LF end one, unlike in `str.splitlines`."""
    unfinished: list[str] = []
    length = 0
    for chunk in chunks:
        unfinished.append(chunk)
        length += len(chunk)
        if length > limits.ROW_CHARACTERS:
            raise OverLimit(f"has a line longer than the limit of {limits.ROW_CHARACTERS:,} characters")
        if "\n" in chunk or "\r" in chunk:
            *lines, last = io.StringIO("".join(unfinished), newline="")
            yield from lines
            unfinished, length = [last], len(last)
    yield from io.StringIO("".join(unfinished), newline="")
