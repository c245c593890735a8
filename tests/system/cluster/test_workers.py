import pytest

from tests.support.processes import wait_until

pytestmark = pytest.mark.postgres


def wait_for_more(site, evaluation):
    """Until some runner stores replies."""
    n_stored = len(site.stored_replies(evaluation))
    wait_until(lambda: len(site.stored_replies(evaluation)) > n_stored)


def test_a_runner_that_loses_its_lock_stops_and_one_that_is_stopped_wastes_nothing(site, judge):
    site.add_server()
    site.add_worker()
    site.add_worker()
    site.add_study("s", 200)
    judge.delay = 0.1
    evaluation = site.start_judging("s", concurrency=2)
    wait_for_more(site, evaluation)

    site.sql(f"SELECT pg_terminate_backend({site.runner()[1]})")
    wait_until(lambda: any(evaluation in entry["message"] for entry in site.log_entries()))
    n_stored = len(site.stored_replies(evaluation))
    lost = judge.calls - n_stored
    for _ in site.workers:
        wait_for_more(site, evaluation)
        worker, _ = site.runner()
        worker.terminate()
        assert worker.wait(60) == 0

    # No worker is left, so the server takes it up.
    judge.delay = 0
    assert site.ended(evaluation)["state"] == "complete"
    assert judge.calls - 400 <= lost < 40
    site.assert_judged_once_each("s", 400)


def test_a_spend_cap_and_a_providers_limit_hold_across_killed_workers(site, judge):
    site.cli.env["EVENHAND_PROVIDER_CONCURRENCY"] = "openai=3"
    site.add_server()
    site.add_worker("--evaluations", 1)
    site.add_worker("--evaluations", 1)
    site.add_study("capped", 200)
    site.add_study("other", 40)
    capped = site.start_judging("capped", max_spend_usd=0.15, concurrency=3)
    wait_for_more(site, capped)
    first, _ = site.runner()

    other = site.start_judging("other")
    wait_for_more(site, other)
    assert site.call(f"evaluations/{capped}")["state"] == "running"
    assert judge.peak == 3
    first.kill()

    assert site.ended(other)["state"] == "complete"
    ended = site.ended(capped)
    assert ended["state"] == "partial"
    assert "cap" in ended["message"]
    # A call costs $0.001. One that was lost counts at its worst, which is up to half of what was left.
    assert 50 < judge.calls - 80 <= 150


def test_a_worker_whose_heartbeat_failed_beats_again(site):
    site.add_worker()
    site.sql("ALTER TABLE procrastinate_workers ADD CONSTRAINT silent CHECK (false) NOT VALID")
    wait_until(lambda: any("lost its queue" in entry["message"] for entry in site.log_entries()))
    site.sql("ALTER TABLE procrastinate_workers DROP CONSTRAINT silent")
    [(mended,)] = site.sql("SELECT now()")
    wait_until(lambda: site.sql(f"SELECT 1 FROM procrastinate_workers WHERE last_heartbeat > '{mended}'"))
