import pytest

from evaluations.models import Study
from reports.models import Push
from reports.records.verifying import differences
from tests.support.api_client import problem
from tests.support.published_records import checked, envelope_of, fetch, outputs, payload_of, with_an_error

FIGURES = ("evaluation", "reviews", "judges", "usage", "headline", "cases")


def test_tampered_figures_have_no_effect(scored):
    honest, sent = scored.report(), scored.report()
    sent["headline"], sent["caveats"], sent["study"]["n_cases"] = "old is best.", [], 1000
    sent["evaluation"]["winner"] = sent["reviews"][0]["preferred"] = "old"
    sent["evaluation"]["candidates"][1].update(quality=1.0, corpus_metrics={"wer": 0.0})
    sent["reviews"][0]["pairs"][0]["b_wins"] = sent["usage"][0]["n_outputs"] = 99
    sent["judges"][0]["agreement"] = 0.123
    stored = scored.push(sent)
    assert list(differences({name: honest[name] for name in FIGURES}, stored)) == []
    assert (stored["study"]["n_cases"], stored["pushed"]) == (4, True)
    assert [one for one in stored["caveats"] if one["code"] != "pushed"] == honest["caveats"]


def test_removing_a_blocking_caveat_does_not_open_the_gate(us):
    sent = with_an_error(us)
    blocking = [one for one in sent["caveats"] if one["blocking"]]
    sent["caveats"] = []
    sent["evaluation"].update(state="complete", same_cases=True)
    sent["evaluation"]["candidates"][1].update(n_errors=0, n_scored=4)
    us.push(sent)
    assert problem(us.api.post("studies/pushed/records"), 409)["caveats"] == blocking


def test_a_pushed_record_says_so_and_takes_no_decision(scored, signed_in):
    sent = scored.report()
    evidence = {"dataset_version": 1, "evaluation_id": None, "reviews": [], "finding": "", "caveats": []}
    evidence |= {"preferred": None, "computed_winner": None, "candidates": []}
    sent["decision"] = {"id": "d", "number": 1, "by": "Forger", "at": sent["generated_at"], "reason": "So."}
    sent["decision"] |= {"outcome": "winner", "winner": "old", "evidence": evidence}
    assert scored.push(sent)["decision"] is None
    record = scored.publish("pushed")
    assert "Forger" not in str(payload_of(record))
    assert "<strong>pushed</strong>" in fetch(record["url"]).text
    found = checked(envelope_of(record))
    assert (found.result, found.pushed) == ("pass", True)
    assert "<strong>Pushed</strong>" in signed_in.get("/studies/pushed/report", follow=True).text


def test_a_push_never_replaces_a_studys_own_report(scored):
    sent = scored.report()
    scored.hand_in(outputs(6))
    own = scored.evaluate(metrics=["exact"])
    push = scored.api.post("pushes", {"report": sent}).json()
    assert (push["study_id"], scored.report()["evaluation"]) == (own["study"]["id"], own["evaluation"])
    assert len(payload_of(scored.publish())["cases"]) == 6
    assert len(payload_of(scored.publish(push=push["id"]))["cases"]) == 4


FAULTS = {
    "3 of its evaluation's 4 cases": lambda r: r["cases"].pop(),
    "two cases with one id": lambda r: r["cases"][0].update(id="c1"),
    "pass twice": lambda r: r["cases"][0]["outputs"].append(r["cases"][0]["outputs"][0]),
    "not from 0 to 1": lambda r: r["cases"][0]["outputs"][0].update(quality=7),
    "endless number": lambda r: r["cases"][0]["outputs"][0].update(cost_usd=1e308),
    "both an error and a score": lambda r: r["cases"][0]["outputs"][0].update(error="x"),
    "control character": lambda r: r["cases"][0]["outputs"][0].update(candidate="a\x1fb"),
    "but not its votes": lambda r: r["reviews"][0].update(votes=[]),
    "against itself": lambda r: r["reviews"][0]["votes"][0].update(b="new"),
    "Upgrade Evenhand": lambda r: r.update(format_version=99),
    "study: is missing": lambda r: r.pop("study"),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_bad_evidence_is_refused_by_name_and_nothing_is_stored(scored, cause):
    sent = scored.report()
    FAULTS[cause](sent)
    assert cause in problem(scored.api.post("pushes", {"report": sent, "study": "pushed"}), 400)["detail"]
    assert (Push.objects.count(), Study.objects.count()) == (0, 1)
