"""A team's members and invitations."""

from collections.abc import Collection

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.errors import BadInput, Throttled
from core.mail import LOCAL_LINKS, NotSent, mail_is_set_up
from core.site import links_are_local
from teams import invitations, members
from teams.access import member_view
from teams.audit import Actor
from teams.forms import InvitationForm
from teams.mail import mail_invitation
from teams.models import Member, Role


@require_safe
@member_view()
def people(request: HttpRequest, member: Member) -> HttpResponse:
    waiting = invitations.open_invitations().filter(team=member.team) if member.is_owner else []
    context = {
        "members": member.team.members.select_related("person").order_by("created_at"),
        "invitations": [(one, invitations.invitation_url(one)) for one in waiting],
        "roles": Role.choices,
        "form": InvitationForm(),
        "is_local": mail_is_set_up() and links_are_local(),
    }
    return render(request, "teams/people.html", context)


@require_POST
@member_view("owner")
def invite(request: HttpRequest, member: Member) -> HttpResponse:
    form = InvitationForm(request.POST)
    if not form.is_valid():
        is_address = "email" in form.errors
        raise BadInput(
            "That is not an email address." if is_address else "An invitation needs a name and a role."
        )
    email = form.cleaned_data.pop("email", "")
    invitation = invitations.invite(by=member, **form.cleaned_data)
    if email and links_are_local() and "local_links" not in request.POST:
        messages.warning(request, f"Nothing was mailed. {LOCAL_LINKS}")
    elif email:
        try:
            mail_invitation(invitation=invitation, email=email)
            return _done(request, f"The link is mailed to {invitation.name}. It works once, for a week.")
        except (NotSent, Throttled) as error:
            messages.error(request, f"The mail failed. {error}")
    return _done(request, f"Send {invitation.name} the link below. It works once, for a week.")


@require_POST
@member_view("owner")
def withdraw(request: HttpRequest, member: Member, invitation_id: str) -> HttpResponse:
    invitations.withdraw_invitation(by=member, invitation_id=invitation_id)
    return _done(request, "The invitation is withdrawn.")


@require_POST
@member_view("owner")
def change_role(request: HttpRequest, member: Member, member_id: str) -> HttpResponse:
    role = request.POST.get("role", "")
    waiting = _invited(member)
    changed = members.change_role(
        team=member.team, member_id=member_id, role=role, actor=Actor.of_member(member)
    )
    return _done(request, f"{changed.name} now has the {role} role.", waiting - _invited(member))


@require_POST
@member_view("owner")
def remove(request: HttpRequest, member: Member, member_id: str) -> HttpResponse:
    waiting = _invited(member)
    removed = members.remove_member(team=member.team, member_id=member_id, actor=Actor.of_member(member))
    said = f"{removed.name} has left the team. Revoke any API key that they knew."
    return _done(request, said, waiting - _invited(member))


@require_POST
@member_view("owner")
def rename(request: HttpRequest, member: Member) -> HttpResponse:
    members.rename_team(team=member.team, name=request.POST.get("name", ""), actor=Actor.of_member(member))
    return _done(request, "The team is renamed.")


def _invited(member: Member) -> set[str]:
    return set(invitations.open_invitations().filter(team=member.team).values_list("name", flat=True))


def _done(request: HttpRequest, message: str, uninvited: Collection[str] = ()) -> HttpResponse:
    messages.success(request, message)
    if uninvited:
        names = ", ".join(sorted(uninvited))
        messages.warning(
            request, f"That cancelled the invitations for {names}. An owner can invite them again."
        )
    return redirect("teams:people")
