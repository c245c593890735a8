import json
import re
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

import httpx
import pytest
from aiosmtpd.smtp import AuthResult
from django.apps import apps
from django.test import Client
from django.utils import timezone

from core import limits
from core.errors import BadInput, Conflict
from core.mail import Letter, Mailer, NotSent
from evenhand.cli.commands import mail as command
from reviews import mailing
from reviews.links import revoke_link
from reviews.mailing import MailRequest
from reviews.models import Link
from reviews.planning.plan import RoundPlan
from reviews.rounds import close_round, open_round
from teams.audit import OPERATOR
from teams.members import ensure_member, rename_team
from teams.models import RateWindow
from tests.support.api_client import problem
from tests.support.html_parsing import form_of
from tests.support.mail_server import MailServer, links_in
from tests.support.page_forms import visit
from tests.support.processes import Server, free_port, wait_until
from tests.support.review_links import review_of, zebra_rows
from workspace.deletion.deleting import delete_study

ONE, TWO, THREE = (f"private{n}@example.org" for n in (1, 2, 3))
REVIEWERS = [{"name": f"Reviewer {n}", "email": one} for n, one in enumerate((ONE, TWO, THREE), 1)]


@pytest.fixture
def round(make_study, settings):
    settings.PUBLIC_URL = "http://testserver"
    plan = RoundPlan(reviewers=[*REVIEWERS, "Reviewer 4"], votes_per_pair=4)
    return open_round(study=make_study(zebra_rows(2), "zebra-study"), plan=plan, actor=OPERATOR)


def send(round, kind="invitation", **asked):
    done = mailing.mail_reviewers(round=round, kind=kind, request=MailRequest(**asked), actor=OPERATOR)
    return [one.reason or one.result for one in done.reviewers]


def vote(link, times):
    page = visit(Client(), link).press("Start")
    for _ in range(times):
        page = page.press("Choose A")


def test_invitations_and_a_reminder_reach_people_who_then_vote(cli, mail_server):
    cli.env |= mail_server.env
    (cli.folder / "zoo.json").write_text(json.dumps(zebra_rows(1)))
    table = "\n".join(["name,email", *(f"{one['name']},{one['email']}" for one in REVIEWERS)])
    (cli.folder / "people.csv").write_text(table)
    server = Server(cli).start()
    try:
        round_id = re.search(r"rd_\w+", cli("review", "zoo.json", "--reviewers-from", "people.csv").stderr)[0]
        down = cli("round", "invite", round_id, env={"EMAIL_URL": f"smtp://127.0.0.1:{free_port()}"}, code=3)
        assert down.stdout.count("failed\tThe mail server is down") == 3
        assert mail_server.take() == {}

        mail_server.refused = {THREE}
        invited = cli("round", "invite", round_id, code=3)
        assert "work on this computer only" in invited.stderr
        assert "Reviewer 3\tfailed\tThe mail server refused the address (SMTP 550)." in invited.stdout
        mails = mail_server.take()
        assert set(mails) == {ONE, TWO}

        # The vote is cast while the server's own request waits for the mail server.
        link = links_in(mails[ONE])[0]
        _, form = form_of(httpx.post(link, follow_redirects=True), choice="tie")
        mail_server.answering.clear()
        key = {"Authorization": f"Bearer {cli('key', 'create').stdout.strip()}"}
        url, body = f"{server.url}/api/v1/rounds/{round_id}/invite", {"local_links": True}
        mail_server.refused = set()
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(httpx.post, url, json=body, headers=key, timeout=60)
            wait_until(lambda: mail_server.messages)
            assert "data-finished" in httpx.post(link, data=form, follow_redirects=True, timeout=60).text
            twin = httpx.post(url, json=body, headers=key, timeout=60).json()
            assert not waiting.done()
            mail_server.answering.set()
        assert [one["result"] for one in twin["reviewers"]] == ["skipped"] * 3
        assert [one["result"] for one in waiting.result().json()["reviewers"]] == [
            "skipped",
            "skipped",
            "sent",
        ]
        assert set(mail_server.take()) == {THREE}

        cli("round", "remind", round_id)
        reminders = mail_server.take()
        assert set(reminders) == {TWO, THREE}
        assert links_in(reminders[TWO]) == links_in(mails[TWO])
        assert reminders[TWO]["Subject"].startswith("Reminder:")
    finally:
        server.kill()
    review = review_of(cli)
    assert review["n_votes"] == 1
    assert "private" not in f"{down}{invited}{review}{server.log.read_text()}"


