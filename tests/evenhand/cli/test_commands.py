import json
import sqlite3
import stat
from contextlib import closing

import httpx
import pytest

from tests.support.processes import Cli

HEADER = "id,input,reference,tags,candidate,output\n"


def save(cli, text, name="outputs.csv", encoding="utf-8"):
    (cli.folder / name).write_text(text, encoding=encoding)
    return name


def report(cli, study="outputs"):
    return json.loads(cli("report", study, "--json").stdout)


def test_ids_and_cells_stay_as_typed(cli):
    rows = "007,q1,N/A,,alpha,N/A\n7,q2,None,,alpha,null\n7.0,q3,0042,,alpha,42\n"
    rows += "9007199254740993,q4,NaN,,alpha,NaN\n"
    assert "alpha" in cli("eval", save(cli, HEADER + rows), "--metric", "exact").stdout
    scores = {case["id"]: case["outputs"][0]["quality"] for case in report(cli)["cases"]}
    assert scores == {"007": 1, "7": 0, "7.0": 0, "9007199254740993": 1}


def test_a_refused_file_leaves_nothing_and_the_offered_option_reads_it(cli):
    file = save(cli, HEADER + "c1,Drink?,café,,alpha,café\n", encoding="cp1252")
    assert "--encoding" in cli("eval", file, code=3).stderr
    assert "no study" in cli("report", "outputs", code=3).stderr
    cli("eval", file, "--encoding", "windows-1252")
    evaluation = report(cli)["evaluation"]
    assert (evaluation["quality_metric"], evaluation["candidates"][0]["quality"]) == ("token_f1", 1)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["eval", "absent.csv"], "absent.csv"),
        (["eval", "outputs.csv", "--metric", "exat"], "exat"),
        (["eval", "outputs.csv", "--team", "nobody"], "nobody"),
        (["eval", "outputs.csv", "--report-json", "absent/report.json"], "absent/report.json"),
        (["evaluate"], "evaluate"),
    ],
)
def test_bad_usage_exits_3_and_names_the_cause(cli, args, cause):
    save(cli, HEADER + "1,q,x,,alpha,x\n")
    assert cause in cli(*args, code=3).stderr


def test_first_use_makes_a_private_home_even_when_two_start_at_once(tmp_path):
    cli = Cli(tmp_path / "new" / "home", tmp_path)
    assert [process.wait() for process in [cli.spawn("key", "create"), cli.spawn("key", "create")]] == [0, 0]
    assert len(cli("key", "list").stdout.splitlines()) == 2
    modes = [
        stat.S_IMODE((cli.home / name).stat().st_mode) for name in (".", "secret.key", "evenhand.sqlite3")
    ]
    assert modes == [0o700, 0o600, 0o600]


def test_data_from_a_newer_release_is_refused(tmp_path):
    cli = Cli(tmp_path / "home", tmp_path)
    cli("key", "list")
    with closing(sqlite3.connect(cli.home / "evenhand.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('teams', '9999_next', '')"
        )
    assert "newer Evenhand" in cli("key", "list", code=3).stderr


def test_links_point_where_the_server_listens_while_it_does(cli, server):
    link = cli("login").stdout.strip()
    assert link.startswith(server.url)
    assert httpx.get(link).status_code == 200
    assert "Cannot listen" in cli("serve", "--port", server.port, code=3).stderr
    server.kill()
    assert cli("login").stdout.startswith("http://127.0.0.1:8000/")
    assert cli("login", env={"EVENHAND_URL": "https://example.org/"}).stdout.startswith(
        "https://example.org/sign-in"
    )


@pytest.mark.parametrize("content_type", ["text/plain; charset=hex", "text/plain; name*=bogus''%41"])
def test_an_odd_content_type_is_no_fault(server, content_type):
    assert (
        httpx.get(f"{server.url}/sign-in?next=/", headers={"Content-Type": content_type}).status_code == 200
    )


def test_a_refused_import_leaves_no_empty_study(cli):
    row = {"input": {"$media": "a" * 64, "type": "image/png"}, "candidate": "a", "output": "x"}
    (cli.folder / "pictures.jsonl").write_text(json.dumps(row))
    assert "media" in cli("eval", "pictures.jsonl", code=3).stderr
    assert "no study" in cli("report", "pictures", code=3).stderr


def test_a_key_for_a_team_given_by_its_id_makes_no_team(cli):
    listed = cli("team", "list").stdout
    cli("key", "create", "--team", listed.split()[0])
    assert cli("team", "list").stdout == listed
