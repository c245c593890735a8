"""Replaces Django's `{% csrf_token %}`, so that no form can leave out whose page showed it."""

from django.template import Context, Library
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

from teams.held_forms import SENDER_FIELD, sender_token

register = Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: Context) -> str:
    token, member = CsrfTokenNode().render(context), getattr(context.get("request"), "member", None)
    if member is None:
        return token
    return format_html(
        '{}<input type="hidden" name="{}" value="{}">', token, SENDER_FIELD, sender_token(member)
    )
