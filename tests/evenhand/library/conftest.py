import os

import pytest


@pytest.fixture
def home(cli, monkeypatch):
    """Points the library at the command's data folder."""
    monkeypatch.chdir(cli.folder)
    for name in os.environ.keys() - cli.env.keys():
        monkeypatch.delenv(name)
    for name, value in cli.env.items():
        monkeypatch.setenv(name, value)
    return cli
