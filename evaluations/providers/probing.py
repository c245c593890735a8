"""Checks a key and its models before a run, by the server's free list of models."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from core.values import list_at
from evaluations.providers.attempt import Channel
from evaluations.providers.calls import Call
from evaluations.providers.failures import Failure
from evaluations.providers.protocol import text_at

_LISTING_SECONDS = 15
# Azure lists models and is asked for deployments. llama.cpp answers to any name.
_LISTS_OTHER_NAMES = ("azure", "llamacpp")
_NO_SUCH_MODEL = re.compile(
    r"model.{0,200}(not found|not exist)|(invalid|unknown|not a valid|no such) model", re.IGNORECASE
)
_SAMPLING = ("temperature", "top_p", "top_k")
_MAY_REFUSE_SAMPLING = re.compile(r"claude|(^|/)o\d|gpt-[5-9]", re.IGNORECASE)
_SHOWN = 8


async def probe(channel: Channel, calls: Sequence[Call], must_answer: bool = False) -> list[str]:
    """One listing, and one tiny call for each model that it leaves in doubt. A server with no list passes.

    With `must_answer`, a model must be in the list or answer the call.
    """
    try:
        listed = await _list_models(channel)
    except Failure as failure:
        return [f"{channel.server.provider}: {failure.message}"]
    known = {*listed, *(re.sub(r"(:latest|-\d{8})$", "", name) for name in listed)}
    in_doubt = {
        call.model: call for call in calls if listed and call.model.removeprefix("models/") not in known
    }
    in_doubt |= {
        call.model: call for call in calls if _sampling(call) and _MAY_REFUSE_SAMPLING.search(call.model)
    }
    if must_answer and not listed:
        in_doubt = {call.model: call for call in calls}
    asked = [call for call in in_doubt.values() if not (call.transcribe or channel.app)]
    return [problem for call in asked if (problem := await _try_out(channel, call, listed, must_answer))]


def _sampling(call: Call) -> list[str]:
    return [name for name in _SAMPLING if name in call.parameters]


async def _list_models(channel: Channel) -> list[str]:
    """Raises `Failure` only for what would stop the calls as well."""
    server = channel.server
    if not (listing := server.protocol.listing(server)):
        return []
    try:
        document = await channel.get(*listing, _LISTING_SECONDS)
    except Failure as failure:
        # A key may be allowed to call models and not to list them.
        may_not_list = failure.status == 403 or "scope" in failure.message.lower()
        if failure.unreachable or (failure.fatal and not may_not_list):
            raise
        return []
    if server.provider in _LISTS_OTHER_NAMES:
        return []
    entries = list_at(document, "data") or list_at(document, "models")
    return [(text_at(one, "id") or text_at(one, "name") or "").removeprefix("models/") for one in entries]


async def _try_out(channel: Channel, call: Call, listed: list[str], must_answer: bool) -> str | None:
    """Lists leave out aliases, so only the server's own refusal counts. No case's text is sent."""
    kept = {
        name: call.parameters[name]
        for name in (*_SAMPLING, "effort", "reasoning_effort")
        if name in call.parameters
    }
    hello = Call(
        provider=call.provider, model=call.model, text="Say OK.", parameters=kept | {"max_tokens": 16}
    )
    try:
        await channel.ask(hello, channel.server.protocol.write(channel.server, hello, set()))
    except Failure as failure:
        if failure.fatal:
            return f"{call.label}: {failure.message}"
        if refused := [
            name for name in _sampling(call) if failure.cause == "rejected" and name in failure.message
        ]:
            return f"{call.label}: the model refuses the parameter {refused[0]!r}. {failure.message}"
        if failure.status == 404 or _NO_SUCH_MODEL.search(failure.message):
            nearest = ", ".join(get_close_matches(call.model, listed, n=_SHOWN, cutoff=0))
            return f"{call.label}: the server has no such model." + (nearest and f" It lists {nearest}.")
        if must_answer and (failure.retry or failure.is_lost or failure.unreachable):
            return f"{call.label}: the model did not answer. {failure.message}"
    return None
