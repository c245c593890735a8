"""W9: the report page of an open round with 20,000 votes, after each new vote."""

import json
import statistics
import sys
from pathlib import Path

from benchmarks.product import fresh_home
from benchmarks.results import EVENHAND, Row
from benchmarks.timing import time_process

SCRIPT = Path(__file__).with_name("scripts") / "busy_report.py"


def run(quick: bool) -> list[Row]:
    sizes = ("200", "3") if quick else ("20000", "16")
    with fresh_home() as home:
        first, *later = json.loads(time_process([sys.executable, SCRIPT, *sizes], env=home.env).stdout)
    note = f"{min(later):.2f}–{max(later):.2f} s over {len(later)} visits; first visit {first:.2f} s"
    return [Row("CPU time of the page", EVENHAND, statistics.median(later), note=note)]
