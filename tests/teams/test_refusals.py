import pytest

from core.errors import BadInput
from core.forms import in_words
from core.schema import parse
from evaluations.runs.spec import Spec
from teams.audit import OPERATOR
from teams.members import add_member, ensure_member, remove_member
from teams.models import SentForm
from teams.sign_in import create_sign_in_link
from tests.support.page_forms import rows, visit


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"max_spend_usd": "much"}, "Spending cap: must be a number"),
        ({"quality_bar": 80}, "Quality bar: must be 1 or less"),
        ({"tags": ["x" * 201]}, "Tags 1: can have at most 200 characters"),
        ({"tags": 3}, "Tags: must be a list"),
    ],
)
def test_a_validators_finding_is_put_in_a_persons_words(given, said):
    with pytest.raises(BadInput) as refusal:
        parse(Spec, given)
    assert list(map(in_words, refusal.value.problems)) == [said]


@pytest.mark.parametrize("path", ["/nowhere", "/studies/none/report", "/team/name", "/join/none"])
def test_a_refusal_has_a_way_onward(signed_in, path):
    page = visit(signed_in, path)
    assert page.response.status_code in (404, 405)
    assert "/" in page.values("//main//a/@href")


def test_a_form_from_a_team_that_one_has_left_changes_no_other(signed_in, owner, outsider):
    there = add_member(team=outsider.team, person=owner.person, role="owner", actor=OPERATOR)
    page = visit(signed_in, f"/team?in_team={there.team_id}")
    remove_member(team=there.team, member_id=there.id, actor=OPERATOR)
    assert page.press("Make a link", name="Friend").response.status_code == 403
    assert not owner.team.invitations.exists()


def test_a_kept_form_is_offered_only_to_its_sender(signed_in, team, make_study):
    page = visit(signed_in, f"/studies/{make_study(rows(1)).id}/decision")
    signed_in.logout()
    page.press("Record", choice="none", reason="A private thought")
    other = ensure_member(team=team, name="Other", actor=OPERATOR)
    signed_in.post(create_sign_in_link(member=other, actor=OPERATOR))
    assert "No form is waiting" in visit(signed_in, "/unsent").text


def test_the_answer_that_is_kept_for_a_reload_does_not_give_away_its_key(signed_in):
    page = visit(signed_in, "/team/keys")
    first, again = (
        page.press("Make a key", name="CI").values("//*[@class='copy']/input/@value") for _ in "12"
    )
    assert first == again
    assert first[0][3:] not in str(list(SentForm.objects.values()))
