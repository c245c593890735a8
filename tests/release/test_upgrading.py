"""What release 0.1.0 stored opens whole. These go through commands and HTTP alone."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from urllib.parse import urlsplit

import httpx
import pytest

from tests.release.stored import FOLDER, RECORDS, stored
from tests.support import ROOT
from tests.support.databases import scratch_database
from tests.support.html_parsing import form_of, parse, text_of
from tests.support.processes import Cli, Server

ACCESS = stored("access.json")
QUESTIONS = ["choice", "choice_2", "choice_3"]


def open_in_place(cli):
    shutil.unpack_archive(FOLDER / "home.zip", cli.home)
    if "DATABASE_URL" in cli.env:
        env = cli.env | {"DJANGO_SETTINGS_MODULE": "evenhand.settings"}
        subprocess.run([sys.executable, "-m", "tests.release.on_postgres"], env=env, cwd=ROOT, check=True)


def restore(cli):
    cli("restore", FOLDER / "backup.zip")


def move(cli):
    shutil.unpack_archive(FOLDER / "home.zip", cli.home)
    cli("move")
    with zipfile.ZipFile(FOLDER / "home.zip") as home:
        assert (cli.home / "evenhand.sqlite3").read_bytes() == home.read("evenhand.sqlite3")


@pytest.mark.parametrize("upgrade", [open_in_place, restore, pytest.param(move, marks=pytest.mark.postgres)])
def test_all_that_the_release_stored_is_found_and_carries_on(cli, upgrade):
    """One test, as each step would otherwise pay for a migration and a server."""
    with ExitStack() as stack:
        cli = Cli(cli.folder / "upgraded", cli.folder, stack.enter_context(scratch_database()))
        upgrade(cli)
        server = Server(cli).start()
        stack.callback(server.kill)
        site = stack.enter_context(httpx.Client(base_url=server.url, follow_redirects=True, timeout=60))
        find_the_answers(site)
        find_the_media(site)
        find_the_records(site)
        find_the_pages(site, cli)
        carry_on_the_open_round(site)
        carry_on_the_adaptive_round(site)
        sign_with_the_old_key(site, cli)


def api(site, path, method="GET", **options):
    headers = {"Authorization": f"Bearer {ACCESS['key']}"}
    return site.request(method, f"/api/v1/{path}", headers=headers, **options).raise_for_status()


def cut_to(old, new):
    """`new` without the fields that were added since `old`, and with its links at the old address."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: cut_to(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(cut_to, old, new))
    if isinstance(old, str) and isinstance(new, str) and old.startswith("http://"):
        return urlsplit(new)._replace(netloc=urlsplit(old).netloc).geturl()
    return new


def only(item, names):
    return {name: item[name] for name in names.split() if name in item}


def facts_of(report):
    """What no change of method or wording may alter."""

    def tallies(result):
        pairs = [only(pair, "a b a_wins b_wins ties both_bad skipped n_votes") for pair in result["pairs"]]
        return only(result, "question n_votes n_skipped") | {"pairs": pairs}

    def review(one):
        return tallies(one) | {
            **only(one, "id source state ending adaptive shared_link deadline more_questions"),
            **only(one, "votes flags checks excluded pending left_out n_reviewers"),
            "more_results": list(map(tallies, one["more_results"])),
        }

    evaluation = report["evaluation"] or {"candidates": []}
    scores = "candidate recipe quality metrics n_scored n_passes cost_usd stability"
    return only(report, "study usage cases") | {
        "evaluation": only(evaluation, "id state method winner"),
        "candidates": [only(one, scores) for one in evaluation["candidates"]],
        "reviews": list(map(review, report["reviews"])),
        "verdicts": [only(one, "judge n_verdicts") for one in report["imported_verdicts"]],
        "decision": only(report["decision"] or {}, "outcome winner by at reason history newer_evidence"),
    }


def find_the_answers(site):
    for path, old in (stored("answers.json") | {"studies/replies/report": stored("report.json")}).items():
        new = api(site, path).json()
        if path.endswith("/report"):
            old, new = facts_of(old), facts_of(new)
        assert cut_to(old, new) == old, path


