"""Every route, by every method, as every kind of caller."""

import json
import re
from urllib.parse import urlencode, urljoin, urlsplit

import pytest
from django.urls import resolve

from api.routes import all_endpoints
from tests.support.access_rules import (
    ANYONE,
    CALLS,
    MEMBER,
    NOBODY,
    OWNER,
    PAGES,
    SENDER,
    VIEWER,
    WITHOUT_CSRF_TOKEN,
)
from tests.support.furnished_study import PRIVATE, fields_of, page_patterns
from tests.support.html_parsing import parse

SIGNED_OUT = ["outsider", "reviewer", "key"]
ROLES = ["viewer", "member", "owner"]
ROLES_ADMITTED = {VIEWER: ROLES, MEMBER: ROLES[1:], SENDER: ROLES[1:], OWNER: ROLES[2:]}
ENDPOINTS = {f"{endpoint.method} {endpoint.path}": endpoint for endpoint in all_endpoints()}
REVIEWER_LINK = re.compile(rb"/r/[\w-]{16}")
PLAUSIBLE = {
    "name": "replies",
    "role": "member",
    "reason": "Because.",
    "reviewer": "Reviewer 1",
    "bar": "0.5",
}
RUBBISH = ["", "-1", "9" * 30, "nan", "\x00", "é😀 <b>'\"%{x}\\\n", "x" * 6000]
# Those that no form shows.
PARAMETERS = ["page", "pushes", "push", "format", "receipts", "id", "case", "evaluation", "next", "view"]


def outcome(response):
    if response.status_code == 302 and response.url.startswith("/sign-in?next="):
        return "sign in first"
    # A form that lacks its fields, or comes at the wrong time, has still got past the door.
    return "let in" if response.status_code in (200, 302, 303, 400, 409) else response.status_code


def expected_of_page(caller, rule, *, names_ours):
    if rule == ANYONE:
        return "let in"
    if caller in SIGNED_OUT:
        return "sign in first"
    if caller == "stranger":  # The owner of another team.
        return 404 if names_ours else "let in"
    if caller not in ROLES_ADMITTED[rule]:
        return 403
    return 404 if rule == SENDER and caller != "member" else "let in"


def expected_of_call(caller, scope, *, names_ours):
    if "key" not in caller:
        return 401
    if (caller == "read key" and scope != "read") or (caller == "key" and scope == "delete"):
        return 403
    return 404 if caller == "stranger's key" and names_ours else "let in"


def test_every_route_has_a_rule():
    assert set(page_patterns()) == set(PAGES)
    assert set(ENDPOINTS) == set(CALLS)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_keeps_to_its_rule(furnished, name):
    address, names_ours = furnished.address(name), bool(page_patterns()[name].pattern.regex.groupindex)
    for method, rule in zip(("GET", "POST"), PAGES[name], strict=True):
        form = PLAUSIBLE if method == "POST" else None
        for caller in [*SIGNED_OUT, "stranger", *ROLES]:
            response, where = furnished.send(caller, method, address, form), (caller, method)
            expected = 405 if rule is NOBODY else expected_of_page(caller, rule, names_ours=names_ours)
            assert outcome(response) == expected, where
            if method == "GET" and expected == "let in" and rule != ANYONE:
                assert response.status_code == 200, where
            if method == "GET" or expected != "let in":
                assert response.writes == [], where
            if rule != ANYONE and caller not in ROLES:
                assert PRIVATE.encode() not in response.body, where
            if caller not in ("member", "owner") and not name.startswith("reviews:"):
                assert not REVIEWER_LINK.search(response.body), where


@pytest.mark.parametrize("role", ["viewer", "member"])
def test_no_page_offers_a_link_or_a_form_that_would_be_refused(furnished, role):
    for name in (name for name, (get, _) in PAGES.items() if role in ROLES_ADMITTED.get(get, [])):
        address = furnished.address(name)
        body = furnished.send(role, "GET", address).body
        if b"<main" not in body:
            continue
        offered = [("GET", urljoin(address, href)) for href in parse(body).xpath("//a/@href")]
        offered += [(method, action) for method, action, _, _ in forms_on(body, address)]
        for method, target in offered:
            rule = PAGES[resolve(urlsplit(target).path).view_name][method == "POST"]
            assert rule == ANYONE or role in ROLES_ADMITTED[rule], (name, method, target)


