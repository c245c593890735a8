import os
from contextlib import contextmanager
from subprocess import PIPE

import httpx
import pytest
from django.apps import apps
from django.db import connection

from api.models import StoredAnswer
from core.db import fetch, write
from evaluations.models import Evaluation, Output, Score, StoredReply, Study
from reports.models import Record
from reports.records.publishing import publish
from reviews.exclusions import exclude_reviewer
from teams.audit import OPERATOR
from teams.models import AuditEvent, Member
from tests.support.api_client import EVERY_SCOPE, api_for, problem
from tests.support.decision_steps import decide
from tests.support.explored_studies import rows, scored, url, vote
from tests.support.media_samples import picture, uri
from tests.support.processes import Server, wait_until
from tests.support.reported_studies import review
from workspace.deletion import deleting, scrubbing
from workspace.deletion.graph import belongings

CANARY = "canary7f3a"
OUTLIVES_A_STUDY = {
    "approvals.Revision": "A standard keeps its recipe and its study's name, and the page says so first.",
    "core.Installation": "It holds no study's data.",
    "reports.SigningKey": "It holds no study's data.",
    "workspace.Delivery": "A webhook's notice holds ids only.",
}


def table_sizes():
    return {model._meta.label: model._base_manager.count() for model in belongings(Study)}


def test_every_model_goes_with_its_study_or_says_why_not():
    ours = [
        one
        for one in apps.get_models()
        if not one.__module__.startswith(("django.", "teams.", "procrastinate."))
    ]
    kept = {model._meta.label for model in ours if model not in {Study, *belongings(Study)}}
    assert kept == OUTLIVES_A_STUDY.keys()


@pytest.fixture
def api(team):
    return api_for(team, scopes=EVERY_SCOPE)


@pytest.fixture
def full_study(make_study, signed_in):
    def make(name):
        study = make_study(rows(alpha=["right"] * 12, beta=["x"] * 12), name)
        scored(study, metrics=["exact"], judges=["demo:judge"], tags=["t"])
        scored(study)
        review(study, reason="so")
        round = vote(
            study, ("c0", "alpha", "beta", "a", CANARY), ("c0", "alpha", "beta", "a", None, None, "model")
        )
        exclude_reviewer(round=round, reviewer=CANARY, reason=CANARY, actor=OPERATOR)
        decide(signed_in, study, "inconclusive", reason=CANARY)
        publish(study=study, actor=OPERATOR)
        return study

    return make


def test_a_study_is_described_confirmed_removed_and_logged(signed_in, full_study):
    full_study("kept")
    before = table_sizes()
    study = full_study(CANARY)
    address = url("delete_study", study.id)
    said = signed_in.get(address).context["losses"].lines()
    assert {"12 cases", "24 outputs", "2 evaluations", "1 decision", "1 record"} <= set(said)
    assert signed_in.post(address, {"name": "kept"}).status_code == 400
    assert signed_in.post(address, {"name": CANARY}).status_code == 302
    connection.check_constraints()
    assert table_sizes() == before
    event = AuditEvent.objects.latest("id")
    assert (event.action, event.actor_name, event.data) == ("study.deleted", "Owner", {"study_id": study.id})
    assert CANARY not in str(list(AuditEvent.objects.values()))


def test_an_evaluation_takes_its_replies_records_and_answers_and_leaves_the_study(api, make_study):
    study = make_study(rows(alpha=["right"] * 12, beta=["x"] * 12))
    judged = scored(study, judges=["demo:judge"])
    recorded = scored(study)
    publish(study=study, actor=OPERATOR)
    api.post(f"evaluations/{judged.id}/tags", {"tags": [CANARY]}, once="key")
    assert api.get(f"evaluations/{recorded.id}/deletion").json()["removes"] == {"record": 1, "score": 24}
    assert api.send("DELETE", f"evaluations/{judged.id}").json()["removes"]["stored model answer"] > 0
    assert [model.objects.count() for model in (StoredReply, StoredAnswer, Score, Record)] == [0, 0, 24, 1]
    api.send("DELETE", f"evaluations/{recorded.id}")
    assert [model.objects.count() for model in (Evaluation, Record, Output)] == [0, 0, 24]
    problem(api.send("DELETE", f"evaluations/{recorded.id}"), 404)


def test_a_default_key_deletes_nothing(team, make_study):
    evaluation, ordinary = scored(make_study(rows(alpha=["x"]))), api_for(team)
    before = table_sizes()
    for path in (f"evaluations/{evaluation.id}", "studies/study"):
        assert "--allow-delete" in problem(ordinary.send("DELETE", path), 403)["detail"]
    assert table_sizes() == before


def test_cited_evidence_goes_only_with_its_study(signed_in, api, full_study):
    cited = full_study("study").decisions.get().evaluation
    assert "evidence for a decision" in signed_in.get(url("delete_evaluation", cited.id)).text
    assert signed_in.post(url("delete_evaluation", cited.id)).status_code == 409
    problem(api.send("DELETE", f"evaluations/{cited.id}"), 409)
    assert Evaluation.objects.get(id=cited.id).result == cited.result


@pytest.mark.parametrize(("role", "statuses"), [("viewer", [403, 403, 403]), ("member", [302, 302, 403])])
def test_roles(signed_in, make_study, role, statuses):
    evaluation = scored(make_study(rows(alpha=["x"])))
    Member.objects.update(role=role)
    addresses = [url(name, evaluation.id) for name in ("evaluation_tags", "delete_evaluation")]
    addresses.append(url("delete_study", "study"))
    assert [signed_in.post(one, {"name": "study"}).status_code for one in addresses] == statuses


