"""Writing a file whole or not at all, and leaving nothing else behind."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from core.errors import BadInput

# Its input ends when this process does, even by `kill -9`.
_SWEEPER = "import os, sys; os.read(0, 1); import shutil; shutil.rmtree(sys.argv[1], True)"
_STREAM_FOLDERS = (Path("/dev"), Path("/dev/fd"))


@contextmanager
def scratch_folder(within: Path) -> Iterator[Path]:
    """A private folder that goes at the end, however the process ends."""
    command = [sys.executable, "-I", "-S", "-c", _SWEEPER]
    with (
        tempfile.TemporaryDirectory(dir=within, prefix=".evenhand-") as folder,
        subprocess.Popen(
            [*command, folder],
            stdin=subprocess.PIPE,
            start_new_session=True,
        ) as sweeper,
    ):
        try:
            yield Path(folder)
        finally:
            sweeper.kill()


@contextmanager
def whole_file(path: Path, *, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """What is written takes the place of `path` at the end. After any failure, `path` is as it was."""
    if is_stream(path):
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise BadInput(f"Cannot write to {path}: its folder is missing, or you lack permission.")
    with scratch_folder(target.parent) as folder:
        draft = folder / "draft"
        draft.touch(mode)
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, can be written to but not replaced."""
    return path.parent in _STREAM_FOLDERS or (path.exists() and not path.is_file())
