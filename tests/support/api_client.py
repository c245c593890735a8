"""The API, called in this process, and a small study to send it."""

import io
import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from PIL import Image

from teams.audit import OPERATOR
from teams.keys import create_key

ROWS = [
    {
        "id": f"c{n}",
        "input": f"Question {n}?",
        "reference": f"right {n}",
        "candidate": name,
        "output": f"{word} {n}",
    }
    for n in range(1, 5)
    for name, word in (("alpha", "right"), ("beta", "wrong"))
]


VOTES = [{"case": f"c{n}", "a": "alpha", "b": "beta", "choice": choice} for n, choice in enumerate("aaab", 1)]


EVERY_SCOPE = ["read", "write", "delete"]


class Api:
    """Calls the API in this process, under one key."""

    def __init__(self, key):
        self.key = key
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {key}"} if key else {}
        )

    def send(self, method, path, body=b"", content_type="application/json", once=None):
        data = body if isinstance(body, bytes) else json.dumps(body)
        headers = {} if once is None else {"Idempotency-Key": once}
        return self.client.generic(method, f"/api/v1/{path}", data, content_type, headers=headers)

    def get(self, path):
        return self.send("GET", path)

    def post(self, path, body=b"", **options):
        return self.send("POST", path, body, **options)

    def upload(self, path, name, content, once=None, **fields):
        headers = {} if once is None else {"Idempotency-Key": once}
        form = {"file": SimpleUploadedFile(name, content), **fields}
        return self.client.post(f"/api/v1/{path}", form, headers=headers)


def png():
    file = io.BytesIO()
    Image.new("RGB", (1, 1)).save(file, "PNG")
    return file.getvalue()


def api_for(team, **options):
    return Api(create_key(team=team, actor=OPERATOR, **options))


def problem(response, status):
    """The problem document of a response that must have failed with `status`."""
    assert response.status_code == status, response.content
    assert response.headers["Content-Type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()
