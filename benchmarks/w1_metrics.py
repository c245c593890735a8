"""W1: import a file of outputs, score it with three simple metrics and store the results."""

import json
import math
import tempfile
from pathlib import Path

from benchmarks.inputs import TWO_CANDIDATES, outputs, write_table
from benchmarks.peer import Peer
from benchmarks.product import fresh_home
from benchmarks.results import EVENHAND, Row
from benchmarks.timing import Timing, compare

PYDANTIC_EVALS = Peer("pydantic-evals", also=("pytest",))
PEERS = [PYDANTIC_EVALS]
SCRIPT = Path(__file__).with_name("scripts") / "pydantic_evals_metrics.py"
PEER_CONCURRENCY = 16  # Faster than 1, 256 or no limit.
METRICS = ("exact", "contains", "token_f1")

Means = dict[str, dict[str, float]]


def _score(n_cases: int, runs: int) -> list[Row]:
    means: dict[str, Means] = {}
    with tempfile.TemporaryDirectory() as folder:
        source = write_table(Path(folder, "outputs.csv"), outputs(n_cases, TWO_CANDIDATES))

        def evenhand() -> Timing:
            with fresh_home() as home:
                timing = home.evenhand("eval", source, *(f"--metric={metric}" for metric in METRICS))
                if "ours" not in means:
                    report = json.loads(home.evenhand("report", source.stem, "--json").stdout)
                    means["ours"] = {
                        row["candidate"]: row["metrics"] for row in report["evaluation"]["candidates"]
                    }
            return timing

        def peer() -> Timing:
            timing = PYDANTIC_EVALS.run(SCRIPT, source, folder, str(PEER_CONCURRENCY))
            means["theirs"] = json.loads(timing.stdout)
            return timing

        tools = {EVENHAND: evenhand, PYDANTIC_EVALS.label(): peer}
        rows = compare(f"{n_cases:,} cases × {len(TWO_CANDIDATES)}", tools, runs=runs)
    ours, theirs = means["ours"], means["theirs"]
    if not all(
        math.isclose(ours[name][key], theirs[name][key]) for name in TWO_CANDIDATES for key in METRICS
    ):
        raise RuntimeError(f"The tools did not do the same job: {ours} against {theirs}")
    return rows


def run(quick: bool) -> list[Row]:
    runs = 1 if quick else 5
    # Smallest first: reading a large report back swells this process, and with it later peaks of memory.
    with fresh_home() as home:
        rows = compare("`--help`", {EVENHAND: lambda: home.evenhand("--help")}, runs=runs)
    return rows + _score(20, runs) + _score(500 if quick else 5000, runs)
