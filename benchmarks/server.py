"""Timing single requests to a program that keeps running: the server, or MCP. It needs Linux's /proc."""

import json
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from benchmarks.product import COMMAND, Home, serving
from benchmarks.timing import Timing

_HIDDEN = re.compile(r'<input type="hidden" name="([^"]+)" value="([^"]*)"')


def _descendants(pid: str = "self") -> Iterator[int]:
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in children.read_text().split():
            yield from (int(child), *_descendants(child))


def timed(work: Callable[[], object]) -> Timing:
    """What `work` costs the processes that this one has started. The peak is that of the largest."""
    pids = list(_descendants())

    def cpu_seconds() -> float:
        # The clock that clock_getcpuclockid(3) gives, which Python lacks.
        return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)

    for pid in pids:
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # Forgets its peak so far.
    started, cpu_before = time.perf_counter(), cpu_seconds()
    work()
    seconds, cpu = time.perf_counter() - started, cpu_seconds() - cpu_before
    peaks = (re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0] for pid in pids)
    return Timing(seconds, max(map(int, peaks)) / 1024, "", cpu)


class Server:
    """`{id}` in a path is that of the team's first study. The latest answer is in the file `answer`."""

    def __init__(self, home: Home, http: httpx.Client) -> None:
        self._home, self._http, self.answer, self.path = home, http, home.scratch / "answer", ""
        self._key = {"Authorization": f"Bearer {home.key}"}
        [self._study, *_] = http.get("/api/v1/studies", headers=self._key).json()["results"]

    def request(self, method: str, path: str, **request: Any) -> Timing:
        def send() -> None:
            with (
                self._http.stream(method, path.format(id=self._study["id"]), **request) as response,
                self.answer.open("wb") as file,
            ):
                file.writelines(response.iter_bytes())
            self.path = response.url.path
            if response.is_error or self.path == "/sign-in":
                raise RuntimeError(f"{method} {path} gave {response.status_code}:\n{self.answer.read_text()}")

        return timed(send)

    def api(self, method: str, path: str, **request: Any) -> Timing:
        return self.request(method, f"/api/v1/{path}", headers=self._key, **request)

    def json(self) -> Any:
        return json.loads(self.answer.read_bytes())

    def sign_in(self) -> None:
        self.request("GET", httpx.URL(self._home.evenhand("login").stdout.split()[0]).path)
        self.submit({})

    def revisit(self, path: str) -> Timing:
        self.request("GET", path)
        return self.request("GET", path)

    def submit(self, fields: dict[str, str], **request: Any) -> Timing:
        """Send the page's form, and follow it to the next page."""
        hidden = dict(_HIDDEN.findall(self.answer.read_text()))
        return self.request("POST", self.path, data=hidden | fields, **request)


@contextmanager
def server_on(home: Home) -> Iterator[Server]:
    with (
        serving(home) as url,
        httpx.Client(base_url=url, trust_env=False, follow_redirects=True, timeout=600) as http,
    ):
        yield Server(home, http)


@contextmanager
def mcp_on(home: Home) -> Iterator[Callable[[str, dict[str, Any]], Timing]]:
    """Gives a function that calls a tool."""
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, "mcp"], env=home.env, **pipes) as process:

        def ask(method: str, parameters: dict[str, Any]) -> None:
            assert process.stdout
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
            print(json.dumps(message), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            if "error" in answer or answer["result"].get("isError"):
                raise RuntimeError(f"{message} gave {answer}")

        client = {"name": "benchmark", "version": "1"}
        ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        yield lambda tool, given: timed(lambda: ask("tools/call", {"name": tool, "arguments": given}))
