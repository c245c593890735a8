"""The language that a reviewer is addressed in. The team's pages are always in English."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from django.conf import settings
from django.http import HttpRequest
from django.utils import translation
from django.utils.translation.trans_real import parse_accept_lang_header
from django.utils.translation.trans_real import translation as catalogue

from core.text.words import translator


@lru_cache(maxsize=256)
def spoken(code: str | None) -> str | None:
    """Django's name for the language of a code such as `de_CH`, if there is a catalogue for it."""
    with suppress(LookupError):
        return translation.get_supported_language_variant((code or "").lower().replace("_", "-"))
    return None


def language_for(own: str | None, request: HttpRequest | None = None) -> str:
    """The reviewer's own setting, else their browser's. No cookie has a say."""
    accepted = parse_accept_lang_header(request.META.get("HTTP_ACCEPT_LANGUAGE", "")) if request else ()
    wanted = own, *(code for code, weight in accepted if weight)
    return next(filter(None, map(spoken, wanted)), settings.LANGUAGE_CODE)


@contextmanager
def speaking(language: str) -> Iterator[None]:
    # Changing language costs more than asking, and most votes need no change.
    if language == translation.get_language():
        yield
        return
    before = translator.set(catalogue(language).gettext)
    try:
        with translation.override(language):
            yield
    finally:
        translator.reset(before)


def all_languages() -> list[str]:
    return [code for code, _ in settings.LANGUAGES]
