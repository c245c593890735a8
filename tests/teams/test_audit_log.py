import csv
from datetime import timedelta

from django.utils import timezone

from teams.audit import OPERATOR, Actor, log_event
from teams.keys import create_key, find_key, revoke_key
from tests.support.html_parsing import parse
from tests.support.page_forms import rows
from workspace.deletion.deleting import delete_study


def entries(client, **filters):
    items = parse(client.get("/team/audit", filters).content).xpath("//main//li[time]/div")
    return [" ".join(one.text_content().split()) for one in items]


def test_events_name_their_key_and_study_until_it_is_deleted(signed_in, owner, team, make_study):
    secret, study = create_key(team=team, actor=OPERATOR, name="Nightly"), make_study(rows(1), "Refunds")
    revoke_key(team=team, key_id=find_key(secret).id, actor=Actor.of_member(owner))
    assert entries(signed_in)[0] == f"Key revoked by Owner Key Nightly, ending {secret[-4:]}"
    unknown = {"study_id": study.id, "n_rows": 3, "left_out": None, "kinds": ["a", "b"], "is_late": True}
    log_event(team_id=team.id, actor=OPERATOR, action="thing.newly_done", **unknown)
    said = "Thing newly done by command line Study Refunds Rows 3 Kinds a, b Is late yes"
    assert entries(signed_in)[0] == said
    study_id = study.id
    delete_study(study=study, actor=Actor.of_member(owner))
    gone = f"since deleted ({study_id})"
    assert entries(signed_in)[:2] == [f"Study deleted by Owner Study {gone}", said.replace("Refunds", gone)]
    assert "Question 0" not in signed_in.get("/team/audit.csv").getvalue().decode()


def test_the_log_and_its_export_are_filtered_alike(signed_in, owner, team, outsider):
    create_key(team=outsider.team, actor=OPERATOR, name="Nightly")
    first, _ = (create_key(team=team, actor=OPERATOR, name=name) for name in ("Nightly", "Weekly"))
    key_id, today = find_key(first).id, timezone.now().date()
    revoke_key(team=team, key_id=key_id, actor=Actor.of_member(owner))
    for filters, actions in [
        ({"about": "NIGHTLY"}, ["key.created", "key.revoked"]),
        ({"about": key_id, "by": "Owner"}, ["key.revoked"]),
        ({"action": "key.created", "since": today, "until": today}, ["key.created"] * 2),
        ({"since": today + timedelta(days=1)}, []),
        ({"about": "monthly"}, []),
    ]:
        lines = signed_in.get("/team/audit.csv", filters).getvalue().decode("utf-8-sig").splitlines()
        assert [row["action"] for row in csv.DictReader(lines)] == actions
        assert len(entries(signed_in, **filters)) == len(actions)
