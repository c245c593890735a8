"""`{% load dates %}`: one way to write a time on every page, and the same as in the report's own text."""

from datetime import UTC, datetime

from django import template
from django.utils.formats import date_format
from django.utils.translation import get_language

from core.figures import moment

register = template.Library()
register.filter(moment)


@register.filter
def day(when: datetime) -> str:
    """In the active language, which on the team's pages is English."""
    return date_format(when.astimezone(UTC), "j F Y" if get_language() == "en" else "DATE_FORMAT")
