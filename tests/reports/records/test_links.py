import hmac

from django.test import Client

from reports.models import Record
from teams.audit import OPERATOR
from teams.members import ensure_member
from teams.models import AuditEvent
from tests.support.api_client import problem
from tests.support.published_records import checked, envelope_of, fetch, outputs, payload_of, submit


def test_a_record_stays_as_it_was_when_the_study_moves_on(scored):
    record = scored.publish(show_receipts=True)
    before = fetch(record["url"]).text, envelope_of(record)
    scored.hand_in([{**row, "output": "changed"} for row in outputs()])
    scored.evaluate(metrics=["exact"])
    assert (fetch(record["url"]).text, envelope_of(record)) == before


def test_revoking_closes_both_links_once_and_a_saved_copy_still_verifies(scored):
    record, other = scored.publish(), scored.publish()
    saved = envelope_of(record)
    for _ in range(2):
        assert scored.api.post(f"records/{record['id']}/revoke").json()["revoked_at"]
    assert [fetch(record[name]).status_code for name in ("url", "envelope_url")] == [410, 410]
    assert fetch(other["url"]).status_code == 200
    assert AuditEvent.objects.filter(action="record.revoked").count() == 1
    assert checked(saved).result == "pass"


def test_an_id_or_a_changed_token_opens_nothing(scored):
    record = scored.publish()
    for token in (record["id"], record["url"].rpartition("/")[2][:-1] + "1", "%00"):
        assert Client().get(f"/records/{token}").status_code == 404


def test_a_preview_stores_nothing_and_its_form_publishes_once(scored, signed_in):
    preview = signed_in.get("/studies/study/records/new?receipts=1")
    assert "q3" in preview.text
    assert not Record.objects.exists()
    assert [submit(signed_in, "?receipts=1", page=preview).status_code for _ in range(2)] == [302, 302]
    assert Record.objects.get().receipts


def test_receipts_need_a_preview_of_receipts(scored, signed_in):
    figures_only = signed_in.get("/studies/study/records/new")
    assert submit(signed_in, "?receipts=1", page=figures_only).status_code == 409
    assert signed_in.post("/studies/study/records/new?receipts=1").status_code == 409
    assert not Record.objects.exists()


def test_viewers_and_outsiders_neither_publish_nor_revoke(scored, client, team, owner, outsider):
    record = scored.publish()
    study = f"/studies/{record['study_id']}/records"
    viewer = ensure_member(team=team, name="Viewer", actor=OPERATOR, role="viewer")
    for member, status, listing in ((viewer, 403, 200), (outsider, 404, 404)):
        client.force_login(member.person)
        assert client.get(study).status_code == listing
        assert client.post(f"{study}/new").status_code == status
        assert client.post(f"{study}/{record['id']}/revoke").status_code == status
    assert fetch(record["url"]).status_code == 200


def test_an_empty_study_has_nothing_to_publish(us):
    assert "nothing to publish" in problem(us.api.post("studies/study/records"), 409)["detail"]


def test_the_salt_opens_a_hash_and_is_for_the_team_alone(scored, signed_in):
    record, other = scored.publish(), scored.publish()
    salts = {info.id: salt for info, salt, _ in signed_in.get("/studies/study/records").context["records"]}
    salt, case = salts[record["id"]], payload_of(record)["cases"][0]
    assert case["input"] == "withheld-" + hmac.digest(bytes.fromhex(salt), b'text:"q0"', "sha256").hex()[:32]
    assert case["id"] != payload_of(other)["cases"][0]["id"]
    assert salt not in str(payload_of(record)) + fetch(record["url"]).text + str(record)
