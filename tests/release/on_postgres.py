"""Run with a data folder's settings. Makes PostgreSQL hold what its SQLite file does, migrating neither.

`move` brings the rows up to date on SQLite, so only this has later migrations meet them on PostgreSQL.
"""

import django
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

if __name__ == "__main__":
    django.setup()
    file = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(settings.HOME / "evenhand.sqlite3")}
    connections.settings["file"] = connections.configure_settings({"default": file})["default"]
    executor = MigrationExecutor(connection)
    latest = dict(sorted(MigrationRecorder(connections["file"]).applied_migrations()))
    apps = executor.migrate(list(latest.items())).apps
    models = [one for one in apps.get_models() if one._meta.app_label not in ("auth", "contenttypes")]
    with transaction.atomic(), connection.cursor() as cursor:
        for model in models:
            for row in model._base_manager.using("file"):
                row.save_base(using="default", raw=True)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    mark = apps.get_model("core", "Installation").objects.get().storage_mark
    (settings.HOME / "media" / mark).touch()
    connections.close_all()
    (settings.HOME / "evenhand.sqlite3").unlink()
