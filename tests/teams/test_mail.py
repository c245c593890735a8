import pytest
from django.test import Client

from core import limits
from teams.accounts import save_account
from teams.models import SignInLink
from tests.support.mail_server import links_in
from tests.support.page_forms import visit
from tests.support.processes import wait_until

ADDRESS, PASSWORD = "private@example.org", "seven green lanterns"


@pytest.fixture(autouse=True)
def _public(settings):
    settings.PUBLIC_URL = "http://testserver"


def test_an_invitation_is_mailed_once_and_its_link_joins_the_team(signed_in, team, mail_server):
    page = visit(signed_in, "/team")
    for _ in range(2):
        assert "mailed to Newcomer" in page.press("Invite", name="Newcomer", email=ADDRESS).text
    [link] = links_in(mail_server.take()[ADDRESS])
    visit(Client(), link).press("Join the team", email=ADDRESS, password=PASSWORD)
    assert team.members.get(person__name="Newcomer").role == "member"
    assert ADDRESS not in str(list(team.events.values()))


def test_an_invitation_that_is_not_mailed_can_still_be_copied(signed_in, mail_server, settings):
    mail_server.refused = {ADDRESS}
    page = visit(signed_in, "/team").press("Invite", name="Newcomer", email=ADDRESS)
    assert "refused the address" in page.text
    assert len(page.values("//*[@class='copy']/input/@value")) == 1
    settings.PUBLIC_URL = "http://127.0.0.1:8000"
    assert "this computer only, so" in page.press("Invite", name="Another", email="b@example.org").text
    assert mail_server.take() == {}


def test_a_forgotten_password_is_replaced_by_mail_and_nobody_learns_who_has_an_account(owner, mail_server):
    owner.person.set_password("an old and lost password")
    save_account(person=owner.person, name="Owner", email=ADDRESS)
    form = visit(Client(), visit(Client(), "/sign-in").values("//a[contains(., 'Forgotten')]/@href")[0])
    asked = ["nobody@example.org", *[ADDRESS.upper()] * (limits.RESETS_PER_HOUR + 1)]
    assert len({form.press("Mail me a link", email=one).source for one in asked}) == 1
    assert SignInLink.objects.count() == limits.RESETS_PER_HOUR
    wait_until(lambda: len(mail_server.messages) == limits.RESETS_PER_HOUR)
    first, second, *_ = (links_in(one)[0] for one in mail_server.messages)
    visit(Client(), first).press("Sign in").press("Save", password=PASSWORD)
    owner.person.refresh_from_db()
    assert owner.person.check_password(PASSWORD)
    assert Client().get(second).status_code == 404


def test_without_mail_no_page_offers_it(signed_in):
    assert visit(signed_in, "/team").values("//input[@name='email']") == []
    assert "Forgotten your password?" not in visit(Client(), "/sign-in").text
