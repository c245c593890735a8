"""`{% load policies %}`: a policy's rules, in the words of the form that sets them."""

from django import template

from workspace.pages.baselines.forms import BaselineForm

register = template.Library()


@register.filter
def rule_label(rule: str) -> str:
    field = BaselineForm.base_fields.get(rule)
    return str(field.label) if field else rule.replace("_", " ").capitalize()
