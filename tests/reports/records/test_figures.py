"""Whatever kind of study it is, a record's figures are the live report's."""

import pytest

from evaluations.models import Study
from reports.records.verifying import differences
from tests.support.evaluation_runs import cases, launch
from tests.support.published_records import checked, envelope_of, outputs, payload_of, submit, votes
from tests.support.reported_studies import review


def adaptive(us, provider):
    us.hand_in(outputs(40))
    us.evaluate(metrics=["exact"])
    review(Study.objects.get(), adaptive=True)
    assert us.report()["reviews"][0]["ending"] == "preferred"


def changed_after_the_evaluation(us, provider):
    us.hand_in(outputs())
    us.evaluate(metrics=["exact"])
    us.hand_in([{**outputs()[2], "output": "better"}, *outputs(6)[8:]])
    us.api.post("studies/study/votes", {"votes": votes()})
    assert us.report()["judges"][0]["n_items"] == 3


def pairwise(us, provider):
    provider(lambda request: {"reason": "so", "winner": "A" if request.model == "cheap" else "tie"})
    us.hand_in(outputs())
    us.api.post("studies/study/votes", {"votes": votes()})
    report = us.evaluate(judges=["openai:cheap", "openai:dear"], judge_mode="pairwise", weighted=True)
    assert any(one["order_flips"] for one in report["judges"])


def capped(us, provider):
    provider()
    spec = {"cases": cases(30), "candidates": [launch("one", "dear")], "concurrency": 1}
    report = us.evaluate(**spec, metrics=["exact"], max_spend_usd=0.05)
    assert "spend_cap" in str(report["caveats"])


def sameness(us, provider):
    us.hand_in([{**row, "reference": ""} for row in outputs()])
    assert us.evaluate(metrics=["cer"], incumbent="old")["evaluation"]["sameness"]


def verdicts_alone(us, provider):
    us.hand_in(outputs())
    us.api.post("studies/study/votes", {"votes": [{**one, "judge": "j"} for one in votes()]})
    assert "ranked by j alone" in us.report()["headline"]


def verdicts_on_text_since_changed(us, provider):
    """The ranking is of today's text, and the comparison of what the people saw."""
    us.hand_in(outputs())
    us.api.post("studies/study/votes", {"votes": votes()})
    us.api.post("studies/study/votes", {"votes": [{**one, "judge": "j"} for one in votes()]})
    us.hand_in([{**outputs()[2], "output": "better"}])
    report = us.report()
    assert (report["imported_verdicts"][0]["n_verdicts"], report["judges"][0]["n_items"]) == (3, 4)


def scores_imported_after_the_evaluation(us, provider):
    us.hand_in(outputs())
    us.evaluate(metrics=["exact"])
    us.hand_in([{**row, "imported_scores": {"theirs": 0.5}} for row in outputs()])
    assert us.report()["imported_scores"]


def in_order(report):
    for judge in report["judges"]:
        for dispute in judge["disputes"]:
            dispute["judge_reasons"].sort(key=str)
    return report


@pytest.mark.parametrize(
    "make",
    [
        adaptive,
        changed_after_the_evaluation,
        pairwise,
        capped,
        sameness,
        verdicts_alone,
        verdicts_on_text_since_changed,
        scores_imported_after_the_evaluation,
    ],
)
def test_a_record_repeats_the_live_report(us, provider, signed_in, make):
    make(us, provider)
    live = us.report()
    del live["generated_at"], live["remaining"]
    for query in ("", "?receipts=1"):
        assert submit(signed_in, query, reason="Known.").status_code == 302
    private, receipts = us.api.get("studies/study/records").json()["results"]
    assert list(differences(in_order(live), in_order(payload_of(receipts)))) == []
    assert [checked(envelope_of(one)).problems for one in (private, receipts)] == [[], []]
    hidden = payload_of(private)
    assert (hidden["headline"], hidden["judges_advice"]) == (live["headline"], live["judges_advice"])
    for part in ("reviews", "imported_verdicts"):
        assert [one["pairs"] for one in hidden[part]] == [one["pairs"] for one in live[part]]
    assert us.push(us.report())["evaluation"] == live["evaluation"]
