from typing import Any

from django.db import migrations, models

from core.answers import answer_digest

ROWS_AT_ONCE = 2_000


def digest_answers(apps: Any, schema_editor: Any) -> None:
    outputs = apps.get_model("evaluations", "Output").objects.using(schema_editor.connection.alias)
    rows, last = outputs.exclude(digest="").order_by("id").values_list("id", "digest", "value"), 0
    while some := list(rows.filter(id__gt=last)[:ROWS_AT_ONCE]):
        for id, digest, value in some:
            if (fresh := answer_digest(value)) != digest:
                outputs.filter(id=id).update(digest=fresh)
        last = some[-1][0]


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0003_reused_verdicts"),
    ]

    operations = [
        migrations.AlterField(
            model_name="output",
            name="digest",
            field=models.TextField(help_text="Of the value's answer. Empty for an error."),
        ),
        migrations.RunPython(digest_answers, migrations.RunPython.noop),
    ]
