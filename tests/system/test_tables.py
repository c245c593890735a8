import re
from pathlib import Path

from django.apps import apps

from tests.support import ROOT


def test_no_app_names_another_apps_tables():
    own = [app for app in apps.get_app_configs() if Path(app.path).parent == ROOT]
    owners = {model._meta.db_table: app.name for app in own for model in app.get_models()}
    assert owners["evaluations_output"] == "evaluations"
    named = {
        (str(path.relative_to(ROOT)), word)
        for package in {"evenhand", *(app.name for app in own)}
        for path in (ROOT / package).rglob("*.py")
        for word in re.findall(r"\w+", path.read_text())
        if owners.get(word, package) != package
    }
    assert not named