def test_nobody_is_mailed_twice_or_without_need(round, mail_server):
    assert send(round) == ["sent", "sent", "sent", "no address"]
    mails = mail_server.take()
    assert not any("zebra" in one.as_string() for one in mails.values())
    assert send(round)[:3] == ["already invited"] * 3
    vote(links_in(mails[ONE])[0], 2)
    vote(links_in(mails[TWO])[0], 1)
    revoke_link(round=round, link_id=round.links.get(email=THREE).id, actor=OPERATOR)
    assert send(round, "reminder") == ["finished", "sent", "revoked", "no address"]
    assert send(round, "reminder")[1] == "reminded in the last 20 hours"
    assert set(mail_server.take()) == {TWO}
    Link.objects.update(reminded_at=timezone.now() - timedelta(days=1))
    assert send(round, "reminder")[1] == "sent"
    assert send(round, reviewers=["Reviewer 2"], again=True) == ["sent"]
    close_round(round=round, actor=OPERATOR)
    stages = [one.stage for one in mailing.contacts(mailing.personal_links(round))]
    assert stages == ["finished", "started", "revoked", "not started"]


def test_a_press_that_read_a_link_before_another_mailed_it_sends_nothing(round, mail_server, monkeypatch):
    stale = mailing.personal_links(round)
    send(round)
    monkeypatch.setattr(mailing, "personal_links", lambda round: stale)
    assert send(round)[:3] == ["just mailed"] * 3
    assert len(mail_server.take()) == 3


def test_a_mail_that_was_never_confirmed_is_not_repeated_and_the_rest_are(round, mail_server, monkeypatch):
    mail_server.answering.clear()
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAIL_SECONDS", 1)
        first, *rest, _ = send(round)
    assert "may or may not have arrived" in first
    assert rest == ["The mail server stopped answering."] * 2
    mail_server.answering.set()
    assert send(round)[:3] == ["already invited", "sent", "sent"]
    assert set(mail_server.take()) == {ONE, TWO, THREE}


def test_only_a_post_stops_reminders_and_the_link_still_works(round, mail_server):
    send(round)
    mails = mail_server.take()
    link, stop = links_in(mails[ONE])
    page = visit(Client(enforce_csrf_checks=True), stop)
    assert not Link.objects.exclude(mail_stopped_at=None).exists()
    stopped = page.press("Stop reminders")
    one_click = mails[TWO]["List-Unsubscribe"].strip("<> ")
    Client(enforce_csrf_checks=True).post(one_click, {"List-Unsubscribe": "One-Click"})
    assert send(round, "reminder", again=True)[:3] == ["asked for no more mail"] * 2 + ["sent"]
    assert Client().get(stop.replace("/reminders/", "/r/")).status_code == 404
    vote(link, 1)
    stopped.press("Allow reminders again")
    assert send(round, "reminder")[0] == "sent"


def test_sending_is_rate_limited(round, api, mail_server, monkeypatch):
    monkeypatch.setattr(limits, "MAILS_PER_MINUTE", 2)
    answer = api.post(f"rounds/{round.id}/invite").json()
    assert [one["result"] for one in answer["reviewers"]] == ["sent", "sent", "later", "skipped"]
    assert 1 <= answer["retry_after_seconds"] <= 60
    assert set(mail_server.take()) == {ONE, TWO}


def test_the_command_waits_out_the_rate_limit(round, team, mail_server, monkeypatch):
    def wait(seconds):
        mailed_before_waiting.append(len(mail_server.messages))
        RateWindow.objects.update(ends_at=0)

    mailed_before_waiting = []
    monkeypatch.setattr(limits, "MAILS_PER_MINUTE", 2)
    monkeypatch.setattr(command, "time", SimpleNamespace(sleep=wait))
    command.send("invitation", round.id, (), again=True, yes=False, team=team)
    assert mailed_before_waiting == [2]
    assert set(mail_server.take()) == {ONE, TWO, THREE}


def test_a_script_must_insist_on_mailing_local_links_through_another_machine(
    round, team, mail_server, monkeypatch, settings
):
    settings.PUBLIC_URL = "http://127.0.0.1:8000"
    monkeypatch.setattr("core.mail.is_loopback", lambda host: False)
    with pytest.raises(Conflict, match="--yes"):
        command.send("invitation", round.id, (), again=False, yes=False, team=team)
    assert mail_server.take() == {}
    command.send("invitation", round.id, (), again=False, yes=True, team=team)
    assert len(mail_server.take()) == 3


@pytest.mark.parametrize(
    "name",
    ['Ward "7", <b>&\u2028Bcc: x@example.org', "=?utf-8?q?Hi=0D=0ABcc:_x@example.org?=", "مرحبا " * 30],
)
def test_names_stay_text(round, team, mail_server, name):
    rename_team(team=team, name=name, actor=OPERATOR)
    round.links.filter(email=ONE).update(name=name)
    send(round)
    mail = mail_server.take()[ONE]
    assert (mail.recipients, mail["To"], mail["Bcc"]) == ([ONE], ONE, None)
    assert "".join(mail["Subject"].split()) == "".join(f"{name} asks for your judgement".split())
    assert name.strip() in mail.get_content()


