"""W2: judge calls to a loopback mock that takes 200 ms over each, 64 at once, with the verdicts stored."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import httpx

from benchmarks.inputs import TWO_CANDIDATES, outputs, write_table
from benchmarks.peer import ENVIRONMENTS, NO_TELEMETRY
from benchmarks.product import free_port, fresh_home, listening, serving
from benchmarks.results import EVENHAND, Row
from benchmarks.timing import Timing, compare, time_process

DELAY_SECONDS = 0.2
CONCURRENCY = 64
MODEL = "gpt-4o-mini"  # One with a list price, so that the time includes working out each call's cost.
POLL_SECONDS = 0.1
THROUGH_API = f"{EVENHAND}, through the API"

Env = dict[str, str]


class Promptfoo:
    """The fastest peer at this workload. It comes from npm."""

    folder = ENVIRONMENTS / "promptfoo"
    command = folder / "node_modules" / ".bin" / "promptfoo"

    def install(self) -> None:
        if not self.command.exists():
            print("Installing promptfoo", file=sys.stderr)
            npm = ["npm", "install", "--silent", "--prefix", str(self.folder), "promptfoo"]
            subprocess.run(npm, check=True, env={**os.environ, **NO_TELEMETRY})

    def label(self) -> str:
        package = json.loads((self.folder / "node_modules" / "promptfoo" / "package.json").read_text())
        return f"promptfoo {package['version']}"

    def judge(self, source: Path, mock: Env) -> Timing:
        """Its `echo` provider hands each stored output to `llm-rubric`. The warm-up migrates its database."""
        with source.open(newline="") as file:
            tests = [{"vars": row} for row in csv.DictReader(file)]
        rubric = {
            "type": "llm-rubric",
            "value": "Answers {{input}} as this does: {{reference}}",
            "provider": f"openai:chat:{MODEL}",
        }
        config = {"prompts": ["{{output}}"], "providers": ["echo"], "defaultTest": {"assert": [rubric]}}
        path = source.with_name("promptfoo.json")
        path.write_text(json.dumps({**config, "tests": tests}))
        own = {
            "PROMPTFOO_CONFIG_DIR": str(source.with_name("promptfoo")),
            "PROMPTFOO_DISABLE_UPDATE": "1",
            "PROMPTFOO_DISABLE_DEBUG_LOG": "1",  # Faster, and writing it can crash the exit.
        }
        options = ["--no-cache", "--no-table", "--no-progress-bar", f"--max-concurrency={CONCURRENCY}"]
        return time_process(
            [self.command, "eval", "--config", path, *options],
            env={**os.environ, **NO_TELEMETRY, **own, **mock},
        )


PROMPTFOO = Promptfoo()
PEERS = [PROMPTFOO]


def _command_line(source: Path, mock: Env) -> Timing:
    with fresh_home() as home:
        home.env.update(mock)
        return home.evenhand("eval", source, f"--judge=openai:{MODEL}", f"--concurrency={CONCURRENCY}")


def _api(source: Path, mock: Env) -> Timing:
    """From the upload to the finished evaluation, on a server that has just started."""
    with fresh_home() as home:
        home.env.update(mock)
        headers = {"Authorization": f"Bearer {home.key}"}
        with serving(home) as url, httpx.Client(base_url=f"{url}/api/v1/", headers=headers) as http:
            http.post("studies", json={"name": "w2"}).raise_for_status()
            started = time.perf_counter()
            http.post(
                "studies/w2/cases", files={"file": (source.name, source.read_bytes())}
            ).raise_for_status()
            spec = {"judges": [f"openai:{MODEL}"], "concurrency": CONCURRENCY}
            evaluation = http.post("studies/w2/evaluations", json=spec).raise_for_status().json()
            while evaluation["state"] in ("queued", "running"):
                time.sleep(POLL_SECONDS)
                evaluation = http.get(f"evaluations/{evaluation['id']}").raise_for_status().json()
            seconds = time.perf_counter() - started
    if evaluation["state"] != "complete":
        raise RuntimeError(f"The evaluation is {evaluation['state']}: {evaluation['message']}")
    return Timing(seconds, 0, "")


def run(quick: bool) -> list[Row]:
    n_calls = 320 if quick else 3000
    limit_seconds = n_calls * DELAY_SECONDS / CONCURRENCY
    port = free_port()
    mock_command = [
        sys.executable,
        "-m",
        "tests.support.mock_provider",
        f"--delay={DELAY_SECONDS}",
        f"--port={port}",
    ]
    with tempfile.TemporaryDirectory() as folder, listening(mock_command, port=port) as url:
        source = write_table(Path(folder, "outputs.csv"), outputs(n_calls // 2, TWO_CANDIDATES))

        def counted(tool: Callable[[Path, Env], Timing]) -> Timing:
            before = httpx.get(f"{url}/stats").json()["calls"]
            timing = tool(source, {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "mock"})
            stats = httpx.get(f"{url}/stats").json()
            if stats["calls"] - before != n_calls or stats["peak"] > CONCURRENCY:
                raise RuntimeError(f"A tool did another job: the mock went from {before} calls to {stats}")
            return timing

        tools = {EVENHAND: _command_line, THROUGH_API: _api, PROMPTFOO.label(): PROMPTFOO.judge}
        runs = {name: partial(counted, tool) for name, tool in tools.items()}
        rows = compare(f"{n_calls:,} judge calls", runs, runs=1 if quick else 3)
    shares = [f"{row.note}; {limit_seconds / row.value:.0%} of the limit" for row in rows]
    return [
        *(
            row._replace(note=note, peak_mib=row.peak_mib or None)
            for row, note in zip(rows, shares, strict=True)
        ),
        Row(rows[0].measure, "The limit", limit_seconds, note="calls × delay ÷ calls at once"),
    ]
