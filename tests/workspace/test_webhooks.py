import base64
import json
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
import standardwebhooks
from django.db import transaction
from django.utils import timezone

from core.db import write
from core.errors import BadInput
from teams.notices import announce
from tests.support.processes import Server, free_port, wait_until
from workspace.models import Delivery
from workspace.webhooks import delivery
from workspace.webhooks.endpoints import read_webhooks

SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.calls.append((dict(self.headers), body))
        status = self.server.statuses.pop(0) if self.server.statuses else 204
        if status is None:
            time.sleep(1)
            return
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.calls, server.statuses = [], []
        server.env = {
            "EVENHAND_WEBHOOK_CI_URL": f"http://127.0.0.1:{server.server_port}/hook",
            "EVENHAND_WEBHOOK_CI_SECRET": SECRET,
        }
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def verified(receiver):
    return [standardwebhooks.Webhook(SECRET).verify(body, headers) for headers, body in receiver.calls]


def tick(*, skip_the_wait=False):
    if skip_the_wait:
        Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
    delivery.address_notices(read_webhooks())
    delivery.send_due(read_webhooks())


def test_a_server_tells_of_an_evaluation_a_deadline_and_what_happened_while_it_was_down(cli, receiver):
    (cli.folder / "study.csv").write_text("input,reference,x,y\nconfidential,a,a,b\n")
    cli("eval", "study.csv")
    key = cli("key", "create").stdout.strip()
    cli.env |= receiver.env
    server = Server(cli).start()
    try:
        with httpx.Client(
            base_url=f"{server.url}/api/v1/", headers={"Authorization": f"Bearer {key}"}
        ) as api:
            soon = timezone.now() + timedelta(seconds=5)
            round = api.post("studies/study/rounds", json={"deadline": soon.isoformat()}).json()
            wait_until(lambda: api.get("webhooks/deliveries").text.count('"delivered"') == 2)
    finally:
        server.kill()
    told = {one["type"]: one["data"] for one in verified(receiver)}
    assert told["evaluation.ended"]["state"] == "complete"
    assert told["round.closed"] == {
        "study_id": round["study_id"],
        "round_id": round["id"],
        "ending": "deadline",
    }
    assert "confidential" not in json.dumps(told)


def test_a_refused_call_is_tried_again_later_under_the_same_id(team, receiver, monkeypatch):
    monkeypatch.setattr(delivery, "TIMEOUT_SECONDS", 0.5)
    receiver.statuses = [500, 307, None]
    announce(team_id=team.id, type="round.closed", round_id="r")
    tick()
    tick()
    assert len(receiver.calls) == 1
    for _ in range(5):
        tick(skip_the_wait=True)
    assert len(verified(receiver)) == 4
    assert len({headers["webhook-id"] for headers, _ in receiver.calls}) == 1
    assert Delivery.objects.values_list("state", "n_tries").get() == ("delivered", 4)


def test_an_endpoint_that_stays_down_is_given_up(team, receiver, monkeypatch, caplog):
    monkeypatch.setenv("EVENHAND_WEBHOOK_CI_URL", f"http://127.0.0.1:{free_port()}/secret-path")
    announce(team_id=team.id, type="round.closed")
    for _ in range(10):
        tick(skip_the_wait=True)
    assert Delivery.objects.values_list("state", "n_tries", "last_answer").get() == (
        "failed",
        8,
        "ConnectError",
    )
    assert "never took" in caplog.text
    assert "secret-path" not in caplog.text


def test_a_webhook_hears_only_its_own_team_and_events(team, outsider, receiver, monkeypatch):
    monkeypatch.setenv("EVENHAND_WEBHOOK_CI_EVENTS", "round.closed, decision.recorded")
    announce(team_id=outsider.team_id, type="round.closed", round_id="theirs")
    announce(team_id=team.id, type="evaluation.ended")
    announce(team_id=team.id, type="round.closed", round_id="ours")
    tick()
    assert [one["data"] for one in verified(receiver)] == [{"round_id": "ours"}]


def test_a_change_that_rolls_back_tells_nobody(team, receiver):
    with write():
        announce(team_id=team.id, type="round.closed")
        transaction.set_rollback(True)
    tick()
    assert receiver.calls == []


@pytest.mark.parametrize(
    ("setting", "value", "message"),
    [
        ("SECRET", "", "secret"),
        ("SECRET", "hunter2", "base64"),
        ("URL", "ftp://hunter2", "http://"),
        ("EVENTS", "round.opened", "round.closed"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(receiver, monkeypatch, setting, value, message):
    monkeypatch.setenv(f"EVENHAND_WEBHOOK_CI_{setting}", value)
    with pytest.raises(BadInput, match=message) as refusal:
        read_webhooks()
    assert "EVENHAND_WEBHOOK_CI_" in str(refusal.value)
    assert "hunter2" not in str(refusal.value)
