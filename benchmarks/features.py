"""Files, rounds, ratings, "why" and teaching on long real text, through every interface."""

import gzip
import json
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx

from benchmarks.growth import Group, Growth, Jobs, markdown_table, time_groups
from benchmarks.inputs import write_table
from benchmarks.product import Home, free_port, listening
from benchmarks.real_text import FIVE, Row, copies, ratings, reasoned_votes, replies, traces
from benchmarks.server import Server, mcp_on, server_on
from benchmarks.timing import Timing, time_process

__all__ = ["markdown_table", "run"]

STUDY = "study"
LIBRARY = Path(__file__).with_name("scripts") / "library_jobs.py"
QUESTIONS = [
    "Which answer is better?",
    {"name": "clear", "type": "scale", "min": 1, "max": 5, "text": "How clear is it?"},
    {"name": "errors", "type": "marks", "options": ["wrong"], "text": "Mark what is wrong."},
]
SPECIALISTS = [
    {"name": f"{tag} {number}", "tags": [tag]}
    for tag in ("generic", "knowledge", "roleplay")
    for number in range(3)
]
PLANS: dict[str, dict[str, Any]] = {
    "`minutes`": {"reviewers": 5, "minutes": 20},
    "`only_new`": {"reviewers": 5, "only_new": True},
    "`against`": {"reviewers": 5, "against": "gpt4"},
    "specialities": {"reviewers": SPECIALISTS},
    "ratings": {"reviewers": 5, "questions": QUESTIONS},
}
STUDY_PAGES = """
    report why rounds/new judges/new data case?id=c1 cases cases?lost=bard cases?reason=flow
    cases?rating=clear<3 cases?rating=faults=tone&about=bard cases?q=never cases?only=regressions
"""

# The benchmark's own process must stay small, so large libraries get a process of their own.
_TO_COLUMNS = """
import polars, sys
frame = polars.read_ndjson(sys.argv[1])
frame.write_parquet(sys.argv[2])
frame.write_ipc(sys.argv[3])
"""
_FILL_IN = """
import openpyxl, sys
book = openpyxl.load_workbook(sys.argv[1])
for header in (cell for sheet in book for row in sheet["1:9"] for cell in row if cell.value == "Choice"):
    for row in range(header.row + 1, header.parent.max_row + 1):
        header.parent.cell(row, header.column, "A")
book.save(sys.argv[1])
"""


def _python(home: Home, *arguments: str | Path) -> Timing:
    return time_process([sys.executable, *arguments], env=home.env)


def _import(home: Home, file: str, rows: Iterator[Row], *options: str) -> Timing:
    return home.evenhand("data", "import", STUDY, write_table(home.scratch / file, rows), *options)


def readers(home: Home, n_cases: int) -> Jobs:
    lines = write_table(home.scratch / "a.jsonl", replies(n_cases))
    parquet, arrow, packed = (home.scratch / name for name in ("a.parquet", "a.arrow", "a.jsonl.gz"))
    _python(home, "-c", _TO_COLUMNS, lines, parquet, arrow)
    with lines.open("rb") as plain, gzip.open(packed, "wb", compresslevel=1) as file:
        shutil.copyfileobj(plain, file)

    def of_model(name: str) -> Path:
        own = (row for row in replies(n_cases) if row.pop("candidate") == name)
        return write_table(home.scratch / f"{name}.csv", own)

    files = {
        "JSON Lines": [lines],
        "gzip": [packed],
        "Parquet": [parquet],
        "Arrow": [arrow],
        "a file for each model": list(map(of_model, FIVE)),
        "OpenTelemetry traces": [write_table(home.scratch / "traces.jsonl", traces(replies(n_cases)))],
    }
    for kind, paths in files.items():
        yield f"`data import` of {kind}", home.evenhand("data", "import", kind, *paths)


def changes(home: Home, n_cases: int) -> Jobs:
    _import(home, "a.csv", replies(n_cases))
    changed = write_table(home.scratch / "changed.csv", replies(n_cases, first_copy=n_cases))
    replacing = ("data", "import", STUDY, changed, "--replace")
    yield "`data import --replace`", home.evenhand(*replacing)
    yield "`data undo`", home.evenhand("data", "undo", STUDY)
    with server_on(home) as server, changed.open("rb") as file:
        upload = {"files": {"file": file}, "data": {"replace": "true"}}
        yield "`POST cases/preview`", server.api("POST", "studies/{id}/cases/preview", **upload)
        server.sign_in()
        server.request("GET", "/studies/new")
        yield "Dropping a file on a page", server.submit({}, files={"file": file})


def metrics(home: Home, n_cases: int) -> Jobs:
    for metric, reference in (("numeric", "42"), ("choice", "B")):
        rows = (row | {"reference": reference} for row in replies(n_cases))
        file = write_table(home.scratch / f"{metric}.csv", rows)
        yield f"`eval --metric {metric}`", home.evenhand("eval", file, f"--metric={metric}")
    file = write_table(home.scratch / "a.jsonl", replies(n_cases))
    yield "Python's `evaluate`, one function", _python(home, LIBRARY, "evaluate", file)


