"""Every form of the team's pages: from another team's tab, twice, and after the session has ended."""

from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

import pytest
from django.core.files.storage import FileSystemStorage
from django.db import connection, transaction
from django.test import Client
from django.urls import resolve

from teams.audit import OPERATOR
from teams.held_forms import SENDER_FIELD
from teams.members import add_member
from teams.sign_in import create_sign_in_link
from tests.support.access_rules import ANYONE, PAGES, SENDER, WITHOUT_CSRF_TOKEN
from tests.support.furnished_study import fields_of
from tests.support.html_parsing import parse
from tests.support.simulated_reviewers import restart
from tests.system.access.test_routes import forms_on

TEAM_PAGES = [name for name, (get, _) in PAGES.items() if get not in (ANYONE, None)]
TYPED = {"name": "replies", "reason": "It reads best.", "choice": "none"}


@pytest.fixture(scope="module")
def tried():
    return set()


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    restart()


def send(client, action, fields):
    """The answer, and the statements by which it changed anything but the session."""
    changes = []

    def watch(execute, sql, params, many, context):
        if sql.split()[0] in ("INSERT", "UPDATE", "DELETE") and "django_session" not in sql:
            changes.append(sql[:80])
        return execute(sql, params, many, context)

    with connection.execute_wrapper(watch):
        response = client.post(action, urlencode(fields, doseq=True), "application/x-www-form-urlencoded")
    return response, [one for one in changes if "teams_ratewindow" not in one]


@pytest.mark.parametrize("name", TEAM_PAGES)
def test_a_form_acts_once_in_its_own_team_and_outlives_its_session(furnished, tried, monkeypatch, name):
    monkeypatch.setattr(FileSystemStorage, "delete", lambda storage, name: None)
    member = furnished.people["member" if PAGES[name][0] == SENDER else "owner"]
    other = add_member(team=furnished.stranger.team, person=member.person, role="owner", actor=OPERATOR)
    address = furnished.address(name)
    page = furnished.send(member.role, "GET", address).body
    for method, action, fields, names in forms_on(page, address) if b"<form" in page else []:
        route = resolve(urlsplit(action).path).view_name
        if method != "POST" or route in WITHOUT_CSRF_TOKEN or (route, *fields) in tried:
            continue
        tried.add((route, *fields))
        assert SENDER_FIELD in fields, route
        if PAGES[route][1] == ANYONE:
            continue
        fields |= {one: [TYPED[one]] for one in names if one in TYPED and not any(fields.get(one, []))}
        with undone():
            _from_the_other_team_twice(member, other, action, fields)
        with undone():
            _after_the_session_ended(member, action, fields)


def _from_the_other_team_twice(member, other, action, fields):
    client = Client()
    client.force_login(member.person)
    client.post(f"/account/teams/{other.team_id}")
    first, _ = send(client, action, fields)
    assert first.status_code not in (403, 404), action
    assert first.wsgi_request.member.team == member.team, action
    again, changes = send(client, action, fields)
    assert (again.status_code, again.get("Location"), changes) == (
        first.status_code,
        first.get("Location"),
        [],
    )


def _after_the_session_ended(member, action, fields):
    client = Client()
    response, changes = send(client, action, fields)
    assert (urlsplit(response.url).path, changes) == ("/sign-in", []), action
    page = client.post(create_sign_in_link(member=member, actor=OPERATOR), follow=True)
    [form] = parse(page.content).xpath("//main//form")
    wanted = {name: value if isinstance(value, list) else [value] for name, value in fields.items()}
    kept = {name: values for name, values in wanted.items() if "password" not in name}
    token = {"csrfmiddlewaretoken": []}
    assert (form.action, _as_sets(fields_of(form) | token)) == (action, _as_sets(kept | token))


def _as_sets(fields):
    return {name: set(values) for name, values in fields.items()}
