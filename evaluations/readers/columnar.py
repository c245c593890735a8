"""A program that turns Parquet or Arrow, on standard input, into JSON Lines.

It has a process of its own, because a few damaged bytes can make the library ask for all memory, or abort.
"""

import base64
import io
import json
import sys
from contextlib import suppress
from typing import IO, Any

UNREADABLE, TOO_MANY_ROWS, TOO_LARGE = 3, 4, 5

_ROWS_AT_ONCE = 256


def _convert(packed: IO[bytes], lines: IO[bytes], most_rows: int, most_bytes: int) -> int:
    from arro3.io import read_ipc, read_ipc_stream, read_parquet

    start = packed.read(4)
    packed.seek(0)
    if start == b"PAR1":
        batches = read_parquet(packed, batch_size=_ROWS_AT_ONCE)
    else:
        batches = (read_ipc if start == b"ARRO" else read_ipc_stream)(packed)
    for batch in batches:
        most_rows -= batch.num_rows
        if most_rows < 0:
            return TOO_MANY_ROWS
        for first in range(0, batch.num_rows, _ROWS_AT_ONCE):
            text = _lines(batch.slice(first, min(_ROWS_AT_ONCE, batch.num_rows - first)))
            most_bytes -= len(text)
            if most_bytes < 0:
                return TOO_LARGE
            lines.write(text)
    return 0


def _lines(batch: Any) -> bytes:
    from arro3.io import write_ndjson

    text = io.BytesIO()
    write_ndjson(batch, text, explicit_nulls=True)
    binary = [at for at, kind in enumerate(batch.schema.types) if "Binary" in repr(kind)]
    if not binary:
        return text.getvalue()
    # The library writes bytes in hexadecimal, which would pass for the text itself.
    rows = [json.loads(line) for line in text.getvalue().splitlines()]
    for at in binary:
        name = batch.schema.names[at]
        for row, cell in zip(rows, batch.column(at).to_pylist(), strict=True):
            row[name] = cell
    return "".join(json.dumps(row, default=_spelt) + "\n" for row in rows).encode()


def _spelt(value: object) -> str:
    """Bytes are text if they can be. Otherwise they are for the readers to know as an image or a sound."""
    if not isinstance(value, bytes):
        return str(value)
    try:
        return value.decode()
    except UnicodeDecodeError:
        return f"data:image/unknown;base64,{base64.b64encode(value).decode()}"


def _main() -> int:
    most_rows, most_bytes, most_memory = map(int, sys.argv[1:])
    with suppress(ImportError, ValueError, OSError):  # Not every system can bound a process.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (most_memory, most_memory))
    try:
        return _convert(sys.stdin.buffer, sys.stdout.buffer, most_rows, most_bytes)
    except (ImportError, MemoryError):
        raise
    except BaseException as error:  # A panic in the library is no `Exception`.
        sys.stderr.write(f"\n{' '.join(str(error).split())}")
        return UNREADABLE


if __name__ == "__main__":
    sys.exit(_main())
