"""A record of release 0.1.0 outlives changes to the rules, and a forged one still fails."""

import base64
import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from core.caveats import METHODOLOGY_VERSION, Caveat
from reports.records import verifying
from reports.records.envelope import public_jwk, sealed_pieces
from reports.records.methodologies import METHODOLOGIES, Methodology
from tests.release.stored import stored
from tests.support.published_records import checked

LATENCY = {"the latencies": ["evaluation.candidates.*.latency_ms"], "the savings": ["*.self_hosted"]}


@pytest.fixture
def payload():
    return json.loads(base64.b64decode(stored("record.json")["payload"]))


@pytest.fixture
def change_rules(monkeypatch):
    """Have today's code end by doing this to the report that it works out."""

    def change(edit):
        def work_out(evidence):
            report = real(evidence)
            edit(report)
            return report

        real = verifying.work_out
        monkeypatch.setattr(verifying, "work_out", work_out)

    return change


def signed_and_checked(payload):
    """As a dishonest issuer could sign it."""
    key = Ed25519PrivateKey.generate()
    envelope = json.loads(b"".join(sealed_pieces([json.dumps(payload).encode()], key)))
    return checked(envelope, {"keys": [public_jwk(key).model_dump()]})


def test_the_table_ends_with_todays_methodology():
    assert list(METHODOLOGIES)[-1] == METHODOLOGY_VERSION


@pytest.mark.parametrize("blocking", [False, True])
def test_a_new_caveat_is_shown_and_fails_nothing(payload, change_rules, blocking):
    new = Caveat(code="brand_new", blocking=blocking, text="Mind this.")
    change_rules(lambda report: report.caveats.insert(0, new))
    found = signed_and_checked(payload)
    assert (found.result, found.new_caveats[0]) == ("pass", new)


def test_a_reworded_or_retired_caveat_fails_nothing_and_is_not_new(payload, change_rules):
    def reword(report):
        report.caveats = [Caveat(**one | {"text": "In other words."}) for one in payload["caveats"][1:]]

    change_rules(reword)
    found = signed_and_checked(payload)
    assert (found.result, found.new_caveats) == ("pass", [])


def test_a_caveat_that_the_issuer_dropped_is_shown(payload):
    payload["caveats"] = [one for one in payload["caveats"] if one["code"] != "review_open"]
    assert "review_open" in [one.code for one in signed_and_checked(payload).new_caveats]


def test_a_field_added_since_fails_nothing(payload):
    del payload["evaluation"]["differences"], payload["reviews"][0]["n_tags"]
    del payload["cases"][0]["outputs"][0]["consensus"]["variance"]
    assert signed_and_checked(payload).result == "pass"


def slower(report):
    report.evaluation.candidates[0].latency_ms += 1


def test_a_changed_rule_is_listed_once_the_table_has_it(payload, change_rules, monkeypatch):
    change_rules(slower)
    [problem] = signed_and_checked(payload).problems
    assert problem.startswith("evaluation.candidates.0.latency_ms:")
    monkeypatch.setitem(METHODOLOGIES, "next", Methodology(changed=LATENCY))
    monkeypatch.setitem(METHODOLOGIES, "after that", Methodology(changed={}))
    found = signed_and_checked(payload)
    assert (found.result, found.methodology_version) == ("pass", "1")
    assert "the latencies" in found.not_worked_out
    assert "the savings" not in found.not_worked_out, "the record has none"
    assert signed_and_checked(payload | {"methodology_version": "next"}).result == "fail"


FORGERIES = {
    "evaluation.candidates.1.quality": lambda p: p["evaluation"]["candidates"][1].update(quality=0.99),
    "evaluation.winner": lambda p: p["evaluation"].update(winner="brief"),
    "reviews.2.pairs.0.a_wins": lambda p: p["reviews"][2]["pairs"][0].update(a_wins=9),
    "reviews.2.more_results.1.n_votes": lambda p: p["reviews"][2]["more_results"][1].update(n_votes=1),
    "reviews.2.flags.text": lambda p: p["reviews"][2]["flags"].update(text=1),
    "cases.0.outputs.0.quality": lambda p: p["cases"][0]["outputs"][0].update(quality=0.123),
}


@pytest.mark.parametrize("place", FORGERIES)
def test_a_forged_figure_fails_under_a_later_methodology(payload, monkeypatch, place):
    monkeypatch.setitem(METHODOLOGIES, "next", Methodology(changed=LATENCY))
    FORGERIES[place](payload)
    found = signed_and_checked(payload)
    assert (found.result, found.signature) == ("fail", "pass")
    assert any(problem.startswith(f"{place}:") for problem in found.problems), found.problems


def test_a_blocking_caveat_of_its_own_time_needs_an_override(payload, change_rules, monkeypatch):
    cut_off = Caveat(code="truncated", blocking=True, text="Cut off.")
    refusal = ["No owner overrode this blocking caveat: Cut off."]
    assert signed_and_checked(payload | {"caveats": [cut_off.model_dump()]}).problems == refusal
    change_rules(lambda report: report.caveats.append(cut_off))
    assert signed_and_checked(payload).problems == refusal
    monkeypatch.setitem(METHODOLOGIES, "next", Methodology(changed={"cut-offs": ["caveats.truncated"]}))
    assert signed_and_checked(payload).result == "pass"
