from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0004_reviewer_details"),
    ]

    operations = [
        migrations.AddField(
            model_name="link",
            name="invited_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="link",
            name="invited_locally",
            field=models.BooleanField(help_text="The mailed link worked on one machine only.", null=True),
        ),
        migrations.AddField(
            model_name="link",
            name="mail_failure",
            field=models.TextField(help_text="Why the last mail failed, without its address.", null=True),
        ),
        migrations.AddField(
            model_name="link",
            name="mail_stopped_at",
            field=models.DateTimeField(help_text="When its reviewer asked for no more.", null=True),
        ),
        migrations.AddField(
            model_name="link",
            name="reminded_at",
            field=models.DateTimeField(null=True),
        ),
    ]
