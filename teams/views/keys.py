"""A team's API keys."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core.forms import errors_on
from teams.access import member_view, require_form_methods
from teams.audit import Actor
from teams.forms import KeyForm
from teams.keys import create_key, revoke_key
from teams.models import Member
from teams.repeats import Done


@require_form_methods
@member_view("owner")
def keys(request: HttpRequest, member: Member) -> HttpResponse:
    form, secret = KeyForm(request.POST or None), None
    if form.is_valid():
        with errors_on(form):
            name, scopes = form.cleaned_data["name"], form.cleaned_data["scopes"].split()
            # Shown in this answer, not after a redirect, so that no session or cookie ever holds it.
            secret = create_key(team=member.team, actor=Actor.of_member(member), name=name, scopes=scopes)
            form = KeyForm()
    in_use = member.team.keys.filter(revoked_at=None).order_by("-created_at")
    page = render(request, "teams/keys.html", {"form": form, "secret": secret, "keys": in_use})
    return Done(page.content) if secret else page


@require_POST
@member_view("owner")
def revoke(request: HttpRequest, member: Member, key_id: str) -> HttpResponse:
    revoke_key(team=member.team, key_id=key_id, actor=Actor.of_member(member))
    messages.success(request, "The key is revoked.")
    return redirect("teams:keys")
