import functools

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import core.db


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="DataChange",
            fields=[
                (
                    "id",
                    models.TextField(
                        default=functools.partial(core.db.new_id, *("ch",)),
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("file", models.TextField(help_text="None for a removal.", null=True)),
                ("version_before", models.IntegerField()),
                ("dataset_version", models.IntegerField()),
                ("counts", core.db.JsonText(help_text="Its `Changes`.")),
                (
                    "roles",
                    core.db.JsonText(
                        default=dict, help_text="What each of the file's columns was used as, by its header."
                    ),
                ),
                ("round_id", models.TextField(help_text="Holds the votes that came with it.", null=True)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="evaluations.study",
                    ),
                ),
            ],
        ),
    ]
