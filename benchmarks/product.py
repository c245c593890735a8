"""Evenhand as its users run it: the installed command, a data folder and a server."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import Command, Timing, time_process

COMMAND = Path(sys.executable).with_name("evenhand")
START_SECONDS = 120


class Home(NamedTuple):
    """A migrated data folder with a team, an API key and no studies. `scratch` is for other files."""

    scratch: Path
    env: dict[str, str]
    key: str

    def evenhand(self, *arguments: str | Path, save_to: Path | None = None) -> Timing:
        return time_process([COMMAND, *arguments], env=self.env, save_to=save_to)


@contextmanager
def fresh_home() -> Iterator[Home]:
    # The caller's own settings would point the benchmark at their data.
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("EVENHAND_", "DATABASE_URL"))
    }
    with tempfile.TemporaryDirectory(prefix="evenhand-benchmark-") as scratch:
        env["EVENHAND_HOME"] = str(Path(scratch, "home"))
        key = time_process([COMMAND, "key", "create"], env=env).stdout.strip()
        yield Home(Path(scratch), env, key)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def listening(command: Command, *, port: int, env: Mapping[str, str] | None = None) -> Iterator[str]:
    """Run any server for the length of the block, and give its address once it takes connections."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _accepts(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read()}")
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
            process.wait()


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(home: Home) -> Iterator[str]:
    """`evenhand serve` on `home`, ready for requests. Gives its address, which its links carry too."""
    from urllib.request import ProxyHandler, build_opener

    port = free_port()
    with listening([COMMAND, "serve", "--port", str(port)], port=port, env=home.env) as url:
        build_opener(ProxyHandler({})).open(f"{url}/healthz", timeout=START_SECONDS).close()
        yield url
