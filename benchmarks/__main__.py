"""Run the workloads and print a Markdown table for each.

A workload exposes `run(quick: bool) -> list[Row]`. It may list the peers that it needs in `PEERS`, and have a
`markdown_table` of its own.
"""

import argparse
import os
import platform
import re
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from types import ModuleType

from benchmarks.results import markdown_table

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "benchmarks" / "README.md"
WORKLOADS = {
    "w1": "w1_metrics",
    "w2": "w2_judges",
    "w3": "w3_voting",
    "w4": "w4_ranking",
    "w5": "w5_votes_needed",
    "w6": "w6_reading",
    "w7": "w7_next_day",
    "w8": "w8_python",
    "w9": "w9_busy_report",
    "w9-memory": "w9_memory",
    "pages": "pages",
    "features": "features",
    "scale": "scale",
}
# A network namespace with loopback alone: some peers call their telemetry hosts even when told not to.
ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def main() -> int:
    options = _options()
    # Without cached bytecode every run would time Python's compiler, which no installed program pays for.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if options.inside:
        workload = _workload(options.names[0])
        print(getattr(workload, "markdown_table", markdown_table)(workload.run(options.quick)))
        return 0
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
    failed = False
    for name in options.names or WORKLOADS:
        for peer in getattr(_workload(name), "PEERS", ()):
            peer.install()
        # A process for each workload, so that one's memory is not counted in the next one's peaks.
        command = [sys.executable, "-m", "benchmarks", name, "--inside", *["--quick"] * options.quick]
        isolation = [] if options.no_isolation else ISOLATED
        started = time.perf_counter()
        done = subprocess.run([*isolation, *command], cwd=ROOT, stdout=subprocess.PIPE, text=True)
        print(f"\n## {name}, in {time.perf_counter() - started:.0f} s\n\n{done.stdout}", end="", flush=True)
        failed |= done.returncode != 0
        if options.write and done.returncode == 0:
            _write(name, done.stdout)
    return int(failed)


def _options() -> argparse.Namespace:
    known = ", ".join(WORKLOADS)
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Time Evenhand and its peers.")
    parser.add_argument("names", nargs="*", type=str.lower, help=f"any of {known} (default: all)")
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--quick", action="store_true", help="small inputs and one run, to see that it works")
    size.add_argument("--write", action="store_true", help="also put the tables in benchmarks/README.md")
    parser.add_argument("--no-isolation", action="store_true", help="for systems without `unshare` and `ip`")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in WORKLOADS]:
        parser.error(f"no workload {', '.join(unknown)}; there are {known}")
    return options


def _workload(name: str) -> ModuleType:
    return import_module(f"benchmarks.{WORKLOADS[name]}")


def _write(name: str, table: str) -> None:
    """Replace the table that follows the workload's marker."""
    marker = f"<!-- benchmark: {name} -->\n\n"
    before, after = PAGE.read_text().split(marker)
    rest = re.sub(r"\A(\|.*\n)*\n?", "", after)
    PAGE.write_text(before + marker + table + (rest and f"\n{rest}"))


if __name__ == "__main__":
    sys.exit(main())
