"""Everything else that users call, once at a usual size and once at ten times it."""

import json
from collections.abc import Iterator
from typing import Any

from benchmarks.growth import Group, Growth, Jobs, markdown_table, time_groups
from benchmarks.inputs import TWO_CANDIDATES, outputs, votes, write_table
from benchmarks.product import COMMAND, Home
from benchmarks.server import server_on
from benchmarks.timing import Timing, time_process

__all__ = ["markdown_table", "run"]

STUDY = "study"
METRICS = (
    *("exact", "contains", "regex:pattern=^[a-m]", "token_f1", "edit_similarity"),
    *("wer", "cer", "rouge_l", "chrf", "bleu"),
)
JSON_METRICS = ("json_valid", 'json_schema:schema={"type":"object"}', "json_fields")


def _candidates(n: int) -> dict[str, float]:
    return {f"model-{number}": 0.3 + 0.5 * number / n for number in range(n)}


def _evaluate(home: Home, name: str, records: Iterator[dict[str, str]], *options: str) -> Timing:
    return home.evenhand("eval", write_table(home.scratch / name, records), *options)


def _vote(home: Home, n_votes: int, n_cases: int, n_candidates: int) -> Timing:
    file = write_table(home.scratch / "votes.csv", votes(n_votes, n_cases, _candidates(n_candidates)))
    return home.evenhand("votes", STUDY, file)


def _call(home: Home, method: str, path: str, **request: Any) -> Timing:
    """One call to a server that has just started. The answer is left in a file."""
    with server_on(home) as server:
        return server.api(method, path, **request)


def fill_study(home: Home, n_outputs: int) -> Jobs:
    """Ten candidates, and two votes for each output."""
    n_cases = n_outputs // 10
    yield "`eval` of CSV", _evaluate(home, f"{STUDY}.csv", outputs(n_cases, _candidates(10)))
    yield "`votes`", _vote(home, 2 * n_outputs, n_cases, 10)


def large_study(home: Home, n_outputs: int) -> Jobs:
    out = home.scratch / "out"
    yield from fill_study(home, n_outputs)
    yield "`report`", home.evenhand("report", STUDY)
    yield "`report --markdown`", home.evenhand("report", STUDY, "--markdown")
    yield "`report --csv`", home.evenhand("report", STUDY, "--csv", out)
    yield "`report --json`", home.evenhand("report", STUDY, "--json", save_to=out)
    yield "`export` as CSV", home.evenhand("export", STUDY, save_to=out)
    yield "`export` as pairs", home.evenhand("export", STUDY, "--format=pairs", save_to=out)
    yield "`GET report`", _call(home, "GET", "studies/{id}/report")
    yield "`GET report?evidence=false`", _call(home, "GET", "studies/{id}/report?evidence=false")
    yield "`GET cases`", _call(home, "GET", "studies/{id}/cases")
    estimate = {"judges": ["demo:judge"], "dry_run": True}
    yield "`POST evaluations`, dry run", _call(home, "POST", "studies/{id}/evaluations", json=estimate)
    yield "`POST plan`", _call(home, "POST", "studies/{id}/plan", json={})
    yield "`review`", home.evenhand("review", STUDY, "--reviewers=5")
    yield "`backup`", home.evenhand("backup", backup := home.scratch / "backup.zip")
    elsewhere = home.env | {"EVENHAND_HOME": str(home.scratch / "restored")}
    yield "`restore`", time_process([COMMAND, "restore", backup], env=elsewhere)


def workbooks(home: Home, n_outputs: int) -> Jobs:
    yield "`eval` of XLSX", _evaluate(home, f"{STUDY}.xlsx", outputs(n_outputs // 10, _candidates(10)))
    yield "`export` as XLSX", home.evenhand("export", STUDY, "--out", home.scratch / "out.xlsx")


def uploads(home: Home, n_outputs: int) -> Jobs:
    n_cases = n_outputs // 10
    _evaluate(home, f"{STUDY}.csv", outputs(1, _candidates(10)))
    with write_table(home.scratch / "more.csv", outputs(n_cases, _candidates(10))).open("rb") as file:
        yield "`POST cases`", _call(home, "POST", "studies/{id}/cases", files={"file": file})
    with write_table(home.scratch / "v.csv", votes(2 * n_outputs, n_cases, _candidates(10))).open(
        "rb"
    ) as file:
        yield "`POST votes`", _call(home, "POST", "studies/{id}/votes", files={"file": file})
    yield (
        "`GET report?evidence=false`, the first after them",
        _call(home, "GET", "studies/{id}/report?evidence=false"),
    )


def metrics(home: Home, n_outputs: int) -> Jobs:
    as_json = (
        row | {column: json.dumps(dict(enumerate(row[column].split()))) for column in ("reference", "output")}
        for row in outputs(n_outputs // 2, TWO_CANDIDATES)
    )
    texts = write_table(home.scratch / "texts.csv", outputs(n_outputs // 2, TWO_CANDIDATES))
    documents = write_table(home.scratch / "documents.csv", as_json)
    for metric in (*METRICS, *JSON_METRICS):
        name, file = metric.partition(":")[0], documents if metric in JSON_METRICS else texts
        yield f"`eval --metric {name}`", home.evenhand("eval", file, f"--study={name}", f"--metric={metric}")


def many_candidates(home: Home, n: int) -> Jobs:
    yield "`eval` of 100 cases", _evaluate(home, f"{STUDY}.csv", outputs(100, _candidates(n)))
    yield "`votes`, 500 a candidate", _vote(home, 500 * n, 100, n)
    yield "`review --adaptive`", home.evenhand("review", STUDY, "--adaptive")
    yield "`report --html`", home.evenhand("report", STUDY, "--html", home.scratch / "out.html")


def long_texts(home: Home, n_words: int) -> Jobs:
    yield "`eval` of 200 outputs", _evaluate(home, f"{STUDY}.csv", outputs(100, TWO_CANDIDATES, n_words))
    yield "`review`", home.evenhand("review", STUDY)
    yield "`report --html`", home.evenhand("report", STUDY, "--html", home.scratch / "out.html")


def long_history(home: Home, n: int) -> Jobs:
    _evaluate(home, f"{STUDY}.csv", outputs(100, _candidates(2)))
    with server_on(home) as server:
        for seed in range(n):
            server.api("POST", "studies/{id}/evaluations", json={"metrics": ["exact"]})
            file = list(votes(200, 100, _candidates(2), seed))
            server.api("POST", "studies/{id}/votes", json={"votes": file})
    yield "`report`, the first", home.evenhand("report", STUDY)
    yield "`report`, again", home.evenhand("report", STUDY)
    yield "`export` of the evaluations", home.evenhand("export")


GROUPS = [
    Group(large_study, 50_000, "outputs", quick=200),
    Group(uploads, 5_000, "outputs", quick=100),
    Group(workbooks, 5_000, "outputs", quick=100),
    Group(metrics, 2_000, "outputs", quick=40),
    Group(many_candidates, 20, "candidates", quick=2),
    Group(long_texts, 1_000, "words an output", quick=20),
    Group(long_history, 10, "rounds and evaluations", quick=2),
]


def run(quick: bool) -> list[Growth]:
    return time_groups(GROUPS, quick)
