"""Whose page showed a form, and keeping the form for them if it arrives after their session has ended."""

from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from django.http import HttpRequest
from django.urls import resolve

from core.tokens import make_token, read_token
from teams.models import Member

SENDER_FIELD = "shown_to"
CSRF_FIELD = "csrfmiddlewaretoken"
_PURPOSE = "form"
_SESSION_KEY = "held_forms"
_MOST_HELD = 5


class HeldForm(NamedTuple):
    member: Member
    action: str
    page: str
    fields: list[tuple[str, str]]
    is_whole: bool

    @property
    def title(self) -> str:
        """Its route's name, such as "Delete study"."""
        return str(resolve(unquote(urlsplit(self.action).path)).url_name).replace("_", " ").capitalize()


def sender_token(member: Member) -> str:
    return make_token(_PURPOSE, member.id)


def sender_id(request: HttpRequest) -> str | None:
    """The member to whom the form was shown: one person, in one team."""
    return read_token(_PURPOSE, request.POST.get(SENDER_FIELD, ""))


def sent_fields(request: HttpRequest) -> list[tuple[str, str]]:
    """What the form said, without its tokens or any password."""
    return [
        (name, value)
        for name, values in request.POST.lists()
        for value in values
        if name not in (SENDER_FIELD, CSRF_FIELD) and "password" not in name
    ]


def previous_page(request: HttpRequest) -> str:
    """The page of ours that led to this request, or the home page."""
    try:
        host, path, query = urlsplit(request.headers.get("Referer", ""))[1:4]
    except ValueError:
        return "/"
    is_ours = host == request.get_host() and path.startswith("/") and path[1:2] not in ("/", "\\")
    return f"{path}?{query}".removesuffix("?") if is_ours else "/"


def hold_form(request: HttpRequest) -> bool:
    """Keep the form in the browser's session, which signing in carries on. Only a member's form is kept."""
    member_id = sender_id(request)
    if not Member.objects.filter(id=member_id or "").exists():
        return False
    release_form(request)
    is_whole = not (request.FILES or any(request.POST[name] for name in request.POST if "password" in name))
    form = [member_id, request.get_full_path(), previous_page(request), sent_fields(request), is_whole]
    request.session[_SESSION_KEY] = [form, *request.session.get(_SESSION_KEY, [])][:_MOST_HELD]
    request.session.clear_expired()
    return True


def release_form(request: HttpRequest) -> None:
    """Forget any earlier sending of the form that this request sends."""
    if held := request.session.get(_SESSION_KEY):
        this = [sender_id(request), request.get_full_path()]
        request.session[_SESSION_KEY] = [form for form in held if form[:2] != this]


def held_forms(request: HttpRequest) -> list[HeldForm]:
    """Those of the person who is signed in, newest first."""
    members = Member.objects.select_related("team").filter(person_id=request.user.pk or 0)
    return [
        HeldForm(member, *rest)
        for member_id, *rest in request.session.get(_SESSION_KEY, [])
        if (member := members.filter(id=member_id).first())
    ]
