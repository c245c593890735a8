import pytest
from django.test import Client

from api.routes import all_endpoints
from core import limits
from teams.audit import OPERATOR
from teams.keys import find_key, revoke_key
from teams.models import AuditEvent
from tests.support.api_client import EVERY_SCOPE, ROWS, Api, api_for, problem
from tests.support.taught_judges import teaching_ids

ENDPOINTS = all_endpoints()


@pytest.fixture
def ids(ids, api):
    return teaching_ids(api) | ids


def call(api, endpoint, ids):
    return api.send(endpoint.method, endpoint.path.format(**ids), endpoint.example or b"")


@pytest.mark.parametrize("key", [None, "eh_" + "0" * 48, "é"])
def test_every_route_refuses_a_missing_or_unknown_key(ids, key):
    for endpoint in ENDPOINTS:
        response = call(Api(key), endpoint, ids)
        problem(response, 401)
        assert response.headers["WWW-Authenticate"].startswith("Bearer")


def test_every_route_treats_another_teams_id_as_one_that_does_not_exist(ids, outsider):
    stranger = api_for(outsider.team, scopes=EVERY_SCOPE)
    made_up = {name: f"made-up-{name}" for name in ids}
    events = AuditEvent.objects.count()
    for endpoint in (endpoint for endpoint in ENDPOINTS if endpoint.path_parameters):
        theirs = problem(call(stranger, endpoint, ids), 404)
        for name, id in ids.items():
            theirs["detail"] = theirs["detail"].replace(id, made_up[name])
        assert theirs == problem(call(stranger, endpoint, made_up), 404)
    assert AuditEvent.objects.count() == events
    assert stranger.get("studies").json()["results"] == []
    problem(stranger.get("studies/study"), 404)


def test_a_link_cannot_be_reached_through_another_round(ids, outsider):
    stranger = api_for(outsider.team)
    stranger.post("studies", {"name": "own"})
    stranger.post("studies/own/cases", {"rows": ROWS})
    own = stranger.post("studies/own/rounds").json()["id"]
    for action in ("revoke", "release"):
        problem(stranger.post(f"rounds/{own}/links/{ids['link_id']}/{action}"), 404)


def test_a_read_key_changes_nothing_and_is_shown_no_link(ids, team):
    reader = api_for(team, scopes=["read"])
    for endpoint in ENDPOINTS:
        response = call(reader, endpoint, ids)
        if (
            endpoint.method == "GET" and not endpoint.path.endswith(("links", "workbook"))
        ) or endpoint.path == "grade":
            assert response.status_code == 200
            assert b"/r/" not in response.getvalue()
        else:
            needed = "delete" if endpoint.method == "DELETE" else "write"
            assert f"scope '{needed}'" in problem(response, 403)["detail"]


def test_a_revoked_key_stops_at_once(api, team):
    assert api.get("studies").status_code == 200
    revoke_key(team=team, key_id=find_key(api.key).id, actor=OPERATOR)
    problem(api.get("studies"), 401)


def test_a_members_session_is_not_a_key(signed_in):
    problem(signed_in.get("/api/v1/studies"), 401)


def test_the_schemes_letter_case_does_not_matter(api):
    assert Client().get("/api/v1/studies", headers={"Authorization": f"bearer {api.key}"}).status_code == 200


def test_each_key_has_its_own_rate(api, team, monkeypatch):
    monkeypatch.setattr(limits, "KEY_REQUESTS_PER_MINUTE", 2)
    assert [api.get("studies").status_code for _ in range(2)] == [200, 200]
    refused = api.post("studies", {"name": "late"})
    problem(refused, 429)
    assert 1 <= int(refused.headers["Retry-After"]) <= 60
    assert api_for(team).get("studies").json()["count"] == 0
