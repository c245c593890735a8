"""One study with one of everything, and each kind of caller."""

import base64
from contextlib import contextmanager
from functools import cache
from urllib.parse import urlencode, urlsplit

from django.core.cache import cache as throttles
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from evaluations.runs.spec import Spec
from evaluations.studies import ensure_study
from reviews.mailing import stop_url
from teams import invitations
from teams.audit import OPERATOR
from teams.keys import find_key
from teams.members import ensure_member, ensure_team, first_team
from teams.sign_in import create_sign_in_link
from tests.support.api_client import EVERY_SCOPE, api_for, png
from tests.support.decision_steps import RECIPES, accept, client_of, decide, scored, standardise
from tests.support.html_parsing import form_of, parse
from tests.support.published_records import submit
from tests.support.simulated_reviewers import restart
from tests.support.taught_judges import teaching_ids
from workspace.pages.decisions.forms import WINNER
from workspace.pending_uploads import keep_upload
from workspace.saved_specs import save_spec

PRIVATE = "Private question"
CSRF_TOKEN = "a" * 32
PICTURE = f"data:image/png;base64,{base64.b64encode(png()).decode()}"
QUERIES = {"workspace:case": "?id=c0", "workspace:set_standard": "?slot=new-slot"}


@cache
def page_patterns(resolver=None, prefix=""):
    """Every pattern by its full name, but the one that leads on to the API's own."""
    found = {}
    for one in (resolver or get_resolver()).url_patterns:
        if isinstance(one, URLResolver):
            found |= page_patterns(one, f"{one.namespace}:" if one.namespace else prefix)
        elif (name := f"{prefix}{one.name or one.pattern}") != "api:call":
            found[name] = one
    return found


