"""The ways in: a password, a one-time link or an invitation."""

import time

from django.contrib.auth import authenticate, login, logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.csrf import csrf_failure
from django.views.decorators.http import require_POST, require_safe

from core import limits
from core.db import write
from core.errors import EvenhandError, Throttled
from core.forms import errors_on
from core.mail import mail_is_set_up
from core.site import client_address
from teams.access import TEAM_SESSION_KEY, member_view, require_form_methods, sign_in_first
from teams.accounts import save_account
from teams.audit import Actor, log_event
from teams.forms import NewAccountForm, ResetForm, SignInForm
from teams.held_forms import SENDER_FIELD, held_forms, hold_form, sender_id, sender_token
from teams.invitations import accept_invitation, find_invitation
from teams.mail import mail_password_reset
from teams.models import Invitation, Member, Person
from teams.refusals import error_page, typed_text
from teams.repeats import answered_once, first_answer
from teams.sign_in import find_sign_in_link, spent_by, use_sign_in_link
from teams.throttle import spend

LINK_USED_SESSION_KEY = "link_used_at"


@require_form_methods
@answered_once
def sign_in(request: HttpRequest) -> HttpResponse:
    form = SignInForm(request.POST or None)
    if form.is_valid():
        email = form.cleaned_data["email"].lower()
        try:
            spend(f"sign-in {client_address(request)}", limit=limits.SIGN_INS_PER_ADDRESS_PER_MINUTE)
            spend(f"sign-in {email}", limit=limits.SIGN_INS_PER_MINUTE)
        except Throttled as error:
            return error_page(request, error)
        if person := authenticate(request, email=email, password=form.cleaned_data["password"]):
            login(request, person)
            for member in person.memberships.all():
                log_event(team_id=member.team_id, actor=Actor.of_member(member), action="member.signed_in")
            wanted = request.GET.get("next", "")
            is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
            return _go_on(request, wanted if is_ours else "/")
        form.add_error(None, "That email and password do not match an account.")
    return render(request, "teams/sign_in.html", {"form": form, "mail_is_set_up": mail_is_set_up()})


@require_form_methods
def forgot(request: HttpRequest) -> HttpResponse:
    form = ResetForm(request.POST or None)
    if not (mail_is_set_up() and form.is_valid()):
        return render(request, "teams/forgot.html", {"form": form, "mail_is_set_up": mail_is_set_up()})
    try:
        mail_password_reset(email=form.cleaned_data["email"], address=client_address(request))
    except Throttled as error:
        return error_page(request, error)
    return redirect(f"{request.path}?sent")


@require_form_methods
@answered_once
def sign_in_link(request: HttpRequest, token: str) -> HttpResponse:
    # Mail scanners and chat previews open links, so only the button spends one.
    link = find_sign_in_link(token)
    if link and request.method != "POST":
        return render(request, "teams/sign_in_link.html", {"member": link.member})
    if not (link and use_sign_in_link(link)):
        if isinstance(request.user, Person) and (own := spent_by(request.user, token)):
            return redirect(own.next_path)
        context = {"spent": True, "form": SignInForm(), "mail_is_set_up": mail_is_set_up()}
        return render(request, "teams/sign_in.html", context, status=404)
    _enter(request, link.member)
    request.session[LINK_USED_SESSION_KEY] = time.time()
    return _go_on(request, link.next_path)


@require_form_methods
@answered_once
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    try:
        return _answer_invitation(request, find_invitation(token))
    except EvenhandError as error:
        return error_page(request, error)


def _answer_invitation(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    form = NewAccountForm(request.POST or None, initial={"name": invitation.name})
    member = None
    if request.method == "POST" and isinstance(request.user, Person):
        member = accept_invitation(invitation=invitation, person=request.user)
    elif form.is_valid():
        person = Person()
        person.set_password(form.cleaned_data["password"])
        with errors_on(form), write():
            save_account(person=person, name=form.cleaned_data["name"], email=form.cleaned_data["email"])
            member = accept_invitation(invitation=invitation, person=person)
    if member is None:
        return render(request, "teams/invitation.html", {"invitation": invitation, "form": form})
    _enter(request, member)
    return redirect("/")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("teams:sign_in")


@require_safe
@member_view()
def unsent(request: HttpRequest, member: Member) -> HttpResponse:
    forms = [(form, typed_text(form.fields), sender_token(form.member)) for form in held_forms(request)]
    return render(request, "teams/unsent.html", {"forms": forms, "sender_field": SENDER_FIELD})


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Answers a failed CSRF check. Signing in again outdates the token of every page that is still open."""
    if repeated := first_answer(request):
        return repeated
    if not isinstance(request.user, Person):
        return sign_in_first(request) if sender_id(request) else csrf_failure(request, reason)
    if request.user.memberships.filter(id=sender_id(request) or "").exists() and hold_form(request):
        return redirect("teams:unsent")
    return csrf_failure(request, reason)


def _go_on(request: HttpRequest, wanted: str) -> HttpResponse:
    return redirect("teams:unsent" if held_forms(request) else wanted)


def _enter(request: HttpRequest, member: Member) -> None:
    login(request, member.person)
    request.session[TEAM_SESSION_KEY] = member.team_id
