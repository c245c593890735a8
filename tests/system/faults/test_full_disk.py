"""A limit on the size of files stands in for a full disk: it needs no root, and can be lifted."""

import resource
import sys

import pytest

from tests.support.evaluation_runs import rows, save
from tests.support.processes import wait_until
from tests.support.running_site import serving_pid

pytestmark = pytest.mark.sqlite

# Past the log and SQLite's index of 32 KiB, and well short of what the tests write.
ROOM_BYTES = 64 * 1024


def leave_room(pid, n_bytes):
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (n_bytes, resource.RLIM_INFINITY))


def test_a_server_says_so_stops_paying_and_recovers_by_itself(site, judge):
    pid = serving_pid(site.add_server())
    site.add_study("s", 100)
    crowd = site.start_voting("s", reviewers=10, votes_per_pair=3)
    evaluation = site.start_judging("s", concurrency=2)
    stored = wait_until(lambda: site.stored_replies(evaluation))

    leave_room(pid, ROOM_BYTES)
    wait_until(lambda: any("disk is full" in page for page in crowd.refusals))
    refused = site.ask("POST", "studies/s/cases", {"rows": rows(300, ("alpha", "beta"))})
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
    assert "disk is full" in refused.json()["detail"]
    wait_until(lambda: any(evaluation in entry["message"] for entry in site.log_entries()))
    assert site.call("studies/s/report")["study"]["n_cases"] == 100
    paid = judge.calls

    leave_room(pid, resource.RLIM_INFINITY)
    crowd.finish()
    assert site.stored_reasons() == sorted(crowd.acknowledged)
    assert len(crowd.acknowledged) == 300
    ended = site.ended(evaluation)
    assert (ended["state"], judge.calls) == ("failed", paid)
    assert "disk was full" in ended["message"]
    assert stored <= (kept := site.stored_replies(evaluation))

    judge.delay = 0
    assert site.ended(site.call(f"evaluations/{evaluation}/retry", {})["id"])["state"] == "complete"
    assert judge.calls == paid + 200 - len(kept)
    site.assert_judged_once_each("s", 200)


def test_a_command_says_so_and_leaves_nothing_half_done(cli):
    cli("eval", save(cli, "s.json", rows(2)))
    program = cli.program
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({ROOM_BYTES},) * 2)"
    cli.program = [sys.executable, "-c", f"{limit}; from evenhand.cli.main import main; main()"]
    assert "disk is full" in cli("eval", save(cli, "s.json", rows(2000)), code=3).stderr
    assert "disk is full" in cli("backup", "copy.zip", code=3).stderr
    assert {path.name for path in cli.folder.iterdir()} == {"home", "s.json"}

    cli.program = program
    assert '"n_cases":2,' in cli("report", "s", "--json").stdout.replace(" ", "")
    cli("eval", "s.json")