class Furnished:
    def __init__(self):
        self.team = first_team()
        self.people = {
            role: ensure_member(team=self.team, name=role.capitalize(), role=role, actor=OPERATOR)
            for role in ("owner", "member", "viewer")
        }
        self.stranger = ensure_member(team=ensure_team("Another team"), name="Stranger", actor=OPERATOR)
        self.api, self.browser = api_for(self.team), client_of(self.people["owner"])
        self.ids, self.tokens = {"suffix": "html", "position": 1, "part": "input", "number": 1}, {}
        for furnish in (self._evaluate, self._review, self._decide, self._publish, self._invite):
            furnish()
        self.ids = teaching_ids(self.api) | self.ids
        self.callers = self._callers()
        # A first reading stores its figures, as publishing has stored the report's.
        self.api.get("studies/replies/why")

    def address(self, name, /, **changed):
        known = {**self.ids, "token": self.tokens.get(name), **changed}
        wanted = page_patterns()[name].pattern.regex.groupindex
        return reverse(name, kwargs={one: known[one] for one in wanted}) + QUERIES.get(name, "")

    def send(self, caller, method, address, form=None, *, csrf=True):
        """The response, with the SQL that changed something as its `writes`. All is undone."""
        cookies, headers = self.callers[caller]
        client = Client(enforce_csrf_checks=True, raise_request_exception=False, headers=headers)
        client.cookies.load({**cookies, "csrftoken": CSRF_TOKEN})
        is_json = address.startswith("/api/")
        kind = "application/json" if is_json else "application/x-www-form-urlencoded"
        body = form or "" if is_json else urlencode(form or {}, doseq=True)
        with _undone() as writes:
            headers = {"X-CSRFToken": CSRF_TOKEN} if csrf else {}
            response = client.generic(method, address, body, kind, headers=headers)
            response.body = b"".join(response.streaming_content) if response.streaming else response.content
        response.writes = writes
        return response

    def _evaluate(self):
        self.study = ensure_study(team=self.team, name="replies")
        cases = [{"id": f"c{n}", "input": f"{PRIVATE} {n}", "reference": "right"} for n in range(3)]
        spec = Spec(cases=cases, candidates=RECIPES, metrics=["exact"], quality_bar=0.9, tags=["nightly"])
        first = scored(self.study, spec)
        self.evaluation = scored(self.study)
        file = SimpleUploadedFile("more.csv", f"id,input,brief,careful\nc9,{PRIVATE} 9,x,y\n".encode())
        self.ids |= {
            "study_id": self.study.id,
            "evaluation_id": self.evaluation.id,
            "change_id": self.study.changes.get().id,
            "reference_id": first.id,
            "spec_id": save_spec(study=self.study, name="Nightly", spec=Spec(metrics=["exact"])).id,
            "upload_id": keep_upload(member=self.people["member"], study=None, file=file).id,
        }

    def _review(self):
        name = self.api.upload("studies/replies/media", "dot.png", png()).json()["name"]
        opened = self.api.post("studies/replies/rounds", {"reviewers": 2}).json()
        self.api.post("studies", {"name": "pictures"})
        self.api.post("studies/pictures/cases", {"rows": [{"input": PICTURE, "one": "x", "two": "y"}]})
        [pictures] = self.api.post("studies/pictures/rounds", {"reviewers": 1}).json()["links"]
        [self.shared_link] = self.api.post("studies/replies/rounds").json()["links"]
        self.reviewer = Client()
        self.reviewer.post(urlsplit(self.shared_link).path, {"name": "Reviewer 3"})
        self.reviewer.post(urlsplit(pictures).path)
        link = urlsplit(opened["links"][0]).path
        _, vote = form_of(self.reviewer.post(link, follow=True), choice="a", reason="Clearer.")
        self.reviewer.post(link, vote)
        self.tokens |= {"reviews:link": _token(link), "reviews:media": _token(pictures)}
        self.ids |= {"round_id": opened["id"], "link_id": opened["link_details"][1]["id"]}
        self.tokens["reviews:reminders"] = _token(stop_url(self.ids["link_id"]))
        self.ids |= {"name": name, "media_name": name}

    def _decide(self):
        accept(self.browser, self.evaluation, "careful", min_cases=1)
        for winner in ("brief", "careful"):
            decision = decide(self.browser, self.study, WINNER + winner)
            standardise(self.browser, decision)
        self.ids |= {"decision_id": decision.id, "slot": "support-reply"}

    def _publish(self):
        submit(self.browser, study="replies", reason="The rounds are still open.")
        [record] = self.api.get("studies/replies/records").json()["results"]
        push = self.api.post("pushes", {"report": self.api.get("studies/replies/report").json()}).json()
        self.tokens |= dict.fromkeys(("workspace:record", "workspace:envelope"), _token(record["url"]))
        self.ids |= {"record_id": record["id"], "push_id": push["id"]}

    def _invite(self):
        owner, viewer = self.people["owner"], self.people["viewer"]
        invitation = invitations.invite(by=owner, name="Newcomer", role="member")
        self.tokens["teams:invitation"] = _token(invitations.invitation_url(invitation))
        self.tokens["teams:sign_in_link"] = _token(create_sign_in_link(member=viewer, actor=OPERATOR))
        self.ids |= {"invitation_id": invitation.id, "member_id": viewer.id, "team_id": self.team.id}
        self.ids["key_id"] = find_key(self.api.key).id

    def _callers(self):
        """Each caller's cookies and headers."""
        clients = {name: client_of(one) for name, one in {**self.people, "stranger": self.stranger}.items()}
        for role in ("member", "owner"):
            address = self.address("workspace:new_round")
            [form] = parse(clients[role].get(address).content).xpath("//main//form[@method='post']")
            clients[role].post(address, {**fields_of(form), "preview": ""})
        clients |= {"outsider": Client(), "reviewer": self.reviewer}
        keys = {
            "key": self.api,
            "read key": api_for(self.team, scopes=["read"]),
            "delete key": api_for(self.team, scopes=EVERY_SCOPE),
            "stranger's key": api_for(self.stranger.team, scopes=EVERY_SCOPE),
        }
        return {
            **{name: ({k: v.value for k, v in one.cookies.items()}, {}) for name, one in clients.items()},
            **{name: ({}, {"Authorization": f"Bearer {one.key}"}) for name, one in keys.items()},
        }


def fields_of(form):
    fields = {}
    for name, value in form.form_values():
        fields.setdefault(name, []).append(value)
    return fields


def _token(url):
    return url.rpartition("/")[2]


@contextmanager
def _undone():
    writes = []

    def watch(execute, sql, params, many, context):
        result, verb = execute(sql, params, many, context), sql.split()[0].upper()
        has_changed = verb == "INSERT" or (verb in ("UPDATE", "DELETE") and context["cursor"].rowcount)
        # PostgreSQL's throttles are counted in a table.
        if has_changed and "teams_ratewindow" not in sql:
            writes.append(sql[:80])
        return result

    throttles.clear()
    with transaction.atomic():
        with connection.execute_wrapper(watch):
            yield writes
        transaction.set_rollback(True)
    # What a request committed is gone, which a server never sees.
    restart()
