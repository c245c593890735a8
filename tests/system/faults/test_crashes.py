import os
import signal

import pytest

from tests.support.processes import wait_until
from tests.support.running_site import serving_pid

# On PostgreSQL, tests/cluster kills servers and workers.
pytestmark = pytest.mark.sqlite


def test_kill_9_under_200_reviewers_loses_no_vote_and_no_verdict(site, judge):
    server = site.add_server()
    site.add_study("s", 100)
    crowd = site.start_voting("s", reviewers=200, votes_per_pair=8)
    crowd.wait_for_votes(100)
    evaluation = site.start_judging("s", concurrency=2)
    stored = wait_until(lambda: site.stored_replies(evaluation))

    serving = serving_pid(server)
    server.process.kill()
    os.kill(serving, signal.SIGKILL)
    server.kill()
    assert set(crowd.acknowledged) <= set(site.stored_reasons())
    assert len(site.stored_replies(evaluation)) < 200
    server.start()

    crowd.finish()
    assert crowd.n_unanswered > 0
    assert site.stored_reasons() == sorted(crowd.acknowledged)
    assert site.call("studies/s/report")["reviews"][0]["n_votes"] == 800
    assert site.ended(evaluation)["state"] == "complete"
    assert stored <= site.stored_replies(evaluation)
    site.assert_judged_once_each("s", 200)
