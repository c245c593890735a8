"""A person's name, email and password."""

from django.db import IntegrityError

from core.db import write
from core.errors import BadInput
from core.schema import check_name
from teams.audit import Actor, log_event
from teams.members import require_free_name
from teams.models import Person, SignInLink


def save_account(*, person: Person, name: str, email: str | None) -> None:
    """Store `person`, new or not, with any password that was set on it."""
    former_name = person.name
    person.name, person.email = check_name(name, field="name"), email and email.lower()
    with write():
        if Person.objects.filter(id=person.pk).exclude(password=person.password).exists():
            # Whoever changes a password means to shut others out.
            SignInLink.objects.filter(member__person=person, used_at=None).delete()
        try:
            person.save()
        except IntegrityError:
            raise BadInput("Another account has this email.", field="email") from None
        for member in person.memberships.select_related("team").order_by("team_id"):
            require_free_name(member.team, person)
            actor = Actor("member", member.id, former_name)
            log_event(team_id=member.team_id, actor=actor, action="member.account_changed", name=person.name)
