"""W9: the peak memory of the jobs that read or write a whole report, at 500,000 outputs."""

from benchmarks.product import fresh_home
from benchmarks.results import EVENHAND, Row
from benchmarks.scale import check, fill_study, html_and_records


def run(quick: bool) -> list[Row]:
    with fresh_home() as home:
        list(fill_study(home, 1_000 if quick else 500_000))
        jobs = [*html_and_records(home), ("`check`", check(home, home.scratch / "report.json"))]
    return [Row(job, EVENHAND, timing.seconds, peak_mib=timing.peak_mib) for job, timing in jobs]
