"""W9: the peak memory of the jobs that read or write a whole report, at 500,000 outputs."""

import json
from concurrent.futures import ProcessPoolExecutor

import httpx

from benchmarks.product import Home, fresh_home, serving
from benchmarks.results import EVENHAND, Row
from benchmarks.scale import STUDY, fill_study
from benchmarks.server import server_on, timed
from benchmarks.timing import Timing

Timings = dict[str, Timing]


def run(quick: bool) -> list[Row]:
    with fresh_home() as home, ProcessPoolExecutor(2) as pool:
        list(fill_study(home, 1_000 if quick else 500_000))
        # Two at a time: neither a job's memory nor its CPU time counts its neighbour's.
        lanes = [pool.submit(jobs, home) for jobs in (_saved_report, _record_and_html)]
        return [
            Row(job, EVENHAND, timing.cpu_seconds, "s of CPU", peak_mib=timing.peak_mib)
            for lane in lanes
            for job, timing in lane.result().items()
        ]


def _saved_report(home: Home) -> Timings:
    report, policy = home.scratch / "report.json", home.scratch / "policy.json"
    policy.write_text(json.dumps({"min_quality": 0.1}))
    timings = {
        "`report --json`": home.evenhand("report", STUDY, "--json", save_to=report),
        "`check`": home.evenhand("check", report, "--policy", policy, "--candidate=model-0"),
    }
    with fresh_home() as other:
        timings["`push`"] = other.evenhand("push", report)
        with serving(other) as url:

            def send() -> None:
                timings["`push --server`"] = home.evenhand(
                    "push", report, "--server", url, "--key", other.key
                )

            timings["The server that receives it"] = timed(send)
    return timings


def _record_and_html(home: Home) -> Timings:
    keys, timings = home.scratch / "keys.json", {}
    with server_on(home) as server:
        timings["Publishing, by the API"] = server.api("POST", "studies/{id}/records", json={})
        envelope = httpx.URL(server.json()["envelope_url"]).path
        timings["Then sending the signed file"] = server.request("GET", envelope)
    home.evenhand("signing", "keys", save_to=keys)
    timings["`verify`"] = home.evenhand("verify", server.answer, "--jwks", keys)
    timings["`report --html`"] = home.evenhand("report", STUDY, "--html", home.scratch / "report.html")
    return timings
