from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0002_data_changes"),
    ]

    operations = [
        migrations.AddField(
            model_name="evaluation",
            name="fresh",
            field=models.BooleanField(default=False, help_text="It reuses no verdict of another evaluation."),
        ),
        migrations.AddField(
            model_name="storedreply",
            name="failure",
            field=models.TextField(help_text="Why the reply is of no use.", null=True),
        ),
        migrations.AddField(
            model_name="storedreply",
            name="question",
            field=models.TextField(help_text="Set on a verdict that the team may reuse.", null=True),
        ),
        migrations.AddIndex(
            model_name="storedreply",
            index=models.Index(fields=["question"], name="evaluations_questio_65a39c_idx"),
        ),
    ]
