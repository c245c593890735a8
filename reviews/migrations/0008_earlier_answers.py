from django.db import migrations

import core.db


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0007_stays_and_routing"),
    ]

    operations = [
        migrations.AddField(
            model_name="seal",
            name="earlier",
            field=core.db.JsonText(
                default=dict, help_text="The answers of earlier reviews that it adds to: `Earlier`."
            ),
        ),
    ]