def reviewed_study(home: Home, n_cases: int) -> Jobs:
    out = home.scratch / "out"
    file = write_table(home.scratch / f"{STUDY}.csv", replies(n_cases))
    yield "`eval` with a judge", home.evenhand("eval", file, "--judge=demo:judge")
    yield "`eval STUDY`", home.evenhand("eval", STUDY)
    for kind, rows in (("votes with reasons", reasoned_votes(n_cases)), ("ratings", ratings(n_cases))):
        file = write_table(home.scratch / f"{kind}.csv", rows)
        yield f"`votes` of {kind}", home.evenhand("votes", STUDY, file)
    yield "`export --format ratings`", home.evenhand("export", STUDY, "--format=ratings", save_to=out)
    again = write_table(home.scratch / "again.csv", reasoned_votes(n_cases // 10, seed=3))
    yield "`votes` of a second review, with standings", home.evenhand("votes", STUDY, again)
    yield "`report --why`", home.evenhand("report", STUDY, "--why")
    yield "`themes`", home.evenhand("themes", STUDY, "--judge=demo:judge")
    yield "`teach`", home.evenhand("teach", STUDY, "--judge=demo:judge", "--name=house")
    yield "Python's `report`", _python(home, LIBRARY, "report", STUDY)
    with server_on(home) as server:
        server.sign_in()
        for page in STUDY_PAGES.split():
            yield f"Page `{page}`", server.revisit(f"/studies/{{id}}/{page}")
        yield "`GET why`", server.api("GET", "studies/{id}/why")
        for name, plan in PLANS.items():
            yield f"`POST rounds` with {name}", server.api("POST", "studies/{id}/rounds", json=plan)
    yield "Python's `review`", _python(home, LIBRARY, "review", STUDY)
    with mcp_on(home) as call:
        for tool in ("get_standings", "get_why", "open_round"):
            yield f"MCP's `{tool}`", call(tool, {"study": STUDY})


def _reviewing(server: Server, kind: str) -> Jobs:
    plan = {"reviewers": 3, "questions": QUESTIONS}
    yield f"`POST rounds` on {kind}", server.api("POST", "studies/{id}/rounds", json=plan)
    server.request("GET", httpx.URL(server.json()["links"][0]).path)
    yield f"A first pair of {kind}", server.submit({})
    votes = [server.submit({"choice": "a"}) for _ in range(9)]
    yield f"A vote and the next pair of {kind}", sorted(votes, key=lambda vote: vote.cpu_seconds)[4]
    server.sign_in()
    for page in ("cases", "report"):
        yield f"Page `{page}` of {kind}", server.revisit(f"/studies/{{id}}/{page}")


def conversations(home: Home, n_cases: int) -> Jobs:
    rows = copies("mtrag/outputs.jsonl", n_cases)
    cited = (row | {"sources": row["context"][number % 3 :]} for number, row in enumerate(rows))
    yield "`data import` of conversations with sources", _import(home, "a.jsonl", cited)
    with server_on(home) as server:
        yield from _reviewing(server, "conversations")


def agent_runs(home: Home, n_cases: int) -> Jobs:
    reference = [{"name": "get_user_details", "arguments": {"user_id": "mia_li_3668"}}]
    rows = (row | {"reference": reference} for row in copies("airline/outputs.jsonl", n_cases))
    yield "`data import` of agent runs", _import(home, "a.jsonl", rows)
    yield "`eval --metric tool_calls`", home.evenhand("eval", STUDY, "--metric=tool_calls")
    with server_on(home) as server:
        yield from _reviewing(server, "agent runs")


def long_runs(home: Home, n_messages: int) -> Jobs:
    messages = (one for row in copies("airline/outputs.jsonl", n_messages * 2) for one in row["output"])
    rows = (
        row | {"output": [next(messages) for _ in range(n_messages)]}
        for row in copies("airline/outputs.jsonl", 12)
    )
    _import(home, "a.jsonl", rows)
    with server_on(home) as server:
        yield from _reviewing(server, "long runs")


def _open_round(home: Home, *options: str | Path) -> str:
    home.evenhand("review", STUDY, *options)
    return str(re.findall(r"\brd_\w+", home.evenhand("round", "list", STUDY).stdout)[0])


def workbooks(home: Home, n_pairs: int) -> Jobs:
    _import(home, "a.csv", replies(n_pairs // 10))
    round, book = _open_round(home, "--reviewer=One"), home.scratch / "one.xlsx"
    yield "`round sheet`", home.evenhand("round", "sheet", round, "One", "--out", book)
    _python(home, "-c", _FILL_IN, book)
    yield "`round collect`", home.evenhand("round", "collect", round, book)
    if json.loads(home.evenhand("report", STUDY, "--json").stdout)["reviews"][0]["n_votes"] < n_pairs / 2:
        raise RuntimeError("The workbook's votes were not stored.")


def invitations(home: Home, n_reviewers: int) -> Jobs:
    _import(home, "a.csv", replies(80))
    people = ({"name": f"Person {n}", "email": f"p{n}@example.org"} for n in range(n_reviewers))
    round = _open_round(home, "--reviewers-from", write_table(home.scratch / "panel.csv", people))
    port = free_port()
    home.env.update(EMAIL_URL=f"smtp://127.0.0.1:{port}", EVENHAND_MAIL_FROM="reviews@example.org")
    sink = [sys.executable, "-m", "aiosmtpd", "-nl", f"127.0.0.1:{port}", "-c", "aiosmtpd.handlers.Sink"]
    with listening(sink, port=port):
        yield "`round invite`", home.evenhand("round", "invite", round, "--yes")


GROUPS = [
    Group(readers, 500, "cases × 5", quick=5),
    Group(changes, 500, "cases × 5", quick=5),
    Group(metrics, 500, "cases × 5", quick=5),
    Group(reviewed_study, 500, "cases × 5", quick=30),
    Group(conversations, 500, "cases × 3", quick=10),
    Group(agent_runs, 200, "cases × 2", quick=12),
    Group(long_runs, 30, "messages a run", quick=5),
    Group(workbooks, 100, "pairs", quick=10),
    Group(invitations, 6, "reviewers", quick=3),
]


def run(quick: bool) -> list[Growth]:
    return time_groups(GROUPS, quick)
