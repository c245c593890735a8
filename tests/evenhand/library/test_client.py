"""The client, through a proxy that fails as networks do."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

import evenhand
from evenhand.library import client


@pytest.fixture
def flaky(server):
    """Each POST is throttled, then carried out but its answer lost, and only then answered."""
    attempts = {}

    class Proxy(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            key = self.headers.get("Idempotency-Key")
            attempt = attempts[key] = attempts.get(key, 0) + 1 if self.command == "POST" else 3
            answer = httpx.Response(429, headers={"Retry-After": "7"})
            if attempt > 1:
                answer = httpx.request(
                    self.command, server.url + self.path, content=body, headers=dict(self.headers)
                )
            if attempt != 2:
                self.send_response(answer.status_code)
                for name in {"content-type", "retry-after"} & {*answer.headers}:
                    self.send_header(name, answer.headers[name])
                self.end_headers()
                self.wfile.write(answer.content)

        do_GET = do_POST = relay

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


def test_it_pages_waits_as_told_and_does_nothing_twice(flaky, cli, monkeypatch):
    pauses = []
    monkeypatch.setattr(client, "time", type("Clock", (), {"sleep": pauses.append}))
    monkeypatch.setattr(client, "PAGE_ITEMS", 2)
    key = cli("key", "create").stdout
    remote = evenhand.connect(flaky, key)
    cases = [{"id": str(n), "input": str(n), "old": "x"} for n in range(5)]
    report = remote.evaluate(cases, {"new": str}, study="s", metrics=[lambda input, output: input == output])
    assert [row["quality"] for row in report.rows()] == [0, 1] * 5
    remote.review("s")
    assert len(remote.report("s").data["reviews"]) == 1
    assert client.Client(flaky, key).get(f"studies/{report.data['study']['id']}/evaluations")["count"] == 1
    assert pauses[::2] == [7] * 4

    with pytest.raises(evenhand.Error, match="401") as refusal:
        evenhand.connect(flaky, "wrong").evaluate(cases)
    assert (refusal.value.status, refusal.value.detail) == (401, refusal.value.problem["detail"])
