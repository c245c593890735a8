import csv
import re

import pytest
from django.test import Client

from core import limits
from core.errors import Conflict
from teams.audit import OPERATOR
from teams.invitations import invitation_url, invite
from teams.keys import find_key
from teams.members import ensure_member, ensure_team, rename_team
from teams.models import Person
from teams.sign_in import create_sign_in_link

PASSWORD = "three unrelated words"
ACCOUNT = {"name": "Colleague", "email": "Colleague@example.org", "password": PASSWORD}


@pytest.fixture
def colleague(owner):
    client = Client()
    client.post(invitation_url(invite(by=owner, name="Colleague", role="viewer")), ACCOUNT)
    return client


def sign_in(password=PASSWORD, query=""):
    return Client().post(f"/sign-in{query}", {"email": "colleague@EXAMPLE.org", "password": password})


def test_an_invitation_works_once_and_gives_its_role(signed_in, team):
    page = signed_in.post("/team/invitations", {"name": "Colleague", "role": "viewer"}, follow=True)
    url, client = re.search(r'value="(http[^"]+/join/\w+)"', page.text)[1], Client()
    assert client.get(url).status_code == 200
    assert "too short" in client.post(url, {**ACCOUNT, "password": "short"}).text
    assert "already has a member" in client.post(url, {**ACCOUNT, "name": "owner"}).text
    assert client.post(url, ACCOUNT).status_code == 302
    assert team.members.get(person__name="Colleague").role == "viewer"
    assert [client.get(path).status_code for path in ("/team", "/team/keys")] == [200, 403]
    assert Client().post(url, {**ACCOUNT, "email": "other@example.org"}).status_code == 404
    assert Person.objects.count() == 2


def test_names_that_differ_only_in_letter_case_are_one_in_any_alphabet(team):
    first, again = (ensure_member(team=team, name=name, actor=OPERATOR) for name in ("Ärztin 1", "ärztin 1"))
    assert first == again


def test_a_team_cannot_take_anothers_name(team):
    other = ensure_team("Other")
    with pytest.raises(Conflict, match="already a team"):
        rename_team(team=other, name=team.name, actor=OPERATOR)
    assert other.name == "Other"


def test_a_password_signs_in_and_leads_only_to_our_own_pages(colleague):
    assert "do not match" in sign_in("wrong").text
    assert sign_in(query="?next=/team").url == "/team"
    assert sign_in(query="?next=//example.org/").url == "/"


def test_guessing_a_password_is_throttled(colleague):
    for _ in range(limits.SIGN_INS_PER_MINUTE):
        assert sign_in("wrong").status_code == 200
    assert sign_in().status_code == 429


def test_a_new_password_needs_the_old_one_or_a_sign_in_link(colleague, team):
    change = {**ACCOUNT, "password": "four other plain words"}
    assert "not your password" in colleague.post("/account", {**change, "current_password": "wrong"}).text
    by_link = Client()
    by_link.post(create_sign_in_link(member=team.members.get(role="viewer"), actor=OPERATOR))
    assert "Your account is saved" in by_link.post("/account", change, follow=True).text
    assert sign_in(change["password"]).status_code == 302
    assert colleague.get("/team").status_code == 302


def test_a_person_in_two_teams_works_in_one_at_a_time(signed_in, owner, outsider):
    assert signed_in.post(f"/account/teams/{outsider.team_id}").status_code == 404
    signed_in.post(invitation_url(invite(by=outsider, name="Owner", role="viewer")))
    assert "Another team" in signed_in.get("/team").text
    assert signed_in.get("/team/keys").status_code == 403
    signed_in.post(f"/account/teams/{owner.team_id}")
    assert signed_in.get("/team/keys").status_code == 200


def test_the_last_owner_stays_and_a_removed_member_is_out_at_once(signed_in, owner, colleague, team):
    assert signed_in.post(f"/team/members/{owner.id}/role", {"role": "viewer"}).status_code == 409
    assert signed_in.post(f"/team/members/{owner.id}/remove").status_code == 409
    signed_in.post(f"/team/members/{team.members.get(role='viewer').id}/remove")
    assert colleague.get("/team").status_code == 302


def test_a_former_owners_invitations_lapse(signed_in, team):
    other = ensure_member(team=team, name="Second owner", actor=OPERATOR, role="owner")
    url = invitation_url(invite(by=other, name="Friend", role="owner"))
    page = signed_in.post(f"/team/members/{other.id}/role", {"role": "member"}, follow=True)
    assert "cancelled the invitations for Friend" in page.text
    assert Client().get(url).status_code == 404


def test_a_new_password_ends_unused_sign_in_links(colleague, team):
    url = create_sign_in_link(member=team.members.get(role="viewer"), actor=OPERATOR)
    colleague.post("/account", {**ACCOUNT, "password": "", "current_password": PASSWORD})
    assert Client().get(url).status_code == 200
    colleague.post(
        "/account", {**ACCOUNT, "password": "four other plain words", "current_password": PASSWORD}
    )
    assert Client().post(url).status_code == 404


def test_no_spare_invitation_lets_a_removed_person_back_in(signed_in, owner, colleague, team):
    first, again = (invite(by=owner, name=name, role="member") for name in ("Colleague", "colleague"))
    assert first == again
    with pytest.raises(Conflict, match="already invited as member"):
        invite(by=owner, name="Colleague", role="owner")
    signed_in.post(f"/team/members/{team.members.get(role='viewer').id}/remove")
    assert Client().post(invitation_url(first), ACCOUNT).status_code == 404


def test_a_key_is_shown_once_with_its_scopes(signed_in):
    secret = re.search(r"eh_\w+", signed_in.post("/team/keys", {"name": "CI", "scopes": "read"}).text)[0]
    assert find_key(secret).scopes == ["read"]
    assert secret not in signed_in.get("/team/keys").text
    signed_in.post(f"/team/keys/{find_key(secret).id}/revoke")
    assert find_key(secret) is None


def test_the_audit_export_has_each_event_of_this_team_as_text(client, team, outsider):
    client.force_login(ensure_member(team=team, name="=2+2", actor=OPERATOR).person)
    client.post("/team/keys", {"name": "CI", "scopes": "read"})
    assert "Key created" in client.get("/team/audit").text
    rows = csv.DictReader(client.get("/team/audit.csv").getvalue().decode("utf-8-sig").splitlines())
    assert [(row["actor_name"], row["action"]) for row in rows] == [
        ("command line", "member.added"),
        ("'=2+2", "key.created"),
    ]