def test_a_local_link_is_mailed_only_after_a_warning_and_again_once_it_is_public(
    round, api, signed_in, mail_server, settings
):
    settings.PUBLIC_URL = "http://127.0.0.1:8000"
    assert "this computer only" in problem(api.post(f"rounds/{round.id}/invite"), 409)["detail"]
    page = visit(signed_in, f"/rounds/{round.id}")
    assert "Nothing was sent" in page.press("Send invitations").text
    assert mail_server.take() == {}
    assert "Sent 3 invitations" in page.press("Send invitations", local_links="on").text
    settings.PUBLIC_URL = "http://testserver"
    assert send(round)[:3] == ["sent"] * 3


def test_the_page_shows_what_failed_and_takes_a_corrected_address(round, signed_in, mail_server):
    mail_server.refused = {THREE}
    page = visit(signed_in, f"/rounds/{round.id}").press("Send invitations")
    vote(links_in(mail_server.take()[ONE])[0], 1)
    assert "1 invitation failed. The mail server refused the address" in page.text
    page = visit(signed_in, page.path)
    assert page.values("//*[@id='mailed']//dd/text()") == ["2", "1", "0", "1"]
    page = page.press("Invite", within="Reviewer 3", email="right@example.org")
    assert set(mail_server.take()) == {"right@example.org"}
    assert "Failed to send" not in page.text


def test_without_mail_the_page_offers_each_message_to_copy(round, signed_in, api):
    page = visit(signed_in, f"/rounds/{round.id}")
    assert "Send invitations" not in page.text
    messages, links = page.values("//textarea/text()"), page.values("//*[@class='copy']/input/@value")
    assert [re.findall(r"http\S+", one) for one in messages] == [[link] for link in links]
    assert len(links) == 4
    assert "EMAIL_URL" in problem(api.post(f"rounds/{round.id}/invite"), 409)["detail"]


def test_an_address_is_on_its_link_and_nowhere_else(round, team, api, client, signed_in, mail_server):
    def holders():
        rows = {model.__name__: str(list(model._base_manager.values())) for model in apps.get_models()}
        return {name for name, text in rows.items() if "private" in text}

    mail_server.refused = {THREE}
    answers = [api.post(f"rounds/{round.id}/invite", once="a"), api.get(f"rounds/{round.id}/reviewers")]
    vote(links_in(mail_server.take()[ONE])[0], 2)
    form = visit(signed_in, f"/studies/{round.study_id}/rounds/new?reviewers_of={round.id}")
    assert "What a reviewer will see" in form.press("Preview").text
    assert "private" not in str(dict(signed_in.session))
    assert holders() == {"Link"}
    client.force_login(ensure_member(team=team, name="Viewer", role="viewer", actor=OPERATOR).person)
    answers += [client.get(f"/rounds/{round.id}"), api.get(f"studies/{round.study_id}/report")]
    assert all(one.status_code == 200 and b"private" not in one.content for one in answers)
    delete_study(study=round.study, actor=OPERATOR)
    assert holders() == set()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("EMAIL_URL", "consolemail://"),
        ("EMAIL_URL", "smtp://"),
        ("EMAIL_URL", "smtp+tls://me:hunter2/x@127.0.0.1"),
        ("EMAIL_URL", "smtp://me:hunter2@mail.invalid"),
        ("EVENHAND_MAIL_FROM", "Reviews"),
        ("EVENHAND_MAIL_FROM", "a@example.org\nBcc: b@example.org"),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(monkeypatch, name, value):
    for one in {"EMAIL_URL": "smtp://127.0.0.1", "EVENHAND_MAIL_FROM": ONE, name: value}.items():
        monkeypatch.setenv(*one)
    with pytest.raises(BadInput, match=f"^{name}") as refusal:
        Mailer()
    assert "hunter2" not in str(refusal.value)


# aiosmtpd warns of a field that it sets itself.
@pytest.mark.filterwarnings("ignore:Session.login_data:DeprecationWarning")
def test_a_password_goes_only_to_a_trusted_server(monkeypatch, tmp_path):
    request = "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=mail"
    request += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split()], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")

    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=given == (b"me@example.org", b"a/b+c#"), handled=False)

    def send_with(password):
        monkeypatch.setenv("EMAIL_URL", f"smtp+tls://me@example.org:{password}@127.0.0.1:{server.port}")
        with Mailer() as mailer:
            mailer.send(Letter("Subject", "Body"), to=ONE)

    monkeypatch.setenv("EVENHAND_MAIL_FROM", TWO)
    with MailServer(tls_context=context, authenticator=check, auth_required=True) as server:
        with pytest.raises(NotSent, match="certificate is not trusted"):
            send_with("a%2Fb+c%23")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        with pytest.raises(NotSent, match="refused the user or the password"):
            send_with("wrong")
        send_with("a%2Fb+c%23")
        assert set(server.take()) == {ONE}


def test_a_round_of_ratings_alone_promises_no_pairs(make_round):
    round = make_round(reviewers=1, questions=[{"name": "safe", "type": "yes_no", "text": "Is it safe?"}])
    body = mailing.letter_for(round, round.links.get(), "invitation").body
    assert ("one answer at a time" in body, "two answers" in body, "Is it safe?" in body) == (
        True,
        False,
        True,
    )
