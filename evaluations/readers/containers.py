"""Opening what rows may be packed in: gzip, Parquet and Arrow. What is inside is read like any other file."""

import gzip
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from core import limits
from evaluations.readers import columnar
from evaluations.readers.decoding import check_size
from evaluations.readers.grid import too_many_rows
from evaluations.readers.named_files import DAMAGED, unpacks_too_far
from evaluations.readers.problems import Fault, OverLimit, Problems
from evaluations.readers.rows import Source

_GZIP = b"\x1f\x8b"
_COLUMNAR = re.compile(rb"(?P<Parquet>PAR1(?:\x15|\Z))|(?P<Arrow>ARROW1\x00|\xff{4})")


@contextmanager
def opened(source: Source) -> Iterator[Source]:
    """The file's content, under the file's own name."""
    with ExitStack() as files:
        with Problems(source.name).at():
            check_size(source, limits.FILE_BYTES)
            if _start(source).startswith(_GZIP):
                source = _gunzipped(source, files.enter_context(tempfile.TemporaryFile()))
                if _start(source).startswith(_GZIP):
                    raise Fault("is compressed twice. Unpack it once")
            if found := _COLUMNAR.match(_start(source)):
                source = _as_lines(
                    source, str(found.lastgroup), files.enter_context(tempfile.TemporaryFile())
                )
        yield source


def _start(source: Source) -> bytes:
    source.stream.seek(0)
    start = source.stream.read(8)
    source.stream.seek(0)
    return start


def _gunzipped(source: Source, content: IO[bytes]) -> Source:
    with gzip.GzipFile(fileobj=source.stream, mode="rb") as packed:
        while True:
            try:
                piece = packed.read(limits.MIB)
            except DAMAGED:
                raise Fault("is a damaged gzip file, or one that was cut short") from None
            if not piece:
                return Source(source.name, content)
            if content.tell() + len(piece) > limits.UNPACKED_BYTES:
                raise unpacks_too_far()
            content.write(piece)


def _as_lines(source: Source, kind: str, lines: IO[bytes]) -> Source:
    bounds = (limits.ROWS, limits.UNPACKED_BYTES, limits.COLUMNAR_MEMORY_BYTES)
    # Without -P, this folder's `numbers` would hide Python's own.
    command = [sys.executable, "-P", str(Path(columnar.__file__)), *map(str, bounds)]
    with tempfile.TemporaryFile() as packed:
        shutil.copyfileobj(source.stream, packed)
        packed.seek(0)
        try:
            done = subprocess.run(
                command,
                stdin=packed,
                stdout=lines,
                stderr=subprocess.PIPE,
                timeout=limits.COLUMNAR_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise OverLimit(
                f"takes more than the limit of {limits.COLUMNAR_SECONDS} seconds to unpack"
            ) from None
    if done.returncode == columnar.TOO_MANY_ROWS:
        raise too_many_rows()
    if done.returncode == columnar.TOO_LARGE:
        raise unpacks_too_far()
    if done.returncode:
        memory = f"{limits.COLUMNAR_MEMORY_BYTES // limits.MIB:,} MiB"
        why = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
        cause = (
            f"({why!r})" if done.returncode == columnar.UNREADABLE else f"or needs over {memory} of memory"
        )
        raise Fault(f"cannot be read as {kind}: it is damaged {cause}")
    return Source(source.name, lines, is_json_lines=True)
