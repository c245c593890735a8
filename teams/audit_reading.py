"""The audit log in words. No action is known here by name, so a new one reads as well as the rest.

An event's `study_id`, `round_id` and so on name a row of the model that is called so, whichever app has it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from django.apps import apps
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL

from core.db import batches
from core.figures import moment
from core.values import Value
from teams.models import ApiKey, AuditEvent, Member, Team

_ID = re.compile(r"[a-z]{2}_[0-9a-f]{16}")
_SHOWN_OF_A_LIST = 10
_TIMES = ("created_at", "opened_at", "at")
_LABELS = {"scopes": "access", "n_pairs": "pairs", "restores": "back to revision"}


class Detail(NamedTuple):
    label: str
    text: str
    id: str | None = None


class Entry(NamedTuple):
    event: AuditEvent
    title: str
    details: list[Detail]

    def __str__(self) -> str:
        return "; ".join([self.title, *(f"{one.label}: {one.text}" for one in self.details)])


def action_in_words(action: str) -> str:
    return _words(action).replace("sign in", "sign-in").capitalize()


def describe_events(events: Sequence[AuditEvent]) -> list[Entry]:
    names = _names(events)
    return [Entry(one, action_in_words(one.action), list(_details(one, names))) for one in events]


def matching_events(
    team: Team, *, about: str, action: str, by: str, since: date | None, until: date | None
) -> QuerySet[AuditEvent]:
    wanted = {"action": action, "actor_name": by, "at__date__gte": since, "at__date__lte": until}
    events = team.events.filter(**{name: value for name, value in wanted.items() if value})
    if not about:
        return events
    # Most names are not in the log, so it is searched as it is shown.
    words = about.casefold().split()
    found = [
        entry.event.id
        for batch in batches(events.iterator())
        for entry in describe_events(batch)
        if all(word in _searched(entry) for word in words)
    ]
    # Written out, since there may be more of them than SQLite takes parameters.
    return events.filter(id__in=RawSQL(", ".join(map(str, found or [0])), []))


def _searched(entry: Entry) -> str:
    ids = (id for _, id in _ids(entry.event))
    return " ".join([str(entry), entry.event.actor_name, entry.event.actor_id, *ids]).casefold()


def _details(event: AuditEvent, names: dict[str, str]) -> Iterator[Detail]:
    for field, value in event.data.items():
        if value is None or value in ("", []) or (field.endswith("_id") and isinstance(value, int)):
            continue
        label = _LABELS.get(field) or _words(re.sub(r"_id(s?)$", r"\1", field).removeprefix("n_"))
        if not (isinstance(value, str) and _ID.fullmatch(value)):
            is_repeated = field == "name" and any(names.get(id) == value for _, id in _ids(event))
            if not is_repeated:
                yield Detail(label.capitalize(), _text(value, names))
        elif value in names or "name" not in event.data:
            yield Detail(label.capitalize(), _text(value, names), value)


def _text(value: Value, names: dict[str, str]) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return ", ".join(
            f"{_words(key)} {_text(one, names)}" for key, one in value.items() if one is not None
        )
    if isinstance(value, list):
        shown = ", ".join(_text(one, names) for one in value[:_SHOWN_OF_A_LIST] if one is not None)
        return shown + (f" and {len(value) - _SHOWN_OF_A_LIST} more" if value[_SHOWN_OF_A_LIST:] else "")
    text = str(value)
    if _ID.fullmatch(text):
        return names.get(text, f"since deleted ({text})")
    return text


def _words(name: str) -> str:
    return re.sub(r"[._]", " ", name)


def _ids(event: AuditEvent) -> Iterator[tuple[str, str]]:
    """Each id in the event, with the kind of thing that it names."""
    for field, value in event.data.items():
        for one in value if isinstance(value, list) else [value]:
            if isinstance(one, str) and _ID.fullmatch(one):
                yield re.sub(r"_ids?$", "", field).rpartition("_")[2], one


@cache
def _models() -> dict[str, type[Model]]:
    ours = (one for one in apps.get_models() if one._meta.pk.get_internal_type() == "TextField")
    return {one.__name__.lower(): one for one in ours} | {"key": ApiKey}


def _names(events: Sequence[AuditEvent]) -> dict[str, str]:
    """What to call each thing that the events name: one query for each kind."""
    wanted = defaultdict(set)
    for kind, id in (one for event in events for one in _ids(event)):
        wanted[kind].add(id)
    names: dict[str, str] = {}
    for kind, ids in wanted.items():
        if model := _models().get(kind):
            names.update(_named_rows(model, ids))
        else:
            names |= {id: id for id in ids}
    return names


def _named_rows(model: type[Model], ids: set[str]) -> Iterator[tuple[str, str]]:
    has = {field.name for field in model._meta.concrete_fields}
    columns = [one for one in ("name", "kind", "hint", *_TIMES) if one in has]
    for batch in batches(ids):
        rows: Any = model._base_manager.filter(pk__in=batch)
        for row in rows.values("pk", *columns, *(["person__name"] if model is Member else [])):
            name = row.get("name") or row.get("person__name")
            when = next(filter(None, map(row.get, _TIMES)), None)
            if row.get("kind") == "shared":
                name = "the shared one"
            if "hint" in row:
                name = f"{name or 'unnamed'}, ending {row['hint']}"
            yield row["pk"], name or (f"of {moment(when)}" if when else "unnamed")
