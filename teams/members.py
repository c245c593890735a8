"""Teams, and who is in them."""

from django.db import IntegrityError
from django.db.models import QuerySet

from core.db import lock_row, write
from core.errors import BadInput, Conflict, NotFound
from core.schema import check_name
from teams.audit import OPERATOR, Actor, log_event
from teams.models import UNNAMED, Invitation, Member, Person, Role, Team

FIRST_TEAM_NAME = "My team"


def first_team() -> Team:
    """The team that commands use by default, made on first use."""
    return Team.objects.order_by("created_at").first() or _create_team(FIRST_TEAM_NAME)


def find_team(name: str) -> Team:
    team = Team.objects.filter(name=name).first() or Team.objects.filter(id=name).first()
    if team is None:
        raise NotFound(f"There is no team named {name!r}.")
    return team


def rename_team(*, team: Team, name: str, actor: Actor) -> None:
    """Reviewers see this name: it says who is asking."""
    name = check_name(name, field="name")
    with write():
        try:
            Team.objects.filter(id=team.id).update(name=name)
        except IntegrityError:
            raise Conflict(f"There is already a team named {name!r}.") from None
        team.name = name
        log_event(team_id=team.id, actor=actor, action="team.renamed", name=name)


def ensure_team(name: str) -> Team:
    """The team with that id or name, made if there is none."""
    first_team()
    return Team.objects.filter(id=name).first() or _create_team(check_name(name, field="team"))


def _create_team(name: str) -> Team:
    with write():
        return Team.objects.get_or_create(name=name)[0]


def create_team(*, name: str, founder: Member) -> Member:
    """A new team, and its founder's membership of it."""
    with write():
        team, created = Team.objects.get_or_create(name=check_name(name, field="name"))
        if not created:
            raise BadInput("That name is taken.", field="name")
        return add_member(team=team, person=founder.person, role=Role.OWNER, actor=Actor.of_member(founder))


def ensure_member(*, team: Team, name: str, actor: Actor, role: str | None = None) -> Member:
    """The member of that name. A new one is an owner if no owner has a name, unless `role` says."""
    name = check_name(name, field="name")
    with write():
        lock_row(Team, team.id)
        if named := members_named(team.members.all(), name):
            return named[0]
        person = Person(name=name)
        person.set_unusable_password()
        person.save()
        named_owners = team.members.filter(role=Role.OWNER).exclude(person__name=UNNAMED)
        role = role or (Role.MEMBER if named_owners.exists() else Role.OWNER)
        return add_member(team=team, person=person, role=role, actor=actor)


def add_member(*, team: Team, person: Person, role: str, actor: Actor) -> Member:
    with write():
        require_free_name(team, person)
        member = Member.objects.create(team=team, person=person, role=role)
        _log(member, actor, "member.added")
    return member


def require_free_name(team: Team, person: Person) -> None:
    """A decision is signed with a name, so no two members may share one. Call it in a transaction."""
    lock_row(Team, team.id)
    if any(member.person_id != person.id for member in members_named(team.members.all(), person.name)):
        raise BadInput(f"{team.name} already has a member named {person.name}.", field="name")


def members_named(among: QuerySet[Member], name: str) -> list[Member]:
    # Not `iexact`: SQLite knows the letter case of ASCII only.
    members = among.select_related("person", "team").order_by("team__created_at")
    return [member for member in members if member.person.name.casefold() == name.strip().casefold()]


def invitations_for(team: Team, name: str) -> list[str]:
    return [one.id for one in team.invitations.all() if one.name.casefold() == name.casefold()]


def require_name(member: Member) -> None:
    if not member.is_named:
        raise BadInput("give your own name, as this is signed with it.", field="name")


def change_role(*, team: Team, member_id: str, role: str, actor: Actor) -> Member:
    if role not in Role.values:
        raise BadInput(f"must be one of {', '.join(Role.values)}", field="role")
    with write():
        member = _lock_member(team, member_id, actor, stays_owner=role == Role.OWNER)
        if member.role != role:
            member.role = role
            member.save(update_fields=["role"])
            _log(member, actor, "member.role_changed")
    return member


def remove_member(*, team: Team, member_id: str, actor: Actor) -> Member:
    """What they decided or did stays, under their name. An account with no team left goes too."""
    with write():
        member = _lock_member(team, member_id, actor, stays_owner=False)
        _log(member, actor, "member.removed")
        _cancel(team.invitations.filter(id__in=invitations_for(team, member.name)), actor)
        team.members.filter(id=member.id).delete()
        Person.objects.filter(id=member.person_id, memberships=None).delete()
    return member


def _lock_member(team: Team, member_id: str, actor: Actor, *, stays_owner: bool) -> Member:
    lock_row(Team, team.id)
    member = team.members.select_related("person").filter(id=member_id).first()
    if member is None:
        raise NotFound("This team has no such member.")
    if not stays_owner:
        if member.is_owner and team.members.filter(role=Role.OWNER).count() == 1:
            raise Conflict("A team needs an owner. Make someone else an owner first.")
        # Or an owner could step down and come back through an invitation of their own.
        _cancel(team.invitations.filter(invited_by=member), actor)
    return member


def _cancel(invitations: QuerySet[Invitation], actor: Actor) -> None:
    for one in invitations:
        log_event(team_id=one.team_id, actor=actor, action="invitation.withdrawn", name=one.name)
    invitations.delete()


def _log(member: Member, actor: Actor, action: str) -> None:
    log_event(
        team_id=member.team_id,
        actor=actor,
        action=action,
        member_id=member.id,
        name=member.name,
        role=member.role,
    )


def first_owner(team: Team) -> Member:
    """The team's first owner. A team with none gets one who has yet to give a name."""
    owner = team.members.filter(role=Role.OWNER).order_by("created_at").first()
    return owner or ensure_member(team=team, name=UNNAMED, actor=OPERATOR, role=Role.OWNER)
