"""A loopback HTTP server that speaks OpenAI's, Anthropic's and Gemini's protocols, and an app's.

    with MockProvider(lambda request: {"reason": "fine", "score": 4}) as mock:
        run(env=mock.env)
        assert len(mock.requests) == 1

A script returns text, a dict (sent as JSON text), a `Say` or a `Raw`. It runs on the server's event loop:
to wait, give a `delay` or make it `async`. `python -m tests.support.mock_provider --delay 0.2` serves the
default.
"""

import argparse
import asyncio
import inspect
import json
import subprocess
import sys
import threading
import time
import urllib.request
from collections.abc import Iterable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.parser import BytesParser
from email.policy import HTTP
from functools import cached_property
from urllib.parse import unquote

from tests.support import ROOT

KEY = "sk-mock-0a1b2c3d4e5f-secret"
FINISHES = {
    "openai": {"stop": "stop", "length": "length", "refused": "content_filter", "calls": "tool_calls"},
    "responses": {"stop": None, "length": "max_output_tokens", "refused": "content_filter", "calls": None},
    "anthropic": {"stop": "end_turn", "length": "max_tokens", "refused": "refusal", "calls": "tool_use"},
    "gemini": {"stop": "STOP", "length": "MAX_TOKENS", "refused": "SAFETY", "calls": "STOP"},
}
ROUTES = {
    "/chat/completions": "openai",
    "/responses": "responses",
    "/messages": "anthropic",
    ":generateContent": "gemini",
    "/audio/transcriptions": "speech",
}


@dataclass
class Say:
    """A 200 in the request's own protocol. `finish` is stop, length, refused or the provider's word."""

    text: str | dict | None
    finish: str = "stop"
    usage: dict | None = None
    """In the protocol's own words. By default 100 tokens in and 20 out."""
    model: str | None = None
    delay: float | None = None
    reasoning: str | None = None
    calls: Iterable[tuple[str, dict]] = ()


@dataclass
class Raw:
    """Any answer. With no `status`, `body` is all that is written before the connection is closed."""

    status: int | None = 200
    body: bytes | str | dict | list = b""
    headers: dict = field(default_factory=dict)
    delay: float | None = 0
    chunks: Iterable[bytes] | None = None
    """Sent in place of `body`, `pause` seconds apart. They may never end."""
    pause: float = 0


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    content: bytes
    number: int = 0
    time: float = field(default_factory=time.monotonic)

    @cached_property
    def protocol(self):
        path = self.path.partition("?")[0]
        return next((name for end, name in ROUTES.items() if path.endswith(end)), "app")

    @cached_property
    def body(self):
        """The JSON. Of a form, its fields, with a file as (name, bytes)."""
        if self.protocol != "speech":
            return json.loads(self.content)
        head = f"Content-Type: {self.headers['content-type']}\r\n\r\n".encode()
        fields = {}
        for part in BytesParser(policy=HTTP).parsebytes(head + self.content).iter_parts():
            name, data = part.get_filename(), part.get_payload(decode=True)
            fields[part.get_param("name", header="content-disposition")] = (
                (name, data) if name else data.decode()
            )
        return fields

    @property
    def model(self):
        if self.protocol == "gemini":
            return unquote(self.path.partition("/models/")[2].rpartition(":")[0])
        return self.body.get("model")

    @cached_property
    def text(self):
        """Every text of the prompt, the system's first."""
        names = ("system", "systemInstruction", "messages", "contents", "prompt")
        names = ("instructions", "input") if self.protocol == "responses" else names
        return "\n".join(_texts([self.body.get(name) for name in names]))


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for one in value:
            yield from _texts(one)
    elif isinstance(value, dict):
        yield from _texts([value.get(name) for name in ("content", "parts", "text")])


def default_script(request):
    return {"reason": "fine", "score": 4} if '"score"' in request.text else request.text


def environment(url):
    """Points every provider, and the app named `mock`, at `url`."""
    compatible = ("OPENAI", "OPENROUTER", "OLLAMA", "VLLM", "LLAMACPP")
    keyed = ("OPENAI", "OPENROUTER", "AZURE_OPENAI", "ANTHROPIC", "GOOGLE")
    return {
        **{f"{name}_BASE_URL": f"{url}/v1" for name in compatible},
        **{f"{name}_API_KEY": KEY for name in keyed},
        "AZURE_OPENAI_ENDPOINT": url,
        "ANTHROPIC_BASE_URL": url,
        "GOOGLE_GEMINI_BASE_URL": url,
        "EVENHAND_APP_MOCK_URL": f"{url}/app",
    }


