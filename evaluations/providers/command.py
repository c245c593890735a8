"""Runs an app's command once: JSON in, JSON out, no shell."""

import asyncio
import os
import shutil
import signal
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import cast

from core import limits
from evaluations.providers.failures import Failure, too_large
from evaluations.providers.operator import App
from evaluations.providers.protocol import Answer
from evaluations.providers.scrubbing import Secrets

# An allow-list, since no list of what is secret could be complete.
_HARMLESS = ("PATH", "HOME", "USER", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "VIRTUAL_ENV")
_STDERR_BYTES_KEPT = 65_536
_STDERR_CHARACTERS_SHOWN = 300


def is_runnable(app: App, environ: Mapping[str, str]) -> bool:
    program, folder = (app.command or [""])[0], Path(app.folder or ".").absolute()
    found = shutil.which(folder / program if os.sep in program else program, path=environ.get("PATH"))
    return folder.is_dir() and found is not None


class _Child(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.stdout, self.stderr = bytearray(), bytearray()
        self.exited, self.finished = asyncio.Event(), asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.pid = cast(asyncio.SubprocessTransport, transport).get_pid()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self.stderr = (self.stderr + data)[-_STDERR_BYTES_KEPT:]
        elif len(self.stdout) <= limits.REPLY_BYTES:
            self.stdout += data
        if len(self.stdout) > limits.REPLY_BYTES:
            self.finished.set()

    def process_exited(self) -> None:
        # What it left running would keep the pipes open.
        self.kill_group()
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.finished.set()

    def kill_group(self) -> None:
        if not self.exited.is_set():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)


async def run(app: App, request: bytes, environ: Mapping[str, str], secrets: Secrets) -> Answer:
    """Cancelling this, as a timeout does, kills the command and all that it started."""
    passed = {name: environ[name] for name in (*_HARMLESS, *app.pass_variables) if name in environ}
    program, *arguments = app.command or []
    try:
        transport, child = await asyncio.get_running_loop().subprocess_exec(
            _Child, program, *arguments, env=passed, cwd=app.folder, start_new_session=True
        )
    except OSError as error:
        raise Failure("app_error", f"The command cannot be started: {error.strerror}.", fatal=True) from None
    try:
        stdin = cast(asyncio.WriteTransport, transport.get_pipe_transport(0))
        stdin.write(request + b"\n")
        stdin.write_eof()
        await child.finished.wait()
    finally:
        child.kill_group()
        await child.exited.wait()
        transport.close()
    if len(child.stdout) > limits.REPLY_BYTES:
        raise too_large()
    if code := transport.get_returncode():
        said = secrets.hide(child.stderr.decode(errors="replace")).strip()[-_STDERR_CHARACTERS_SHOWN:]
        ended = f"exited with status {code}" if code > 0 else f"was ended by signal {-code}"
        raise Failure("app_error", f"The command {ended}{': ' + said if said else '.'}")
    return Answer(200, {}, bytes(child.stdout))
