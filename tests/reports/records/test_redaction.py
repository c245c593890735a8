"""A study whose every private text holds a canary."""

import json
import re

import pytest
from pydantic import create_model

from core.packed import Packed
from evaluations.models import Study
from reports.records.evidence import evidence_of, work_out
from reports.records.freezing import freeze
from reports.records.redaction import redact
from reports.records.verifying import differences
from reviews.exclusions import exclude_reviewer
from teams.audit import OPERATOR
from tests.support.evaluation_runs import is_judging, launch
from tests.support.mock_provider import Raw
from tests.support.published_records import checked, envelope_of, fetch, payload_of, submit
from tests.support.reported_studies import review

N_CASES = 6


def rows():
    for n in range(N_CASES):
        case = {
            "id": f"canary-id-{n}",
            "input": {"canary_field": f"canary-input-{n}"},
            "reference": "canary-reference",
            "tags": [f"canary-tag-{n % 2}"],
        }
        extras = {"evidence": {"canary_log": "canary-evidence"}, "facts": {"canary_fact": n, "retries": 1}}
        extras |= {
            "context": ["canary-context"],
            "sources": [{"title": "canary-title", "text": "canary-source"}],
        }
        yield {**case, **extras, "candidate": "new", "output": "canary-right", "cost_usd": 0.01}
        old = {0: {"output": None, "error": "canary-error"}, 1: {"output": "canary-right"}}
        yield {**case, "candidate": "old", "latency_ms": 5, **old.get(n, {"output": "canary-wrong"})}


def model(request):
    if "canary-input-5" in request.text and is_judging(request):
        return Raw(400, {"error": {"message": "canary-judge-error"}})
    if not is_judging(request):
        return "canary-made"
    score = 9 if request.model == "cheap" or "canary-right" in request.text else 2
    mark = {"reason": "canary-judge-reason", "score": score}
    return {"criteria": {"canary_criterion": mark}, "reason": "canary-overall"}


def spec():
    recipe = {"prompt": "canary-prompt {input}", "system": "canary-system", "revision": "canary-revision"}
    notes = {"strategy": "canary-strategy", "source_url": "https://canary.invalid/"}
    rubric = {"name": "canary-rubric", "criteria": {"canary_criterion": "canary-description"}}
    return {
        "candidates": [launch("made", parameters={"stop": ["canary-stop"]}, **recipe, **notes)],
        "metrics": ["judge", "regex:pattern=canary-r.*,label=shape", "wer"],
        "judges": ["openai:cheap", "openai:dear"],
        "judge_instructions": "canary-instructions",
        "judge_evidence": ["canary_log"],
        "rubric": rubric,
        "roles": {"made": "canary-role"},
        "role_rubrics": {"canary-role": rubric},
        "mask": ["canary-mask"],
        "tags": ["canary-label"],
        "gates": [{"metric": "retries", "max": 1}],
        "quality_bar": 0.5,
        "incumbent": "old",
        "volume_per_month": 1000,
        "repeat_n": 2,
    }


@pytest.fixture
def study(us, provider, signed_in):
    provider(model)
    us.hand_in(list(rows()))
    us.evaluate(**spec())
    pair = {"a": "new", "b": "old", "reason": "canary-imported-reason"}
    for who in ({"reviewer": "canary-voter", "choice": "a"}, {"judge": "imported-judge", "choice": "b"}):
        votes = [{"case": f"canary-id-{n}", **pair, **who} for n in range(N_CASES)]
        assert us.api.post("studies/study/votes", {"votes": votes, "name": "canary-file"}).status_code == 201
    study = Study.objects.get()
    names = [f"canary-reviewer-{n}" for n in range(3)]
    plan = {"reviewers": names, "instructions": "canary-brief", "picks": "canary-right"}
    round = review(study, reason="canary-reason", flag_other=True, **plan)
    exclude_reviewer(round=round, reviewer=names[0], reason="canary-why", actor=OPERATOR)
    review(study, limit=1, **plan, tags=["canary-tag-0"])
    for winner in ("old", "new"):
        address = "/studies/study/decision"
        hidden = {
            field.name: field.value() for field in signed_in.get(address).context["form"].hidden_fields()
        }
        sent = {**hidden, "choice": f"winner:{winner}", "reason": "canary-so"}
        assert signed_in.post(address, sent).status_code == 302
    return study


def canaries(value):
    return set(re.findall(r"canary[\w-]*", value if isinstance(value, str) else json.dumps(value), re.I))


def numbers(value):
    """Every number and switch, whatever the order of the things that are sorted by a hashed name."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return sorted(number for item in items for number in numbers(item))
    return [round(value, 9)] if isinstance(value, int | float) else []


def test_a_record_holds_the_live_figures_and_by_default_no_canary(study, us, signed_in):
    live = us.report()
    assert {
        "canary-judge-reason",
        "canary-judge-error",
        "canary-why",
        "canary-prompt",
        "canary-file",
    } <= canaries(live)
    assert {"canary-reviewer-0", "canary_log"} <= canaries(live["caveats"])
    assert {one["source"] for one in live["judges"]} == {"evaluation", "imported"}
    assert canaries(signed_in.get("/studies/study/records/new").text) == set()
    for query in ("", "?receipts=1"):
        assert submit(signed_in, query, reason="Known.").status_code == 302
    private, receipts = us.api.get("studies/study/records").json()["results"]

    assert canaries([payload_of(private), fetch(private["url"]).text, private]) == set()
    assert canaries(payload_of(receipts)) == canaries(live)
    assert "canary-reason" in fetch(receipts["url"]).text
    assert [checked(envelope_of(one)).problems for one in (private, receipts)] == [[], []]

    del live["generated_at"], live["remaining"]
    assert list(differences(live, payload_of(receipts))) == []
    hidden = payload_of(private)
    for judge in live["judges"]:
        judge["disputes"] = []
    for part in ("evaluation", "reviews", "judges", "usage", "imported_verdicts"):
        assert numbers(hidden[part]) == numbers(live[part]), part
    assert [one["code"] for one in hidden["caveats"]] == [one["code"] for one in live["caveats"]]
    assert (hidden["decision"]["by"], hidden["decision"]["winner"]) == ("Owner", "new")


def with_new_fields(value):
    """As if every model in the report had gained a field."""
    if isinstance(value, list | Packed):
        return list(map(with_new_fields, value))
    if isinstance(value, dict):
        return {name: with_new_fields(one) for name, one in value.items()}
    if not hasattr(value, "model_dump"):
        return value
    if type(value) not in GROWN:
        GROWN[type(value)] = create_model("Grown", __base__=type(value), added=(str, "canary-added"))
    return GROWN[type(value)].model_construct(**with_new_fields(dict(value)))


GROWN = {}


def test_a_field_that_is_added_later_is_left_behind(study):
    report = with_new_fields(freeze(study, record_id="re_1", show_receipts=True))
    assert "canary-added" in repr(report.cases[0].outputs[0].verdicts)
    assert "canary-added" in repr(report.imported_judges)
    evidence = redact(evidence_of(report), b"salt")
    evidence = evidence._replace(cases=list(evidence.cases))
    assert canaries(repr(evidence)) == canaries(repr(work_out(evidence))) == set()
