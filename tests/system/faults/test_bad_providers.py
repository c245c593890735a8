import itertools
import random

import pytest

from tests.support.mock_provider import Raw, Say
from tests.support.running_site import by_output, output_in

FAULTS = {
    "answer-0-c1": lambda: Say("late", delay=600),
    "answer-0-c2": lambda: Raw(chunks=itertools.repeat(b" "), pause=0.1),
    "answer-0-c3": lambda: Raw(body=random.Random(0).randbytes(2000)),
    "answer-0-c4": lambda: Raw(body="<html>Please sign in to this network</html>"),
    "answer-0-c5": lambda: Raw(status=None, body=b"\x00\xff not HTTP"),
    "answer-0-c6": lambda: Say("I would rather not give a score.\x00"),
}


@pytest.mark.sqlite
def test_a_provider_that_hangs_trickles_or_returns_rubbish_costs_only_those_verdicts(site, judge):
    judge.script = lambda request: FAULTS.get(output_in(request), lambda: by_output(request))()
    site.cli.env["EVENHAND_TIMEOUT_SECONDS"] = "2"
    site.add_server()
    site.add_study("s", 20)
    evaluation = site.start_judging("s")

    ended = site.ended(evaluation)
    assert ended["state"] == "partial"
    assert "6 " in ended["message"]
    outputs = [one for case in site.call("studies/s/report")["cases"] for one in case["outputs"]]
    unscored = {one["output"]: one["verdicts"] for one in outputs if one["quality"] is None}
    assert set(unscored) == set(FAULTS)
    assert all(verdict["score"] is None and verdict["error"] for [verdict] in unscored.values())

    judge.script, paid = by_output, judge.calls
    assert site.ended(site.call(f"evaluations/{evaluation}/retry", {})["id"])["state"] == "complete"
    assert judge.calls == paid + len(FAULTS)
    site.assert_judged_once_each("s", 40)
