"""Run with a data folder's settings. Prints every model's rows; with `fill`, first gives each model one.

It knows no model by name, so a new one is covered the day that it is added.
"""

import json
import sys
from datetime import UTC, datetime, timedelta
from uuid import UUID

from evenhand.startup import start

MOMENT = datetime(2027, 1, 4, 12, 30, 15, 123456, UTC)
SAMPLES = {
    "BinaryField": b"\x00\xff",
    "BooleanField": True,
    "DateField": MOMENT.date(),
    "DateTimeField": MOMENT,
    "DurationField": timedelta(seconds=1.5),
    "JSONField": {"é": [1]},
    "UUIDField": UUID(int=1),
}


def some_row(model):
    values = {}
    if row := model._base_manager.first():
        return row
    for field in model._meta.concrete_fields:
        if field.is_relation and not field.null:
            values[field.name] = some_row(field.related_model)
        elif not (field.is_relation or field.has_default() or field is model._meta.auto_field):
            values[field.name] = SAMPLES.get(field.get_internal_type(), "1")
    return model._base_manager.bulk_create([model(**values)])[0]


def plain(value):
    return bytes(value).hex() if isinstance(value, bytes | memoryview) else str(value)


if __name__ == "__main__":
    start()
    from django.apps import apps

    theirs = ("auth", "contenttypes", "procrastinate")
    models = [one for one in apps.get_models() if one._meta.app_label not in theirs]
    if "fill" in sys.argv:
        for model in models:
            some_row(model)
    rows = {one._meta.label: one._base_manager.values_list() for one in models}
    json.dump(
        {name: sorted(json.dumps(row, default=plain) for row in rows[name]) for name in rows}, sys.stdout
    )