def test_a_member_is_shown_what_the_others_must_not_be(furnished):
    pages = [furnished.address(name) for name in ("workspace:round", "workspace:case")]
    round, case = (furnished.send("member", "GET", address).body for address in pages)
    assert REVIEWER_LINK.search(round)
    assert PRIVATE.encode() in case


@pytest.mark.parametrize("call", CALLS)
def test_a_call_keeps_to_its_rule(furnished, call):
    endpoint = ENDPOINTS[call]
    address = f"/api/v1/{endpoint.path.format(**furnished.ids)}"
    body = json.dumps(endpoint.example) if endpoint.example else ""
    for caller in furnished.callers:
        response = furnished.send(caller, endpoint.method, address, body)
        expected = expected_of_call(caller, CALLS[call], names_ours="{" in call)
        found = "let in" if response.status_code in (201, 202) else outcome(response)
        assert found == expected, (caller, response.body)
        if CALLS[call] == "read" or response.status_code >= 400:
            assert response.writes == [], caller
        if caller not in ("key", "delete key"):
            assert not REVIEWER_LINK.search(response.body), caller
        if caller not in ("key", "read key", "delete key"):
            assert PRIVATE.encode() not in response.body, caller


def test_a_form_needs_its_csrf_token(furnished):
    for name in (name for name, (_, post) in PAGES.items() if post and name not in WITHOUT_CSRF_TOKEN):
        caller = "member" if PAGES[name][1] == SENDER else "owner"
        response = furnished.send(caller, "POST", furnished.address(name), csrf=False)
        assert (response.status_code, response.writes) == (403, []), name


def forms_on(page, address):
    """Each way to send each form: its method, its address, its fields as they stand, and all their names."""
    for form in parse(page).forms:
        names = {*form.xpath(".//input/@name | .//select/@name | .//textarea/@name")} - {
            "csrfmiddlewaretoken"
        }
        for button in form.xpath(".//button[@name or @formaction]") or [form]:
            action = urljoin(address, button.get("formaction") or form.get("action")).partition("#")[0]
            pressed = {button.get("name"): button.get("value", "")} if button.get("name") else {}
            yield form.method, action, fields_of(form) | pressed, sorted(names)


def spoiled(fields, names):
    """No fields; each kind of rubbish in all of them; and one kind in each alone, so that the rest pass."""
    yield {}
    for value in RUBBISH:
        yield fields | dict.fromkeys(names, value)
    for place, name in enumerate(names):
        yield fields | {name: RUBBISH[place % len(RUBBISH)]}


@pytest.fixture(scope="module")
def tried():
    """The forms in the header are on every page, and need trying once."""
    return set()


@pytest.mark.parametrize("name", [name for name, (get, _) in PAGES.items() if get and name[:4] != "api:"])
def test_rubbish_in_a_form_or_a_query_is_never_a_fault(furnished, tried, name):
    caller = {ANYONE: "outsider", SENDER: "member"}.get(PAGES[name][0], "owner")
    address = furnished.address(name)
    page = furnished.send(caller, "GET", address)
    path = address.partition("?")[0]
    queries = [dict.fromkeys(PARAMETERS, value) for value in RUBBISH[1:5]] + [{"page": "9" * 30}]
    sendings = [("GET", path, query) for query in queries]
    for method, action, fields, names in forms_on(page.body, address) if b"<form" in page.body else []:
        if (form := (method, action, *names, *fields)) not in tried:
            tried.add(form)
            sendings += [(method, action, one) for one in spoiled(fields, names)]
    faults = []
    for method, action, fields in sendings:
        target = f"{action.partition('?')[0]}?{urlencode(fields)}" if method == "GET" else action
        response = furnished.send(caller, method, target, fields if method == "POST" else None)
        if response.status_code >= 500:
            faults.append((method, action, repr(response.exc_info[1])[:200], str(fields)[:200]))
    assert faults == []


def test_rubbish_in_an_address_is_never_a_fault(furnished):
    for name, pattern in page_patterns().items():
        method = "GET" if PAGES[name][0] else "POST"
        for part in pattern.pattern.regex.groupindex.keys() - {"suffix", "part"}:
            for value in ["9" * 9] if part in ("position", "number") else ["\x00", "é %"]:
                response = furnished.send("owner", method, furnished.address(name, **{part: value}))
                assert response.status_code < 500, (name, part, value)
