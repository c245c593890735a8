"""The real command and the real server, each in a data folder of its own."""

import os
import socket
import subprocess
import sys
import time

import httpx

PROVIDER_PREFIXES = ("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "OPENROUTER_", "AZURE_")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, timeout_seconds=60):
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class Cli:
    """`cli("eval", path)` runs the command and checks its exit code. `code=None` accepts any."""

    def __init__(self, home, folder, database_url=None):
        self.home, self.folder = home, folder
        self.program = [sys.executable, "-m", "evenhand"]
        dropped = ("DJANGO_", "DATABASE_URL", "EVENHAND_", *PROVIDER_PREFIXES)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
        self.env["EVENHAND_HOME"] = str(home)
        if database_url:
            self.env["DATABASE_URL"] = database_url

    def __call__(self, *args, code=0, env=None, input=None):
        process = self.spawn(
            *args, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        try:
            stdout, stderr = process.communicate(input, timeout=300)
        finally:
            process.kill()
        assert "Traceback" not in stderr, stderr
        assert code is None or process.returncode == code, f"exit {process.returncode}: {stderr}"
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def spawn(self, *args, env=None, **streams):
        command = [*self.program, *map(str, args)]
        return subprocess.Popen(command, env=self.env | (env or {}), cwd=self.folder, text=True, **streams)


class Server:
    def __init__(self, cli, *args):
        self.cli, self.args, self.port = cli, args or ("serve",), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = cli.folder / f"server-{self.port}.log"

    def start(self):
        with self.log.open("a") as log:
            self.process = self.cli.spawn(*self.args, "--port", self.port, stdout=log, stderr=log)
        wait_until(self._is_ready)
        return self

    def kill(self):
        """`kill -9`, then wait until the port is free."""
        self.process.kill()
        self.process.wait()
        wait_until(lambda: not is_listening(self.port))

    def _is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return is_listening(self.port) and httpx.get(f"{self.url}/healthz", timeout=60).status_code == 200
        except (httpx.ConnectError, httpx.ReadError):
            return False  # The command listens for an instant, to see that the port is free.
