import asyncio

from evaluations.providers.calls import Call
from evaluations.providers.gateway import Gateway
from evaluations.providers.pacing import Patience
from tests.support.mock_provider import MockProvider, default_script

QUICK = Patience(first_wait_seconds=0.002, longest_wait_seconds=0.01)
PROTOCOLS = ["openai", "anthropic", "gemini"]
SCHEMA = {
    "type": "object",
    "properties": {"reason": {"type": "string"}, "score": {"type": "integer", "enum": [1, 2, 3, 4, 5]}},
    "required": ["reason", "score"],
    "additionalProperties": False,
}


def call(provider="openai", model="m", text="hello", **fields):
    return Call(provider=provider, model=model, text=text, **fields)


def run(environ, work, **options):
    async def main():
        async with Gateway(environ=environ, **{"patience": QUICK, **options}) as gateway:
            return await work(gateway)

    return asyncio.run(main())


def ask_all(environ, calls, **options):
    """A reply, or the exception raised, for each call."""
    return run(environ, lambda g: asyncio.gather(*map(g.call, calls), return_exceptions=True), **options)


def ask(one, script=default_script, **options):
    """The reply to one call, and the requests that it took."""
    with MockProvider(script if callable(script) else lambda _: script) as mock:
        return run(mock.env, lambda gateway: gateway.call(one), **options), mock.requests


def in_turn(*answers):
    return lambda request: answers[min(request.number, len(answers)) - 1]
