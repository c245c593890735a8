"""W8: a pytest file that scores a function and requires a quality, as a whole process."""

import resource
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.inputs import outputs, write_table
from benchmarks.results import EVENHAND, Row
from benchmarks.timing import Timing, compare, time_process
from benchmarks.w1_metrics import PYDANTIC_EVALS

PEERS = [PYDANTIC_EVALS]
SCRIPTS = Path(__file__).with_name("scripts")
IMPORT = "import time; start = time.perf_counter(); import {}; print(time.perf_counter() - start)"


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _test(n_cases: int, function: str, runs: int) -> list[Row]:
    cpu: defaultdict[str, list[float]] = defaultdict(list)
    printed: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as folder:
        rows = list(outputs(n_cases, {"app": 0.7}))
        write_table(Path(folder, "answers.csv"), iter(rows))
        write_table(
            Path(folder, "cases.csv"),
            ({key: row[key] for key in ("id", "input", "reference")} for row in rows),
        )

        def pytest(tool: str, python: str | Path, script: str) -> Timing:
            test = Path(folder, f"test_{script}")
            test.write_bytes((SCRIPTS / script).read_bytes())
            before = _cpu_seconds()
            command = [python, "-m", "pytest", "-qs", "--disable-plugin-autoload", "--rootdir", folder, test]
            timing = time_process(
                command,
                env=PYDANTIC_EVALS.env | {"FUNCTION": function, "SAY_QUALITY": "" if cpu[tool] else "1"},
            )
            cpu[tool].append(_cpu_seconds() - before)
            printed.setdefault(tool, timing.stdout.split()[0])  # Of the run that warms up.
            return timing

        peer = PYDANTIC_EVALS.label()
        tools: dict[str, Callable[[], Timing]] = {
            EVENHAND: partial(pytest, EVENHAND, sys.executable, "evenhand_function.py"),
            peer: partial(pytest, peer, PYDANTIC_EVALS.python, "pydantic_evals_function.py"),
        }
        found = compare(f"{n_cases:,} cases, {function} function", tools, runs=runs)
    if len(set(printed.values())) > 1:
        raise RuntimeError(f"The tools did not find the same quality: {printed}")
    return found + [
        Row(f"CPU time, {function}", tool, statistics.median(taken[1:])) for tool, taken in cpu.items()
    ]


def run(quick: bool) -> list[Row]:
    runs = 1 if quick else 5
    imports = [
        float(time_process([sys.executable, "-c", IMPORT.format("evenhand")]).stdout) for _ in range(runs)
    ]
    return [
        *(row for function in ("plain", "async") for row in _test(500 if quick else 5000, function, runs)),
        Row("`import evenhand`", EVENHAND, 1000 * statistics.median(imports), "ms"),
    ]
