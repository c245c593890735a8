"""The real commands, against a real server."""

import json

import httpx
import pytest

from tests.support.databases import scratch_database
from tests.support.processes import Cli, Server
from tests.support.published_records import outputs


def saved_report(cli, rows):
    (cli.folder / "replies.json").write_text(json.dumps(rows))
    cli("eval", "replies.json", "--metric", "exact", "--report-json", "report.json")
    return "report.json"


def test_push_without_receipts_then_verify_offline(cli, server, tmp_path):
    report = saved_report(cli, [{**row, "input": f"canary {row['id']}"} for row in outputs()])
    key = {"EVENHAND_API_KEY": cli("key", "create").stdout.strip()}
    nowhere = Cli(tmp_path / "no-home", tmp_path)
    push = ("push", report, "--server", server.url, "--study", "nightly", "--no-receipts", "--proof-link")
    url = nowhere(*push, env=key).stdout.strip()
    stored = cli("report", "nightly", "--json").stdout
    assert (len(json.loads(stored)["cases"]), "canary" in stored) == (4, False)

    envelope = httpx.get(f"{url}/envelope.json").json()
    (tmp_path / "record.json").write_text(json.dumps(envelope), encoding="utf-16")
    (tmp_path / "keys.json").write_bytes(httpx.get(f"{server.url}/.well-known/jwks.json").content)
    said = nowhere("verify", "record.json", "--jwks", "keys.json").stdout
    assert "worked out again from 8 outputs" in said
    assert "pushed from another machine" in said
    assert "It does not show" in said
    (tmp_path / "record.json").write_text(json.dumps({**envelope, "payload": "e30="}))
    assert "FAILED" in nowhere("verify", "record.json", "--jwks", "keys.json", code=1).stdout
    assert "not a signed record" in nowhere("verify", report, "--jwks", "keys.json", code=3).stderr
    assert "(401)" in nowhere(*push, "--key", "wrong", code=3).stderr
    assert not nowhere.home.exists()


def test_a_refused_proof_link_quotes_the_caveat(cli, server):
    report = saved_report(cli, outputs()[1:])
    caveat = json.loads((cli.folder / report).read_text())["caveats"][0]["text"]
    for where in ((), ("--server", server.url, "--key", cli("key", "create").stdout.strip())):
        refused = cli("push", report, "--proof-link", *where, code=1)
        assert (refused.stdout, caveat in refused.stderr) == ("", True)


def test_keys_and_records_survive_a_backup(cli, tmp_path):
    url = cli("push", saved_report(cli, outputs()), "--proof-link").stdout.strip()
    cli("signing", "rotate")
    cli("backup", "backup.zip")
    with scratch_database() as database:
        restored = Cli(tmp_path / "restored", tmp_path, database)
        restored("restore", "backup.zip")
        server = Server(restored).start()
        try:
            keys = httpx.get(f"{server.url}/.well-known/jwks.json")
            record = httpx.get(f"{server.url}{httpx.URL(url).path}/envelope.json")
        finally:
            server.kill()
    assert keys.json() == json.loads(cli("signing", "keys").stdout)
    assert len(keys.json()["keys"]) == 2
    (tmp_path / "keys.json").write_bytes(keys.content)
    (tmp_path / "record.json").write_bytes(record.content)
    cli("verify", "record.json", "--jwks", "keys.json")


@pytest.mark.parametrize(
    "options", [["--show-receipts"], ["--proof-link", "--show-receipts", "--no-receipts"]]
)
def test_options_that_contradict_are_refused(tmp_path, options):
    (tmp_path / "report.json").write_text("{}")
    assert (
        "--show-receipts needs"
        in Cli(tmp_path / "home", tmp_path)("push", "report.json", *options, code=3).stderr
    )