def test_an_interrupted_deletion_shows_nothing_and_can_be_finished(signed_in, api, full_study, monkeypatch):
    study = full_study("study")
    with monkeypatch.context() as patch:
        patch.setattr(deleting, "_remove", lambda subject: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            deleting.delete_study(study=study, actor=OPERATOR)
    assert "delete it again" in problem(api.get(f"studies/{study.id}/report"), 409)["detail"]
    assert not Record.objects.exists()
    assert "Being deleted" in signed_in.get("/").text
    assert api.send("DELETE", f"studies/{study.id}").status_code == 200
    assert not any(table_sizes().values())


def test_rows_go_in_short_transactions_so_that_votes_get_their_turn(make_study, monkeypatch):
    study = make_study(rows(alpha=["right"] * 40))
    scored(study)
    removed = []

    @contextmanager
    def counting():
        before = sum(table_sizes().values())
        with write():
            yield
        removed.append(before - sum(table_sizes().values()))

    monkeypatch.setattr(deleting, "write", counting)
    monkeypatch.setattr(deleting, "IDS_PER_QUERY", 10)
    deleting.delete_study(study=study, actor=OPERATOR)
    assert (max(removed), sum(removed)) == (10, 3 * 40 + 3)


def test_a_running_evaluation_is_stopped_first(cli, server, provider):
    mock = provider(delay=0.05)
    (cli.folder / "notes.csv").write_text("id,input,a\n" + "".join(f"{n},q{n},x{n}\n" for n in range(2000)))
    running = cli.spawn(
        "eval", "notes.csv", "--judge=openai:cheap", "--concurrency=2", env=mock.env, stderr=PIPE
    )
    try:
        headers = {"Authorization": f"Bearer {cli('key', 'create', '--allow-delete').stdout.strip()}"}
        wait_until(lambda: len(mock.requests) > 10)
        httpx.delete(f"{server.url}/api/v1/studies/notes", headers=headers, timeout=60).raise_for_status()
        said = running.communicate(timeout=60)[1]
    finally:
        running.kill()
    assert len(mock.requests) < 2000
    assert "DoesNotExist" not in said
    assert httpx.get(f"{server.url}/api/v1/evaluations", headers=headers).json()["count"] == 0


@pytest.mark.sqlite
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("passed", ["QUIET_SECONDS", "LONGEST_DELAY_SECONDS"])
def test_a_large_file_is_rewritten_soon_though_a_round_stays_open(make_study, monkeypatch, passed):
    monkeypatch.setattr(scrubbing, "QUICK_REWRITE_BYTES", 0)
    review(make_study(rows(alpha=["right"] * 3, beta="xyz"), "kept"), limit=1)
    deleting.delete_study(study=make_study(rows(alpha=["x" * 100_000])), actor=OPERATOR)
    scrubbing.scrub_if_due()
    assert fetch("PRAGMA freelist_count") != [(0,)]
    monkeypatch.setattr(scrubbing, passed, 0)
    scrubbing.scrub_if_due()
    assert fetch("PRAGMA freelist_count") == [(0,)]


@pytest.mark.sqlite
def test_a_server_does_the_rewrite_that_a_deletion_put_off(cli):
    reminder = cli.home / "rewrite-due"
    reminder.touch()
    os.utime(reminder, (0, 0))
    server = Server(cli).start()
    try:
        wait_until(lambda: not reminder.exists())
    finally:
        server.kill()


@pytest.mark.sqlite
def test_no_byte_of_a_deleted_study_stays_in_the_data_folder(cli, server):
    def holders():
        return [
            path.name
            for path in cli.home.rglob("*")
            if path.is_file() and CANARY.encode() in path.read_bytes()
        ]

    key = cli("key", "create", "--allow-delete").stdout.strip()
    with httpx.Client(
        base_url=f"{server.url}/api/v1/", headers={"Authorization": f"Bearer {key}"}, timeout=60
    ) as api:

        def post(path, **body):
            return (
                api.post(path, json=body, headers={"Idempotency-Key": str(hash(str([path, body])))})
                .raise_for_status()
                .json()
            )

        for name in (CANARY, "kept"):
            post("studies", name=name)
        # The two studies take turns, so that their rows share pages.
        for turn in range(10):
            for name in (CANARY, "kept"):
                cases = [
                    {
                        "id": f"{name}{n}-{turn}",
                        "input": name * n,
                        "reference": name,
                        f"{name}-a": name * 40 * n,
                        "b": name,
                    }
                    for n in range(1, 20)
                ]
                post(f"studies/{name}/cases", rows=cases)
        for name in (CANARY, "kept"):
            post(
                f"studies/{name}/cases",
                rows=[{"id": "picture", "input": uri(picture(maker=name)), "candidate": "b", "output": "x"}],
            )
            started = post(f"studies/{name}/evaluations", judges=[f"demo:{name}"], tags=[name])
            wait_until(lambda id=started["id"]: api.get(f"evaluations/{id}").json()["finished_at"])
            post(f"studies/{name}/rounds", reviewers=[name], question=name)
        assert any(name.endswith(".png") for name in holders())
        kept = api.get("studies/kept/export").json()
        api.delete(f"studies/{CANARY}").raise_for_status()
        assert holders() == []
        assert api.get("studies/kept/export").json() == kept
        assert len(list(cli.home.rglob("*.png"))) == 1
