"""One attempt at a call to one server or command, bounded in time."""

import asyncio
from collections.abc import Awaitable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from core import limits
from evaluations.providers import command
from evaluations.providers.calls import Call, Reply
from evaluations.providers.failures import Failure, find_failure
from evaluations.providers.operator import App
from evaluations.providers.protocol import Answer, Post, Server, from_json, to_json
from evaluations.providers.scrubbing import Secrets

if TYPE_CHECKING:
    from evaluations.providers.transport import Connection


class Channel:
    def __init__(
        self, server: Server, app: App | None, seconds: float, secrets: Secrets, environ: Mapping[str, str]
    ) -> None:
        self.server, self.app = server, app
        self._seconds = (app and app.timeout_seconds) or seconds
        self._secrets, self._environ = secrets, environ
        self.answers = 0
        self.silent_calls = 0
        """Calls in a row that ended with no word from the server."""

    @cached_property
    def _connection(self) -> "Connection":
        from evaluations.providers.transport import Connection

        return Connection(self.server)

    async def close(self) -> None:
        if connection := vars(self).pop("_connection", None):
            await connection.close()

    async def get(self, path: str, headers: dict[str, str], seconds: float) -> Any:
        return await self._document(self._connection.get(path, headers), min(seconds, self._seconds))

    async def ask(self, call: Call, post: Post) -> Reply:
        """Raises `Failure` when there is no reply to read."""
        if self.app and self.app.command:
            sending = command.run(self.app, to_json(post.body), self._environ, self._secrets)
        else:
            sending = self._connection.post(post)
        loop = asyncio.get_running_loop()
        started = loop.time()
        document = await self._document(sending, self._seconds)
        latency_ms = (loop.time() - started) * 1000
        if not call.judge:  # Then what is stored may be any JSON, and not only text.
            try:
                document = self._secrets.clean(document)
            except RecursionError:
                raise Failure("bad_reply", f"The reply is nested over {limits.NESTING} deep.") from None
        reply = self.server.protocol.read(self.server, call, document)
        reply.latency_ms = latency_ms
        return reply

    async def _document(self, sending: Awaitable[Answer], seconds: float) -> Any:
        try:
            # One clock for the whole exchange, as a trickle would reset a timeout on each read.
            async with asyncio.timeout(seconds):
                answer = await sending
        except TimeoutError:
            # An app may have done half of its work, and being slow is its result.
            raise Failure(
                "timeout", f"The call timed out after {seconds:g} seconds.", retry=not self.app
            ) from None
        self.answers += 1
        self.silent_calls = 0
        document = from_json(answer.content)
        if failure := find_failure(self.server, answer, document):
            raise failure
        if not isinstance(document, dict):
            wanted = 'a JSON object such as {"output": "…"}' if self.app else "a JSON object"
            raise Failure(
                "bad_reply", f"The reply is not {wanted}: {answer.content.decode(errors='replace')}"
            )
        return document
