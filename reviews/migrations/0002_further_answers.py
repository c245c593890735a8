import django.db.models.deletion
from django.db import migrations, models

import core.db


def copy_choices(apps, editor):
    """A vote had its further choices in one column, in the order of their questions."""
    votes = apps.get_model("reviews", "Vote").objects.using(editor.connection.alias).exclude(more_choices="")
    rows = (
        (round_id, vote_id, case_id, f"choice_{number}", f'"{choice}"')
        for round_id, vote_id, case_id, choices in list(
            votes.order_by("id").values_list("round_id", "id", "assignment__case_id", "more_choices")
        )
        for number, choice in enumerate(choices.split(), 2)
    )
    answer = apps.get_model("reviews", "FurtherAnswer")
    for batch in core.db.batches(rows):
        core.db.insert_batch(
            editor.connection, answer, ["round", "vote", "case_id", "question", "value"], batch
        )
    if editor.connection.vendor == "postgresql":
        # It alters no table while checks of keys are pending.
        editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [("reviews", "0001_initial")]

    operations = [
        migrations.RenameField("round", "more_questions", "further_questions"),
        migrations.CreateModel(
            name="FurtherAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="reviews.round"
                    ),
                ),
                (
                    "vote",
                    models.ForeignKey(
                        help_text="None if imported.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="reviews.vote",
                    ),
                ),
                ("reviewer", models.TextField(help_text="A name in an imported file.", null=True)),
                ("question", models.TextField(help_text="Its name.")),
                ("case_id", models.TextField()),
                (
                    "candidate",
                    models.TextField(help_text="Whose output it is about. None for the pair.", null=True),
                ),
                ("value", core.db.JsonText(help_text="What the question's kind made of it.")),
            ],
        ),
        migrations.RunPython(copy_choices),
        migrations.RemoveField("vote", "more_choices"),
    ]
