"""Votes and verdicts from elsewhere, through the report and into a record."""

import math

import pytest

from tests.support.api_client import problem
from tests.support.published_records import checked, envelope_of, outputs


def choices(numbers, choice="a", a="new", b="old", **more):
    return [{"case": f"c{n}", "a": a, "b": b, "choice": choice, **more} for n in numbers]


@pytest.mark.parametrize(
    ("fails", "n_voted", "preferred", "only_errored"),
    [
        ("new", 10, None, {"new": {"old": 10}}),
        ("old", 10, "new", {"old": {"new": 10}}),
        ("new", 20, "new", {}),
    ],
)
def test_failing_on_the_cases_without_votes_earns_no_preference(us, fails, n_voted, preferred, only_errored):
    rows = outputs(20)
    us.hand_in(
        rows[:20] + [row | {"output": None} if row["candidate"] == fails else row for row in rows[20:]]
    )
    us.api.post("studies/study/votes", {"votes": choices(range(n_voted))})
    [review] = us.report()["reviews"]
    assert (review["preferred"], review["left_out"]["only_errored"]) == (preferred, only_errored)
    assert review["left_out"]["n_failed"] == 20 - n_voted
    assert checked(envelope_of(us.publish())).result == "pass"


def test_verdicts_alone_are_ranked_and_are_no_review(us):
    # new wins c0 and c1 in both orders, and c2 flips with the order: 2.5 of 3.
    verdicts = choices(range(3), judge="j") + choices([0, 1], "b", "old", "new", judge="j")
    us.api.post("studies/study/votes", {"votes": verdicts + choices([2], "a", "old", "new", judge="j")})
    report = us.report()
    [ranked] = report["imported_verdicts"]
    assert (report["reviews"], report["study"]["n_cases"], ranked["n_verdicts"]) == ([], 3, 6)
    assert [ranked["pairs"][0][name] for name in ("a_wins", "b_wins", "ties")] == [2, 0, 1]
    assert ranked["ranking"][0]["strength"] == pytest.approx(math.log(5) / 2)
    assert "ranked by j alone; nobody has voted yet" in report["headline"]
    for format in ("html", "markdown"):
        assert b"not by people" in us.api.get(f"studies/study/report?format={format}").getvalue()
    problem(us.api.post("studies/study/records"), 409)


def test_verdicts_on_a_replaced_output_leave_the_ranking(us):
    us.hand_in(outputs())
    us.api.post("studies/study/votes", {"votes": choices(range(4), judge="j")})
    assert us.report()["imported_verdicts"][0]["n_verdicts"] == 4
    us.hand_in([outputs()[0] | {"output": "changed"}])
    assert us.report()["imported_verdicts"][0]["n_verdicts"] == 3
    assert checked(envelope_of(us.publish())).result == "pass"
