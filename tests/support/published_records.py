"""Publishing records, and checking them as an outsider would."""

import base64
import io
import json
from urllib.parse import urlsplit

from django.test import Client

from evaluations.readers.rows import Source
from reports.records.envelope import KeySet
from reports.records.verifying import verify
from tests.support.evaluation_runs import Team


def fetch(url):
    """As someone with no account."""
    return Client().get(urlsplit(url).path)


def keys():
    return fetch("/.well-known/jwks.json").json()


def envelope_of(record):
    return json.loads(fetch(record["envelope_url"]).getvalue())


def payload_of(record):
    return json.loads(base64.b64decode(envelope_of(record)["payload"]))


def checked(envelope, jwks=None):
    text = envelope if isinstance(envelope, str) else json.dumps(envelope)
    return verify(Source("the record", io.BytesIO(text.encode())), KeySet.model_validate(jwks or keys()))


def outputs(n_cases=4):
    """`new` is always right, and `old` is right on the first case alone."""
    return [
        {"id": f"c{n}", "input": f"q{n}", "reference": "right", "candidate": name, "output": output}
        for n in range(n_cases)
        for name, output in (("old", "wrong" if n else "right"), ("new", "right"))
    ]


def votes(n_cases=4):
    return [{"case": f"c{n}", "a": "new", "b": "old", "choice": "a" if n else "tie"} for n in range(n_cases)]


class Publisher(Team):
    def publish(self, study="study", **body):
        response = self.api.post(f"studies/{study}/records", body)
        assert response.status_code == 201, response.content
        return response.json()

    def push(self, report, **body):
        response = self.api.post("pushes", {"report": report, "study": "pushed", **body})
        assert response.status_code == 201, response.content
        return self.api.get("studies/pushed/report").json()


def submit(client, query="", study="study", page=None, **fields):
    """Preview a record, and send the form."""
    address = f"/studies/{study}/records/new{query}"
    form = (page or client.get(address)).context["form"]
    return client.post(address, {**form.initial, **fields})


def with_an_error(us, provider=None):
    us.hand_in([{**outputs()[0], "output": None, "error": "timed out"}, *outputs()[1:]])
    return us.evaluate(metrics=["exact"], quality_bar=0.5)
