"""`{% load tag_lines %}`: tags as a field shows them."""

from django import template

from workspace.dashboard.tags import write_tags

register = template.Library()
register.filter(write_tags)
