"""Timing whole processes, from start to exit."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.results import Row

Command = Sequence[str | Path]
MAXRSS_PER_MIB = 1024 * 1024 if sys.platform == "darwin" else 1024


class Timing(NamedTuple):
    seconds: float
    peak_mib: float
    stdout: str
    cpu_seconds: float = 0


def time_process(
    command: Command, *, env: Mapping[str, str] | None = None, save_to: Path | None = None
) -> Timing:
    """Run `command` to its end. A failure stops the benchmark, so that a crash is never timed as a result.

    The kernel starts a child's peak memory at its parent's, so call this from a process that is still small,
    and give a long output a file to `save_to`.
    """
    with (
        save_to.open("w+") if save_to else tempfile.TemporaryFile("w+") as stdout,
        tempfile.TemporaryFile("w+") as stderr,
    ):
        started, cpu_before = time.perf_counter(), children_cpu_seconds()
        process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        peak_mib = wait_for_peak(process)
        seconds = time.perf_counter() - started
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode:
            raise RuntimeError(f"{' '.join(map(str, command))} exited {process.returncode}:\n{stderr.read()}")
        printed = "" if save_to else stdout.read()
        return Timing(seconds, peak_mib, printed, children_cpu_seconds() - cpu_before)


def children_cpu_seconds() -> float:
    """Of those that have ended."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def wait_for_peak(process: subprocess.Popen[bytes]) -> float:
    """Wait for its end, and give the most memory that it or any one of its children held, in MiB."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss / MAXRSS_PER_MIB


def compare(measure: str, tools: Mapping[str, Callable[[], Timing]], *, runs: int) -> list[Row]:
    """Each tool's median after a warm-up. The tools take turns, so that a busy moment falls on them all."""
    for run in tools.values():
        run()
    timings: dict[str, list[Timing]] = {tool: [] for tool in tools}
    for _ in range(runs):
        for tool, run in tools.items():
            timings[tool].append(run())
    rows = []
    for tool, taken in timings.items():
        seconds = [timing.seconds for timing in taken]
        peak_mib = max(timing.peak_mib for timing in taken)
        note = f"{min(seconds):.2f}–{max(seconds):.2f} s over {runs} runs" if runs > 1 else "one run"
        rows.append(Row(measure, tool, statistics.median(seconds), peak_mib=peak_mib, note=note))
    return rows