def find_the_media(site):
    with zipfile.ZipFile(FOLDER / "home.zip") as home:
        files = {name.rpartition("/")[2]: home.read(name) for name in home.namelist() if "media/" in name}
    assert len(files) == 3
    for name, content in files.items():
        assert api(site, f"studies/pictures/media/{name}?content=true").content == content


def find_the_records(site):
    assert site.get("/.well-known/jwks.json").json() == stored("jwks.json")
    for name in RECORDS:
        links = ACCESS["records"][name]
        assert site.get(links["envelope"]).content == (FOLDER / name).read_bytes()
        page = text_of(site.get(links["page"]).raise_for_status().content)
        assert all(words in page for words in ("Owner 1", "careful", "Which is more polite?"))
        assert ("Where is order 1?" in page) == ("receipts" in name)


def find_the_pages(site, cli):
    link = urlsplit(re.search(r"http\S+", cli("login", "Owner 1").stdout)[0]).path
    site.post(link, data=form_of(site.get(link))[1]).raise_for_status()
    study = stored("report.json")["study"]["id"]
    for path, words in {
        f"/studies/{study}/report": "Which is more polite?",
        f"/studies/{study}/evaluations": "Nightly",
        f"/studies/{study}/baseline": "Owner 1",
        f"/studies/{study}/decision": "Too few votes so far.",
        "/standards/support-reply": "Carefully: {input}",
    }.items():
        assert words in text_of(site.get(path).raise_for_status().content), path
    site.cookies.clear()


def answer(site, page, **fields):
    action, form = form_of(page, **fields)
    return site.post(action, data=form).raise_for_status()


def open_review(site, study):
    return api(site, f"studies/{study}/report").json()["reviews"][-1]


def said_in(review):
    return [(one["reviewer"], one["choice"], *one["more_choices"]) for one in review["votes"]]


def carry_on_the_open_round(site):
    """Joiner 1 finds their last vote, changes it, and answers the pair that was on screen."""
    before = stored("report.json")["reviews"][-1]
    last = [one for one in said_in(before) if one[0] == "Joiner 1"][-1]
    page = site.get(f"{ACCESS['joined_link']}?last")
    assert [form_of(page)[1][name] for name in QUESTIONS[1:]] == list(last[2:])
    new = [("Joiner 1", "both_bad", "tie", "b"), ("Joiner 1", "a", "b", "tie"), ("Joiner 3", "b", "a", "a")]
    changed, waiting, newcomers = (dict(zip(QUESTIONS, one[1:], strict=True)) for one in new)
    answer(site, answer(site, page, **changed), **waiting)
    site.cookies.clear()
    answer(site, answer(site, site.get(ACCESS["shared_link"]), name="Joiner 3"), **newcomers)

    after = open_review(site, "replies")
    expected = said_in(before) + new
    expected.remove(last)
    assert sorted(said_in(after)) == sorted(expected)
    assert (after["id"], after["n_votes"]) == (ACCESS["open_round"], before["n_votes"] + 2)


def carry_on_the_adaptive_round(site):
    page = site.get(ACCESS["adaptive_link"])
    for _ in range(2):
        [source] = parse(page.content).xpath("//main//*[starts-with(@src, '/r/')]/@src")
        assert site.get(source).raise_for_status().headers["content-type"].startswith(("image/", "audio/"))
        page = answer(site, page, choice="a")
    review = open_review(site, "pictures")
    assert (review["n_votes"], review["state"], review["ending"]) == (3, "closed", "budget")


def sign_with_the_old_key(site, cli):
    record = api(site, "studies/replies/records", "POST", json={}).json()
    (cli.folder / "new.json").write_bytes(site.get(record["envelope_url"]).content)
    found = json.loads(cli("verify", "new.json", "--jwks", FOLDER / "jwks.json", "--json").stdout)
    assert (found["result"], found["n_votes"], found["not_worked_out"]) == ("pass", 86, [])
