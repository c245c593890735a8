import io
import json
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from PIL import Image

from tests.support import ROOT
from tests.support.databases import scratch_database
from tests.support.processes import Cli, wait_until
from tests.support.running_site import Site
from tests.support.voting_crowd import Crowd


def every_row(cli, *args):
    script = [sys.executable, "-m", "tests.support.every_model", *args]
    return json.loads(subprocess.check_output(script, env=cli.env, cwd=ROOT))


def test_a_backup_under_load_restores_to_one_moment_and_carries_on_from_it(site, judge, tmp_path):
    server = site.add_server()
    site.add_study("settled", 30)
    site.ended(site.call("studies/settled/evaluations", {"metrics": ["token_f1"]})["id"])
    record = urlsplit(site.call("studies/settled/records", {})["envelope_url"]).path
    Image.new("RGB", (8, 8), "red").save(picture := io.BytesIO(), "PNG")
    sent = site.http.post(f"{server.url}/api/v1/studies/settled/media", files={"file": picture.getvalue()})
    media = f"/api/v1/studies/settled/media/{sent.raise_for_status().json()['name']}?content=true"
    fixed = [record, media, "/.well-known/jwks.json"]
    before = [site.http.get(server.url + path).raise_for_status().content for path in fixed]
    report = site.call("studies/settled/report") | {"generated_at": None}

    site.add_study("busy", 100)
    links = site.call("studies/busy/rounds", {"reviewers": 4, "votes_per_pair": 4})["links"]
    judge.delay = 0.5
    evaluation = site.start_judging("busy", concurrency=1)
    stored = wait_until(lambda: site.stored_replies(evaluation))
    crowd = Crowd(links, site.servers, pause_seconds=0.3)
    crowd.wait_for_votes(5)
    acknowledged = set()
    while len(acknowledged) in (0, len(crowd.acknowledged)):  # Until votes came in while one was made.
        acknowledged = set(crowd.acknowledged)
        assert len(acknowledged) < 400
        (site.cli.folder / "copy.zip").unlink(missing_ok=True)
        site.cli("backup", "copy.zip")
    crowd.pause_seconds = 0
    crowd.finish()
    assert not crowd.refusals
    server.kill()

    judge.delay = 0
    with scratch_database() as url:
        fresh = Cli(tmp_path / "fresh", tmp_path, url)
        fresh.env |= judge.env
        fresh("restore", "copy.zip")
        with Site(fresh, key=site.key) as restored:
            assert acknowledged <= set(restored.stored_reasons()) < set(crowd.acknowledged)
            server = restored.add_server()
            assert [restored.http.get(server.url + path).content for path in fixed] == before
            assert restored.call("studies/settled/report") | {"generated_at": None} == report
            Crowd(links, restored.servers).finish()
            assert len(restored.stored_reasons()) == 400
            assert restored.ended(evaluation)["state"] == "complete"
            assert stored < restored.stored_replies(evaluation)
            restored.assert_judged_once_each("busy", 200)


@pytest.mark.postgres
def test_every_row_of_every_model_survives_a_move_a_backup_and_a_restore(tmp_path):
    first, last = Cli(tmp_path / "first", tmp_path), Cli(tmp_path / "last", tmp_path)
    rows = every_row(first, "fill")
    assert all(rows.values())
    with scratch_database() as url:
        moved = Cli(first.home, tmp_path, url)
        moved("move")
        assert every_row(moved) == rows
        moved("backup", "copy.zip")
    last("restore", "copy.zip")
    assert every_row(last) == rows
