import json
import re
import stat
import zipfile

import httpx
import pytest

from tests.support.databases import scratch_database
from tests.support.processes import Cli, Server

ROWS = [
    {
        "id": id,
        "input": {"q": f"é\x00{id}"},
        "reference": "one",
        "candidate": name,
        "output": text,
        "cost_usd": 0.1,
    }
    for id in ("007", "7")
    for name, text in (("old", "one"), ("new", "two"))
]


def fill(cli):
    """Put one of everything in a home, and return what must still work afterwards."""
    (cli.folder / "s.json").write_text(json.dumps(ROWS))
    (cli.folder / "votes.csv").write_text("case,a,b,choice\n007,old,new,a\n7,old,new,tie\n")
    (cli.home / "media" / "ab").mkdir(parents=True)
    (cli.home / "media" / "ab" / "cd").write_bytes(b"\x89PNG")
    cli("eval", "s.json")
    cli("votes", "s", "votes.csv")
    link = re.search(r"/r/\w+", cli("review", "s", "--reviewers", 1).stdout)[0]
    return link, cli("key", "create").stdout.strip(), json.loads(cli("report", "s", "--json").stdout)


def assert_whole(cli, link, key, report):
    assert (cli.home / "media" / "ab" / "cd").read_bytes() == b"\x89PNG"
    server = Server(cli).start()
    try:
        with httpx.Client(base_url=server.url, headers={"Authorization": f"Bearer {key}"}) as client:
            restored = client.get("/api/v1/studies/s/report").json()
            assert {**restored, "generated_at": None} == {**report, "generated_at": None}
            assert "data-side" in client.post(link, follow_redirects=True).text
            rows = [{**ROWS[0], "id": "8"}]
            assert client.post("/api/v1/studies/s/cases", json={"rows": rows}).status_code == 201
    finally:
        server.kill()


def test_a_restored_backup_has_the_same_report_links_keys_and_media(cli, tmp_path):
    before = fill(cli)
    cli("backup", "copy.zip")
    assert stat.S_IMODE((tmp_path / "copy.zip").stat().st_mode) == 0o600
    with scratch_database() as url:
        fresh = Cli(tmp_path / "fresh", tmp_path, url)
        fresh("restore", "copy.zip")
        assert_whole(fresh, *before)


def test_nothing_is_overwritten(cli):
    key = cli("key", "create").stdout
    secret = (cli.home / "secret.key").read_text()
    cli("backup", "copy.zip")
    assert "exists" in cli("backup", "copy.zip", code=3).stderr
    assert "already holds" in cli("restore", "copy.zip", code=3).stderr
    assert key.strip()[-4:] in cli("key", "list").stdout
    assert (cli.home / "secret.key").read_text() == secret


def test_a_file_that_is_no_backup_is_refused(cli):
    zipfile.ZipFile(cli.folder / "other.zip", "w").close()
    assert "not a backup" in cli("restore", "other.zip", code=3).stderr


@pytest.mark.postgres
def test_one_command_moves_a_sqlite_home_to_postgresql(tmp_path):
    before = fill(Cli(tmp_path / "home", tmp_path))
    with scratch_database() as url:
        moved = Cli(tmp_path / "home", tmp_path, url)
        moved("move")
        assert_whole(moved, *before)
