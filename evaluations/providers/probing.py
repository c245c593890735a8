"""Checks a key and its models before a run, by the server's free list of models."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from core.values import Value, list_at
from evaluations.providers.attempt import Channel
from evaluations.providers.calls import Call, Unfit
from evaluations.providers.failures import NO_HOST_TAKES, Failure, refused_setting
from evaluations.providers.protocol import count_at, settings_of, text_at, to_json

_LISTING_SECONDS = 15
# Azure lists models and is asked for deployments. llama.cpp answers to any name.
_LISTS_OTHER_NAMES = ("azure", "llamacpp")
_NO_SUCH_MODEL = re.compile(
    r"model.{0,200}(not found|not exist)|(invalid|unknown|not a valid|no such) model", re.IGNORECASE
)
_RAN_OUT = re.compile("output limit was reached", re.IGNORECASE)
_PROBE_TOKENS = 16
_SHOWN = 8


async def probe(channel: Channel, calls: Sequence[Call], must_answer: bool = False) -> list[str]:
    """One listing, and one tiny call for each model and parameters that it leaves in doubt.

    With `must_answer`, a model must be in the list or answer the call.
    """
    try:
        listed = await _list_models(channel)
    except Failure as failure:
        return [f"{channel.server.provider}: {failure.message}"]
    known = {*listed, *(re.sub(r"(:latest|-\d{8})$", "", name) for name in listed)}
    doubts_all = channel.server.provider == "azure" or (must_answer and not listed)
    in_doubt = {
        (call.model, to_json(sorted(_risky(call).items()))): call
        for call in calls
        if doubts_all or _risky(call) or (listed and call.model.removeprefix("models/") not in known)
    }
    asked = [call for call in in_doubt.values() if not (call.transcribe or channel.app)]
    problems = [await _try_out(channel, call, listed, must_answer) for call in asked]
    return list(dict.fromkeys(filter(None, problems)))


def _risky(call: Call) -> dict[str, Value]:
    """The parameters that a model may refuse. The test call has a token limit of its own."""
    return {name: value for name, value in settings_of(call).items() if name != "max_tokens"}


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
    settings = _risky(call)
    limit = (count_at(settings, "thinking", "budget_tokens") or 0) + _PROBE_TOKENS
    # OpenAI's JSON mode refuses a prompt without that word.
    text = "Say OK in JSON." if "response_format" in settings else "Say OK."
    hello = Call(
        provider=call.provider, model=call.model, text=text, parameters=settings | {"max_tokens": limit}
    )
    without: set[str] = set()
    while True:
        try:
            post = channel.server.protocol.write(channel.server, hello, without)
            await channel.ask(hello, post)
        except Unfit as unfit:
            return f"{call.label}: {unfit}."
        except Failure as failure:
            if setting := refused_setting(failure, post):
                without.add(setting)
                continue
            problem = _problem(failure, call, listed)
            if not problem and must_answer and (failure.retry or failure.is_lost or failure.unreachable):
                problem = f"the model did not answer. {failure.message}"
            return problem and f"{call.label}: {problem}"
        return None


def _problem(failure: Failure, call: Call, listed: list[str]) -> str | None:
    """What would fail every call like this one. A busy server is no problem."""
    if failure.fatal:
        return failure.message
    sent = list(_risky(call)) if failure.cause == "rejected" and not _RAN_OUT.search(failure.message) else []
    named = [name for name in sent if re.search(name.replace("_", ".?"), failure.message, re.I)]
    if named or (sent and NO_HOST_TAKES.search(failure.message)):
        return (
            f"the model refuses the parameter {' or '.join(map(repr, named[:1] or sent))}. {failure.message}"
        )
    if failure.status == 404 or _NO_SUCH_MODEL.search(failure.message):
        nearest = ", ".join(get_close_matches(call.model, listed, n=_SHOWN, cutoff=0))
        kind = "deployment" if call.provider.startswith("azure") else "model"
        return f"the server has no such {kind}." + (nearest and f" It lists {nearest}.")
    return f"a test call with {', '.join(sent)} was refused. {failure.message}" if sent else None
