import json

import httpx
import pytest

from tests.support.own_postgres import PASSWORD, own_postgres
from tests.support.processes import Cli, wait_until
from tests.support.running_site import Site

pytestmark = pytest.mark.postgres


def test_postgresql_crashes_and_comes_back_and_nothing_needs_restarting(judge, tmp_path):
    with own_postgres() as postgres, Site(cli := Cli(tmp_path / "home", tmp_path, postgres.url)) as site:
        cli.env |= judge.env
        server, worker = site.add_server(), site.add_worker()
        site.add_study("s", 100)
        crowd = site.start_voting("s", reviewers=20, votes_per_pair=4)
        evaluation = site.start_judging("s", concurrency=2)
        stored = wait_until(lambda: site.stored_replies(evaluation))

        postgres.crash()
        wait_until(lambda: any("cannot reach its database" in page for page in crowd.refusals))
        refused = site.ask("GET", "studies")
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
        assert "database is not available" in refused.json()["detail"]
        assert httpx.get(f"{server.url}/healthz").status_code == 503
        said = cli("report", "s", code=3).stderr
        assert "database is not available" in said
        assert "Connection refused" in said
        assert judge.calls < 200
        postgres.start()

        crowd.finish()
        assert site.stored_reasons() == sorted(crowd.acknowledged)
        assert len(crowd.acknowledged) == 400
        wait_until(
            lambda: site.sql(
                "SELECT 1 FROM procrastinate_workers WHERE last_heartbeat > pg_postmaster_start_time()"
            )
        )
        judge.delay = 0
        assert site.ended(evaluation)["state"] == "complete"
        assert stored <= site.stored_replies(evaluation)
        site.assert_judged_once_each("s", 200)
        assert worker.poll() is None
        entries = site.log_entries()
        assert [entry for entry in entries if "exception" in entry] == []
        assert PASSWORD not in json.dumps(entries) + said
