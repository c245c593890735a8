"""`{% load policies %}`: a policy's rules, in the words of the form that sets them."""

from django import template

from workspace.pages.baselines.forms import BaselineForm, written

register = template.Library()


@register.filter
def rule_label(rule: str) -> str:
    if rule.startswith("by_tag."):
        tag, _, inner = rule.removeprefix("by_tag.").rpartition(".")
        return f"{rule_label(inner)}, on {tag}" if tag else f"Rules on {inner}"
    field = BaselineForm.base_fields.get(rule)
    return str(field.label) if field else rule.replace("_", " ").capitalize()


@register.filter
def rule_limit(limit: object) -> object:
    return written(limit, "; ") if isinstance(limit, dict) else limit
