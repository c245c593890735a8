"""The one way to a model or an app: paces calls, tries them again, prices them, and knows when to stop."""

import asyncio
import math
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import nullcontext, suppress
from typing import Self

from core import limits
from core.errors import BadInput
from evaluations.providers import command, demo, probing
from evaluations.providers.attempt import Channel
from evaluations.providers.calls import DEFAULT_CONCURRENCY, Call, Reply, StopRun, Tokens, Unfit
from evaluations.providers.failures import Failure, refused_setting
from evaluations.providers.operator import Operator, plain_name, read_operator
from evaluations.providers.pacing import Lane, Patience, SharedSlot
from evaluations.providers.prices import Prices, load_catalogue
from evaluations.providers.protocol import Post, total
from evaluations.providers.scrubbing import Secrets
from evaluations.providers.servers import find_server, provider_name, remote_host

# Long enough for the first calls to be on their way, so that the catalogue loads while they wait.
_CATALOGUE_DELAY_SECONDS = 0.05

MayPayAgain = Callable[[], Awaitable[bool]]
"""Asked before an attempt that may have been billed is followed by another."""


class Gateway:
    """Serves one run, on one event loop. `concurrency` bounds the requests in flight, to all providers."""

    def __init__(
        self,
        operator: Operator | None = None,
        *,
        concurrency: int = DEFAULT_CONCURRENCY,
        timeout_seconds: float | None = None,
        environ: Mapping[str, str] = os.environ,
        patience: Patience | None = None,
        shared_slot: SharedSlot = nullcontext,
    ) -> None:
        self.operator = read_operator(operator, environ)
        self.concurrency = concurrency
        self._seconds = timeout_seconds or _timeout_seconds(environ)
        self._environ, self._patience, self._shared_slot = environ, patience or Patience(), shared_slot
        self._secrets = Secrets(self.operator, environ)
        self.prices = Prices(self.operator.prices)
        self._channels: dict[tuple[str, str], Channel] = {}
        self._lanes: dict[tuple[Channel, str], Lane] = {}
        self._slots, self._stopped = asyncio.Semaphore(concurrency), asyncio.Event()
        self._why_stopped: str | None = None
        self._catalogue: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._catalogue:
            self._catalogue.cancel()
            self._catalogue = None
        for channel in self._channels.values():
            await channel.close()

    def problems(self, call: Call) -> list[str]:
        """Why `call` could not be made as it is written. Nothing is sent."""
        if provider_name(call.provider) == "demo":
            return []
        try:
            channel = self._channel(call.provider, call.model)
            channel.server.protocol.write(channel.server, call, set())
            if channel.app and channel.app.command and not command.is_runnable(channel.app, self._environ):
                raise Unfit("its command or folder was not found, or may not be run")
        except Unfit as unfit:
            return [f"{call.label}: {unfit}."]
        return []

    async def probe(self, calls: Iterable[Call], *, must_answer: bool = False) -> list[str]:
        """What the servers say is wrong with the keys and models of calls that have no `problems`."""
        by_channel: dict[Channel, list[Call]] = {}
        for call in calls:
            with suppress(Unfit):
                by_channel.setdefault(self._channel(call.provider, call.model), []).append(call)
        found = await asyncio.gather(
            *(probing.probe(one, asked, must_answer) for one, asked in by_channel.items())
        )
        return [self._secrets.one_line(problem) for problems in found for problem in problems]

    def third_party(self, provider: str, model: str) -> str | None:
        """The host that would see the data, or `None` if it would stay on this machine."""
        try:
            return remote_host(self._channel(provider, model).server)
        except Unfit:
            return None

    def stop(self, why: str) -> None:
        """From now on no request is sent, and calls that need one raise `StopRun`."""
        self._why_stopped = self._why_stopped or self._secrets.one_line(why)
        self._stopped.set()

    async def call(self, call: Call, may_pay_again: MayPayAgain | None = None) -> Reply:
        self._go_on()
        if provider_name(call.provider) == "demo":
            await asyncio.sleep(0)
            return demo.answer(call)
        try:
            channel = self._channel(call.provider, call.model)
            if not (lane := self._lanes.get((channel, call.model))):
                lane = self._lanes[channel, call.model] = Lane(self.concurrency)
            async with lane.unfinished:
                reply = await self._persist(channel, lane, call, may_pay_again)
        except Unfit as unfit:
            return Reply(error=f"{call.label}: {unfit}.", cause="rejected")
        if self._catalogue and not self._catalogue.done():
            await asyncio.shield(self._catalogue)
        reply.list_cost_usd = self.prices.cost(
            call.provider, call.model, reply.tokens, reply.served_model, reply.service_tier
        )
        if reply.cost_usd is None:
            reply.cost_usd = reply.list_cost_usd
        return self._secrets.clean_reply(reply)

    def _channel(self, provider: str, model: str) -> Channel:
        provider = provider_name(provider)
        key = (provider, plain_name(model) if provider == "app" else "")
        if key not in self._channels:
            server = find_server(provider, model, self.operator, self._environ)
            app = self.operator.apps[key[1]] if provider == "app" else None
            self._channels[key] = Channel(server, app, self._seconds, self._secrets, self._environ)
        return self._channels[key]

    def _go_on(self) -> None:
        if self._why_stopped:
            raise StopRun(self._why_stopped)

    def _halt(self, call: Call, why: str) -> None:
        self.stop(f"{call.label}: {why}")
        self._go_on()

    def _load_prices_meanwhile(self, channel: Channel, call: Call) -> None:
        async def load() -> None:
            await asyncio.sleep(_CATALOGUE_DELAY_SECONDS)
            await asyncio.to_thread(load_catalogue)

        if not self._catalogue and self.prices.needs_catalogue(channel.server.provider, call.model):
            self._catalogue = asyncio.create_task(load())

    async def _persist(
        self, channel: Channel, lane: Lane, call: Call, may_pay_again: MayPayAgain | None
    ) -> Reply:
        """Try until there is a reply, or no reason to hope for one."""
        retries = in_a_row = lost = 0
        billed: list[Tokens] = []
        answers, successes = channel.answers, lane.successes
        while True:
            async with lane, self._slots, self._shared_slot(channel.server.provider):
                if channel.silent_calls >= self._patience.failed_calls and not retries:
                    self._halt(
                        call, f"The last {channel.silent_calls} calls got no reply. It seems to be down."
                    )
                self._go_on()
                post = channel.server.protocol.write(channel.server, call, lane.refused_settings)
                self._load_prices_meanwhile(channel, call)
                reply, failure = await _attempt(channel, lane, call, post)
                if failure and failure.fatal:
                    self._halt(call, failure.message)
            billed.append(reply.tokens)
            if not failure:
                break
            lost += failure.is_lost
            if setting := refused_setting(failure, post):
                lane.refused_settings.add(setting)
                continue
            if failure.cause == "rate_limit" and lane.successes > successes:
                in_a_row, successes = 0, lane.successes
            wait = self._patience.wait_seconds(failure, in_a_row)
            hopeless = lane.failed_in_a_row >= self._patience.failed_calls and not failure.unreachable
            if wait is None or hopeless or retries >= self._patience.most_retries:
                self._give_up(channel, lane, call, failure, heard=channel.answers > answers)
                break
            if may_pay_again and (failure.is_lost or reply.tokens.input) and not await may_pay_again():
                break
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopped.wait(), wait)
            retries, in_a_row = retries + 1, in_a_row + 1
        reply.retries, reply.lost_attempts, reply.settings = retries, lost, post.settings
        if retries:
            reply.tokens = Tokens(
                **{name: total(*(getattr(one, name) for one in billed)) for name in Tokens.model_fields}
            )
        return reply

    def _give_up(self, channel: Channel, lane: Lane, call: Call, failure: Failure, *, heard: bool) -> None:
        if failure.unreachable:
            # Nothing was asked, so there is no result to keep: the run can resume from here.
            self._halt(call, failure.message)
        lane.failed_in_a_row += failure.retry
        channel.silent_calls += failure.is_lost and not heard


async def _attempt(channel: Channel, lane: Lane, call: Call, post: Post) -> tuple[Reply, Failure | None]:
    loop = asyncio.get_running_loop()
    started = loop.time()
    try:
        reply = await channel.ask(call, post)
    except Failure as failure:
        lane.failed(failure)
        waited_ms = (loop.time() - started) * 1000
        return Reply(error=failure.message, cause=failure.cause, latency_ms=waited_ms), failure
    if reply.cause == "server_error":
        return reply, Failure("server_error", reply.error or "", retry=True)
    lane.succeeded()
    return reply, None


def _timeout_seconds(environ: Mapping[str, str]) -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(environ.get("EVENHAND_TIMEOUT_SECONDS") or limits.CALL_SECONDS)) < math.inf:
            return seconds
    raise BadInput("is not a number of seconds above 0", field="EVENHAND_TIMEOUT_SECONDS")
