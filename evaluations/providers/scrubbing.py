"""Makes what a server said fit to store: no keys, and nothing that a database or JSON cannot hold."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

from core import limits
from core.values import storable
from evaluations.providers.calls import Reply
from evaluations.providers.operator import App, Host, Operator
from evaluations.providers.servers import PROVIDERS

HIDDEN = "[hidden]"
_ERROR_CHARACTERS = 600
_SECRET_NAME = re.compile("key|token|secret|password|code|sig", re.IGNORECASE)
_PASSWORD = re.compile("://[^/:@]*:([^/]+)@")
_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# Providers echo a wrong key with its middle starred out.
_STARRED = re.compile(r"[\w-]{2,20}\*{3,}[\w-]{0,20}")


def _keys(operator: Operator, environ: Mapping[str, str]) -> set[str]:
    named: list[App | Host] = [*operator.apps.values(), *operator.hosts.values()]
    passed = [name for app in operator.apps.values() for name in app.pass_variables]
    variables = [name for provider in PROVIDERS.values() for name in provider.key_variables]
    variables += [one.key_variable for one in named if one.key_variable]
    variables += filter(_SECRET_NAME.search, passed)
    addresses = [one.url or "" for one in named]
    addresses += [
        environ.get(name, "") for name in (*passed, *(one.url_variable for one in PROVIDERS.values()))
    ]
    keys = {environ.get(name, "").strip() for name in variables}
    keys |= {key for address in addresses for key in _keys_in(address.strip())}
    return {form for key in keys for form in (key, quote(key, safe=""), key.replace("/", "\\/"))}


def _keys_in(address: str) -> Iterator[str]:
    if password := _PASSWORD.search(address):
        yield from (password[1], unquote(password[1]))
    yield from (value for name, value in parse_qsl(address.partition("?")[2]) if _SECRET_NAME.search(name))


class Secrets:
    def __init__(self, operator: Operator, environ: Mapping[str, str]) -> None:
        keys = sorted(_keys(operator, environ), key=len, reverse=True)
        self._in_errors = [key for key in keys if len(key) >= 4]
        # Local servers are given keys such as "ollama" or "test": hiding those would change outputs.
        self._in_outputs = [key for key in keys if len(key) >= (12 if key.isalpha() else 8)]

    def hide(self, text: str) -> str:
        for key in self._in_outputs:
            text = text.replace(key, HIDDEN)
        return storable(text)

    def one_line(self, error: str) -> str:
        """Cut last, so that no half of a key is left."""
        for key in self._in_errors:
            error = error.replace(key, HIDDEN)
        line = _CONTROL.sub(" ", _STARRED.sub(HIDDEN, self.hide(error)[: 4 * _ERROR_CHARACTERS])).strip()
        return line if len(line) <= _ERROR_CHARACTERS else f"{line[:_ERROR_CHARACTERS]}…"

    def clean(self, value: Any, depth: int = 0) -> Any:
        """A copy of a JSON value. Raises `RecursionError` if it is nested past the limit."""
        if isinstance(value, str):
            return self.hide(value)
        if depth > limits.NESTING:
            raise RecursionError
        if isinstance(value, dict):
            return {self.hide(name): self.clean(part, depth + 1) for name, part in value.items()}
        if isinstance(value, list):
            return [self.clean(part, depth + 1) for part in value]
        return None if isinstance(value, float) and not math.isfinite(value) else value

    def clean_reply(self, reply: Reply) -> Reply:
        for name in ("text", "partial_text", "reasoning"):
            if text := getattr(reply, name):
                setattr(reply, name, self.hide(text))
        for name in ("served_model", "fingerprint", "revision", "service_tier"):
            if text := getattr(reply, name):
                setattr(reply, name, self.hide(text)[: limits.NAME_CHARACTERS])
        if reply.error:
            reply.error = self.one_line(reply.error)
        return reply
