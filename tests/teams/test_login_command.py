import pytest

from core.errors import BadInput
from evenhand.cli.commands.team import login
from teams.audit import OPERATOR
from teams.members import ensure_member, first_owner
from teams.models import Person, SignInLink


def test_a_name_signs_in_the_person_who_has_it_in_whichever_team(owner, outsider, capsys):
    login("outsider", None, None)
    assert (SignInLink.objects.get().member, Person.objects.count()) == (outsider, 2)
    assert "to Another team" in capsys.readouterr().err
    login("Newcomer", None, None)
    assert "Newcomer is now a new member of My team" in capsys.readouterr().err


def test_a_name_that_two_people_have_needs_a_team(owner, outsider):
    namesake = ensure_member(team=outsider.team, name="Owner", actor=OPERATOR)
    with pytest.raises(BadInput, match="Choose with --team"):
        login("Owner", None, None)
    login("Owner", None, "Another team")
    assert SignInLink.objects.get().member == namesake


def test_the_first_person_named_after_the_demo_is_an_owner(team):
    first_owner(team)
    ensure_member(team=team, name="Simulated member", role="member", actor=OPERATOR)
    roles = [ensure_member(team=team, name=name, actor=OPERATOR).role for name in ("First", "Second")]
    assert roles == ["owner", "member"]
