"""Every team page over HTTP, in a team with 10,000 evaluations and a study of 50,000 cases."""

import json
import statistics
import sys
import time
from pathlib import Path

import httpx

from benchmarks.product import fresh_home, serving
from benchmarks.results import EVENHAND, Row
from benchmarks.timing import time_process

SEED = Path(__file__).with_name("scripts") / "seed_pages.py"

# To time another page, add its address. The names in braces are those that the seed script prints:
# `study` has the 50,000 cases, and `busy_study` has a tenth of the evaluations.
PAGES = """
    /
    /?page=150
    /?tag=RUN-1
    /?strategy=debate
    /?q=never
    /?q=école
    /?q=study&tag=run-1&strategy=chain
    /studies
    /studies?q=study&page=30
    /studies/new
    /studies/{study}/report
    /studies/{study}/cases
    /studies/{study}/cases?page=2000
    /studies/{study}/cases?q=the
    /studies/{study}/cases?q=école
    /studies/{study}/cases?q=привет
    /studies/{study}/cases?tag=topic-3
    /studies/{study}/cases?only=errors
    /studies/{study}/cases?only=regressions
    /studies/{study}/cases?only=regressions&against=alpha
    /studies/{study}/cases?only=disagreement
    /studies/{study}/cases?only=flags
    /studies/{study}/cases?only=errors&only=regressions&tag=topic-5&q=question
    /studies/{study}/case?id=c100
    /studies/{study}/history
    /studies/{busy_study}/history
    /studies/{study}/data
    /studies/{study}/evaluations
    /studies/{busy_study}/evaluations
    /studies/{study}/evaluations/new
    /studies/{study}/rounds
    /studies/{study}/rounds/new
    /studies/{study}/baseline
    /studies/{study}/compare?a={earlier}&b={evaluation}
    /studies/{study}/decision
    /studies/{study}/records
    /studies/{study}/records/new
    /studies/{study}/delete
    /evaluations/{evaluation}
    /evaluations/{evaluation}/delete
    /rounds/{round}
    /standards
    /account
    /team
    /team/keys
    /team/audit
"""


def time_pages(url: str, ids: dict[str, str], runs: int) -> list[Row]:
    """The median of the visits after the first, which is given too, as it fills any cache."""
    rows = []
    cookies = {"sessionid": ids["session"]}
    with httpx.Client(base_url=url, cookies=cookies, trust_env=False, timeout=300) as client:
        for page in PAGES.split():
            first, *later = (_visit(client, page.format(**ids)) for _ in range(runs + 1))
            note = f"first visit {first:,.0f} ms"
            rows.append(Row(f"`{page}`", EVENHAND, statistics.median(later), "ms", note=note))
    return rows


def _visit(client: httpx.Client, path: str) -> float:
    started = time.perf_counter()
    # A redirect raises too, so that the sign-in page is never timed in another's place.
    client.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - started)


def run(quick: bool) -> list[Row]:
    sizes = ("1000", "1000") if quick else ("10000", "50000")
    with fresh_home() as home:
        ids = json.loads(time_process([sys.executable, SEED, *sizes], env=home.env).stdout)
        with serving(home) as url:
            return time_pages(url, ids, runs=1 if quick else 5)
