"""A form that is sent again, by a double click or a reload, gets its first answer and does nothing.

Each showing of a page masks its CSRF token anew, so the same fields to the same address are the same sending.
An answer is stored sealed under those fields: it may hold a new key, and the database opens nothing.
"""

import base64
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import wraps
from typing import TYPE_CHECKING, Any

from django.contrib import messages
from django.contrib.auth import login
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.utils import timezone

from core.db import dump_json, write
from core.locks import hold
from core.schema import Result
from core.tokens import keyed_digest
from teams.held_forms import CSRF_FIELD
from teams.models import Person, SentForm

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

View = Callable[..., HttpResponseBase]

KEPT_FOR = timedelta(days=1)
# A double click drops the first answer, and with it the cookie of a session that it began.
_SIGN_IN_AGAIN_SECONDS = 60


class Done(HttpResponse):
    """A page that tells of a change. Other changes answer with a redirect; other pages changed nothing."""


class _Answer(Result):
    at: float
    status: int
    location: str | None
    page: str
    notices: list[tuple[int, str]]
    person_id: int | None
    new_session: dict[str, Any] | None
    password_digest: str


def answered_once(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if CSRF_FIELD not in request.POST:
            return view(request, **kwargs)
        # Sendings share 4,096 locks, since on SQLite each is a file.
        with hold(f"form:{_id(request)[:3]}"):
            if repeated := first_answer(request, may_sign_in=True):
                return repeated
            session_key = request.session.session_key
            response = view(request, **kwargs)
            is_redirect = isinstance(response, HttpResponse) and "Location" in response
            if (is_redirect or isinstance(response, Done)) and request.user.is_authenticated:
                _keep(request, response, is_new_session=request.session.session_key != session_key)
            return response

    return guarded


def first_answer(request: HttpRequest, *, may_sign_in: bool = False) -> HttpResponse | None:
    """What this form was answered before, if it was, and the same person asks."""
    sent = SentForm.objects.filter(id=_id(request), at__gt=timezone.now() - KEPT_FOR).first()
    if sent is None:
        return None
    answer = _Answer.model_validate_json(_seal(request).decrypt(sent.answer))
    if may_sign_in and request.user.pk != answer.person_id:
        _sign_in_again(request, answer)
    if request.user.pk != answer.person_id:
        return None
    list(messages.get_messages(request))
    for level, text in answer.notices:
        messages.add_message(request, level, text)
    return (
        HttpResponseRedirect(answer.location, status=answer.status) if answer.location else Done(answer.page)
    )


def _sign_in_again(request: HttpRequest, answer: _Answer) -> None:
    if answer.new_session is None or time.time() - answer.at > _SIGN_IN_AGAIN_SECONDS:
        return
    person = Person.objects.filter(id=answer.person_id or 0).first()
    if person and person.get_session_auth_hash() == answer.password_digest:
        login(request, person)
        request.session.update(answer.new_session)


def _keep(request: HttpRequest, response: Any, *, is_new_session: bool) -> None:
    # Reading notices uses them up, so they are put back.
    notices = [(one.level, str(one)) for one in messages.get_messages(request) if "Location" in response]
    for level, text in notices:
        messages.add_message(request, level, text)
    assert isinstance(request.user, Person)
    answer = _Answer(
        at=time.time(),
        status=response.status_code,
        location=response.get("Location"),
        page=response.text,
        notices=notices,
        person_id=request.user.pk,
        new_session=dict(request.session.items()) if is_new_session else None,
        password_digest=request.user.get_session_auth_hash(),
    )
    sealed = _seal(request).encrypt(answer.model_dump_json().encode()).decode()
    # The change is made, so a full disk must not turn its answer into an error.
    with suppress(OperationalError), write():
        SentForm.objects.filter(at__lte=timezone.now() - KEPT_FOR).delete()
        SentForm(id=_id(request), answer=sealed).save()


def _digest(purpose: str, request: HttpRequest) -> bytes:
    files = [(name, file.name, file.size) for name, files in request.FILES.lists() for file in files]
    return keyed_digest(purpose, str(dump_json([request.get_full_path(), list(request.POST.lists()), files])))


def _id(request: HttpRequest) -> str:
    return _digest("sent form", request).hex()


def _seal(request: HttpRequest) -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(_digest("form's answer", request)))