def _document(request, say):
    text = json.dumps(say.text) if isinstance(say.text, dict) else say.text
    model = say.model or request.model
    finishes = FINISHES.get(request.protocol, {})
    finish = finishes["calls"] if say.calls and say.finish == "stop" else finishes.get(say.finish, say.finish)
    said, thought = [] if text is None else [text], [say.reasoning] if say.reasoning else []
    calls = [(f"call_{request.number}_{at}", name, given) for at, (name, given) in enumerate(say.calls)]

    def usage(tokens_in, tokens_out, **more):
        return {tokens_in: 100, tokens_out: 20, **more} if say.usage is None else say.usage

    if request.protocol == "openai":
        message = {"role": "assistant", "content": text} | (
            {"reasoning_content": say.reasoning} if thought else {}
        )
        if calls:
            message["tool_calls"] = [
                {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
                for id, name, given in calls
            ]
        return {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": model} | {
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": usage("prompt_tokens", "completion_tokens", total_tokens=120),
        }
    if request.protocol == "responses":
        message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
        output = [
            *(
                {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": one}]}
                for one in thought
            ),
            *(
                message | {"content": [{"type": "output_text", "text": one, "annotations": []}]}
                for one in said
            ),
            *(
                {"type": "function_call", "call_id": id, "name": name, "arguments": json.dumps(given)}
                for id, name, given in calls
            ),
        ]
        details = {
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        }
        head = {"id": "resp_1", "object": "response", "created_at": 1, "model": model, "output": output}
        return (
            head
            | {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
            | {
                "status": "incomplete" if finish else "completed",
                "incomplete_details": finish and {"reason": finish},
                "usage": usage("input_tokens", "output_tokens", total_tokens=120, **details),
            }
        )
    if request.protocol == "anthropic":
        content = [
            *({"type": "thinking", "thinking": one, "signature": "c2ln"} for one in thought),
            *({"type": "text", "text": one} for one in said),
            *({"type": "tool_use", "id": id, "name": name, "input": given} for id, name, given in calls),
        ]
        return {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "content": content} | {
            "stop_reason": finish,
            "usage": usage("input_tokens", "output_tokens"),
        }
    if request.protocol == "gemini":
        parts = [
            *({"text": one, "thought": True} for one in thought),
            *({"text": one} for one in said),
            *({"functionCall": {"name": name, "args": given}} for _, name, given in calls),
        ]
        return {
            "modelVersion": model,
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
            "usageMetadata": usage("promptTokenCount", "candidatesTokenCount"),
        }
    return {"text" if request.protocol == "speech" else "output": text, "usage": say.usage}


class MockProvider:
    """`requests` holds every POST and `listings` every GET. `models` is a list of names, or a `Raw`."""

    def __init__(self, script=default_script, *, delay=0, models=None, port=0, record=True):
        self.script, self.delay, self.models, self.port, self.record = script, delay, models, port, record
        self.requests, self.listings, self.faults = [], [], []
        self.calls = self.in_flight = self.peak = 0
        # The loop holds tasks weakly: a stalled call whose client has gone would be collected, still open.
        self._connections = {}

    def stats(self):
        return {"calls": self.calls, "peak": self.peak}

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self.serve(ready.set)), daemon=True)
        self._thread.start()
        assert ready.wait(30), "the mock did not start"
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._done.set)
        self._thread.join(10)
        if self.faults:
            raise self.faults[0]

    async def serve(self, ready):
        self._loop, self._done = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._connection, "127.0.0.1", self.port, backlog=1024)
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        self.env = environment(self.url)
        ready()
        await self._done.wait()
        server.close()
        for writer in self._connections.values():
            writer.transport.abort()

    async def _connection(self, reader, writer):
        self._connections[asyncio.current_task()] = writer
        try:
            with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
                while await self._exchange(reader, writer):
                    pass
        except Exception as fault:
            self.faults.append(fault)
        finally:
            writer.close()

    async def _exchange(self, reader, writer):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        content = await reader.readexactly(int(headers.get("content-length", 0)))
        request = Request(*first.split()[:2], headers, content)
        if request.method == "GET":
            return await _write(writer, self._listing(request))
        request.number = self.calls = self.calls + 1
        if self.record:
            self.requests.append(request)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            answer = await self._answer(request)
        finally:
            self.in_flight -= 1
        return await _write(writer, answer)

    async def _answer(self, request):
        answer = self.script(request)
        if inspect.isawaitable(answer):
            answer = await answer
        if not isinstance(answer, Raw):
            say = answer if isinstance(answer, Say) else Say(answer)
            answer = Raw(200, _document(request, say), delay=say.delay)
        if delay := self.delay if answer.delay is None else answer.delay:
            await asyncio.sleep(request.time + delay - time.monotonic())
        return answer

    def _listing(self, request):
        if request.path == "/stats":
            return Raw(200, self.stats())
        self.listings.append(request)
        if not isinstance(self.models, list):
            return self.models or Raw(404, "no model list")
        if "x-goog-api-key" in request.headers:
            return Raw(200, {"models": [{"name": f"models/{name}"} for name in self.models]})
        return Raw(200, {"data": [{"id": name} for name in self.models]})


async def _write(writer, raw):
    """Whether the connection stays open."""
    body = json.dumps(raw.body) if isinstance(raw.body, dict | list) else raw.body
    body = body.encode() if isinstance(body, str) else body
    if raw.status is None:
        writer.write(body)
        return False
    length = {"Content-Length": len(body)} if raw.chunks is None else {"Connection": "close"}
    headers = {"Content-Type": "application/json", **length, **raw.headers}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    writer.write(f"HTTP/1.1 {raw.status} Mock\r\n{head}\r\n".encode() + body)
    for chunk in raw.chunks or ():
        writer.write(chunk)
        await writer.drain()
        await asyncio.sleep(raw.pause)
    return raw.chunks is None


class Elsewhere:
    def __init__(self, url):
        self.url, self.env = url, environment(url)

    def stats(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{self.url}/stats") as answer:
            return json.load(answer)


@contextmanager
def mock_process(delay=0):
    """The default script in a process of its own, so that it takes no time from the caller's."""
    command = [sys.executable, "-m", "tests.support.mock_provider", "--delay", str(delay)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as child:
        try:
            yield Elsewhere(child.stdout.readline().strip())
        finally:
            child.kill()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve the mock provider and print its address.")
    parser.add_argument("--delay", type=float, default=0)
    parser.add_argument("--port", type=int, default=0)
    mock = MockProvider(**vars(parser.parse_args()), record=False)
    asyncio.run(mock.serve(lambda: print(mock.url, flush=True)))
