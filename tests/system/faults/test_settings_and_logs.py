import json
import logging
import subprocess
import sys

import httpx
import pytest
from django.db import Error, connection

from core.db import execute, fetch
from core.errors import BadInput
from core.locks import LockLost, free, hold
from core.logs import JsonFormatter
from core.outages import DatabaseAway, DiskFull, outage_behind
from evaluations.runs.calling.provider_concurrency import read_limits
from tests.support import ROOT
from tests.support.mock_provider import KEY, Raw
from tests.support.processes import Server

HTTPS = {"EVENHAND_URL": "https://evenhand.example.org"}


def test_the_deployment_check_is_clean_under_https(cli):
    check = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level", "INFO"]
    assert "no issues" in subprocess.check_output(check, env=cli.env | HTTPS, text=True)


@pytest.mark.sqlite
def test_plain_http_at_the_proxy_is_redirected_and_a_silent_proxy_is_not(cli, request):
    cli.env |= HTTPS
    request.addfinalizer((server := Server(cli).start()).kill)
    host = {"Host": "evenhand.example.org"}
    plain = httpx.get(f"{server.url}/.well-known/jwks.json", headers=host | {"X-Forwarded-Proto": "http"})
    assert plain.headers["Location"] == "https://evenhand.example.org/.well-known/jwks.json"
    assert httpx.get(f"{server.url}/.well-known/jwks.json", headers=host).status_code == 200


@pytest.mark.sqlite
def test_logs_are_json_and_hold_no_token_key_or_secret_even_when_requests_fail(site, judge):
    server = site.add_server()
    site.add_study("s", 2)
    [link] = site.call("studies/s/rounds", {"reviewers": 1})["links"]
    sign_in = site.cli("login", "Owner").stdout.strip()
    judge.script = lambda request: Raw(401, f"Incorrect API key provided: {KEY}")
    assert site.ended(site.start_judging("s"))["state"] == "failed"
    for table in ("reviews_link", "teams_apikey", "teams_member"):
        site.sql(f"ALTER TABLE {table} RENAME TO broken_{table}")

    failed = [httpx.get(link), httpx.post(link), httpx.get(sign_in), site.ask("GET", "studies")]
    assert [response.status_code for response in failed] == [500] * 4
    assert httpx.get(link, headers={"Host": "elsewhere.test"}).status_code == 400
    entries = site.log_entries()
    assert sum("no such table" in entry.get("exception", "") for entry in entries) == 4
    assert all({"time", "level", "logger", "message"} <= set(entry) for entry in entries)
    secret = (site.cli.home / "secret.key").read_text()
    for hidden in (link, sign_in, site.key, KEY, secret):
        assert hidden[-16:] not in server.log.read_text()


def test_a_secret_in_an_exception_is_hidden(monkeypatch, settings):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    options = {**settings.LOGGING["formatters"]["json"]}
    del options["()"]
    error = ValueError(f"{KEY} {settings.SECRET_KEY}")
    record = logging.makeLogRecord({"levelname": "ERROR", "name": "a", "exc_info": (ValueError, error, None)})
    assert json.loads(JsonFormatter(**options).format(record))["exception"] == "ValueError: [hidden] [hidden]"


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("command", "env", "words"),
    [
        ("worker", {}, "needs PostgreSQL"),
        ("worker", {"DATABASE_URL": "mysql://owner:hunter2@127.0.0.1/db"}, "must look like postgresql://"),
        ("worker", {"DATABASE_URL": "postgresql://owner:hunter2/@127.0.0.1/db"}, "percent-encoded"),
        ("backup", {"EVENHAND_STORAGE": "s3:hunter2"}, "EVENHAND_STORAGE: must be JSON"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(cli, command, env, words):
    said = cli(command, env=env, code=3).stderr
    assert words in said
    assert "hunter2" not in said


@pytest.mark.parametrize("setting", ["16", "openai=0", "opnai=4", "openai=4;ollama=2"])
def test_a_bad_provider_limit_is_refused(monkeypatch, setting):
    monkeypatch.setenv("EVENHAND_PROVIDER_CONCURRENCY", setting)
    with pytest.raises(BadInput, match="EVENHAND_PROVIDER_CONCURRENCY"):
        read_limits()


@pytest.mark.sqlite
def test_sqlite_needs_no_postgresql_library_and_database_url_says_how_to_get_them(site):
    blocked = site.cli.folder / "blocked"
    blocked.mkdir()
    (blocked / "sitecustomize.py").write_text(
        "import sys; sys.modules.update(procrastinate=None, psycopg=None)"
    )
    site.cli.env["PYTHONPATH"] = str(blocked)
    site.add_server()
    site.add_study("s", 2)
    assert site.ended(site.start_judging("s"))["state"] == "complete"
    said = site.cli("worker", env={"DATABASE_URL": "postgresql://127.0.0.1:1/db"}, code=3).stderr
    assert "[postgres]" in said


@pytest.mark.sqlite
def test_another_secret_is_refused_until_it_is_adopted(cli):
    other = {"EVENHAND_SECRET_KEY": "another secret, of more than 32 characters"}
    assert "another secret" in cli("key", "list", env=other, code=3).stderr
    assert "--yes" in cli("adopt", env=other, code=3).stderr
    cli("adopt", "--yes", env=other)
    cli("key", "list", env=other)
    cli("key", "list", code=3)


@pytest.mark.postgres
def test_a_thread_whose_locks_went_with_its_connection_gets_no_other(transactional_db):
    with hold("a"):
        assert free(["a", "b"]) == ["b"]
        connection.close()
        with pytest.raises(LockLost) as lost:
            fetch("SELECT 1")
    assert isinstance(outage_behind(lost.value), DatabaseAway)
    assert fetch("SELECT 1") == [(1,)]


@pytest.mark.postgres
@pytest.mark.parametrize(
    ("state", "kind"),
    [("disk_full", DiskFull), ("too_many_connections", DatabaseAway), ("unique_violation", type(None))],
)
def test_postgresqls_errors_are_told_apart(db, state, kind):
    with pytest.raises(Error) as raised:
        execute(f"DO $$ BEGIN RAISE {state}; END $$")
    assert isinstance(outage_behind(raised.value), kind)
