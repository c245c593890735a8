"""The spend cap: whether one more call may start, and how long its reply may be.

Each attempt carries a token limit, and starts only once its worst case is set aside. A reply that this
limit cuts off is no result: it is asked for again with more room, if the cap has any.
"""

import asyncio
import re
import threading
from collections import defaultdict
from dataclasses import dataclass, replace

from evaluations.providers import anthropic
from evaluations.providers.calls import TURNED_AWAY, Call, Reply
from evaluations.providers.prices import Prices
from evaluations.providers.protocol import count_at, settings_of
from evaluations.providers.servers import provider_name

FIRST_LIMIT = 8_192
LAST_LIMIT = 131_072
# No limit is lowered to less than this for a model that refuses a high one.
LEAST_LIMIT = 1_024
# How many of a model's calls go alone, while none has shown what it costs.
LONE_CALLS = 3
# A crash counts the calls in flight at their worst, and must leave enough to carry on with.
SHARE_SIDE_BY_SIDE = 0.5
SHARE_ALONE = 0.95
# A limit of so many times the usual reply will seldom cut one off.
AMPLE = 16
_WAIT_SECONDS = 0.05
_LIMIT_TOO_HIGH = re.compile(r"max_?(completion|output|new)?_?tokens|context (length|window)", re.IGNORECASE)


@dataclass
class _Model:
    limit: int = FIRST_LIMIT
    n_ended: int = 0
    is_priced: bool = False
    n_whole: int = 0
    whole_tokens: int = 0
    excess_usd: float = 0
    """The most by which a bill passed its worst case, as an app's does: no limit binds an app."""

    @property
    def goes_alone(self) -> bool:
        return self.excess_usd > 0 or not (self.is_priced or self.n_ended >= LONE_CALLS)


@dataclass
class _Room:
    """The token limits that are worth trying for one question."""

    least: int
    most: int
    is_open: bool
    """Whether the call would have no limit, but for the cap."""


@dataclass
class _Hold:
    model: _Model
    usd: float
    room: _Room | None = None
    limit: int = 0


class Budget:
    def __init__(
        self, cap_usd: float, prices: Prices, *, slots: int, spent_usd: float, unreported_usd: float
    ) -> None:
        """`unreported_usd` is for calls that may have been billed and gave no cost, as at a crash."""
        self._cap_usd, self._prices, self._slots = cap_usd, prices, slots
        self._spent_usd, self._unreported_usd = spent_usd, unreported_usd
        self._models: defaultdict[str, _Model] = defaultdict(_Model)
        self._rooms: dict[str, _Room] = {}
        self._holds: dict[str, _Hold] = {}
        self._waiting: dict[str, _Hold] = {}
        self._lock = threading.Lock()

    @property
    def unsettled_usd(self) -> float:
        """The most that can have been spent beyond the costs that replies have reported."""
        with self._lock:
            return self._unreported_usd + self._held_usd

    @property
    def _held_usd(self) -> float:
        return sum(hold.usd for hold in self._holds.values())

    @property
    def _left_usd(self) -> float:
        return self._cap_usd - self._spent_usd - self._unreported_usd

    def admit(self, key: str, call: Call, *, ahead: bool = False) -> Call | None:
        """The call as it may be sent. A refusal is final only when no call is in flight.

        With `ahead`, it would wait for a slot. Only one whose token limit bounds its cost may do that.
        """
        with self._lock:
            model = self._models[call.label]
            if self._waiting or (model.goes_alone and any(h.model is model for h in self._holds.values())):
                return None
            hold = self._hold(key, call, model)
            held_usd = self._held_usd
            if ahead and not hold.room:
                return None
            room_usd = max(self._left_usd * SHARE_SIDE_BY_SIDE - held_usd, 0)
            if hold.usd > room_usd and (held_usd or not self._fit_alone(call, hold)):
                return None
            self._holds[key] = hold
        return replace(call, parameters=settings_of(call) | {"max_tokens": hold.limit}) if hold.room else call

    async def may_pay_again(self, key: str) -> bool:
        """Counts the attempt that failed at its worst, and waits for room for another."""
        with self._lock:
            hold = self._waiting[key] = self._holds.pop(key)
            self._unreported_usd += hold.usd
        while True:
            with self._lock:
                fits = not hold.usd or hold.usd <= self._left_usd - self._held_usd
                # With every slot waiting here, the calls behind them can never give their money back.
                if fits or not self._held_usd or len(self._waiting) >= self._slots:
                    self._holds[key] = hold if fits else _Hold(hold.model, 0)
                    del self._waiting[key]
                    return fits
            await asyncio.sleep(_WAIT_SECONDS)

    def settle(self, key: str, reply: Reply | None) -> bool:
        """Whether to ask again, as the cap's own limit spoilt the reply. `None` is a call never made."""
        with self._lock:
            hold = self._holds.pop(key)
            model = hold.model
            model.n_ended += 1
            if reply is None:
                return False
            self._spent_usd += reply.cost_usd or 0
            is_lost = reply.cause in ("timeout", "connection")
            if is_lost or (reply.cost_usd is None and reply.cause not in TURNED_AWAY):
                self._unreported_usd += hold.usd
            if reply.cost_usd is not None:
                model.is_priced = True
                if not hold.room:
                    model.excess_usd = max(model.excess_usd, reply.cost_usd)
                elif not reply.retries:
                    model.excess_usd += max(round(reply.cost_usd - hold.usd, 12), 0)
            if reply.error is None and reply.tokens.output:
                model.n_whole += 1
                model.whole_tokens += reply.tokens.output
            if hold.room and _needs_another_limit(hold.room, hold, reply):
                self._rooms[key] = hold.room
                return True
            self._rooms.pop(key, None)
            return False

    def _hold(self, key: str, call: Call, model: _Model) -> _Hold:
        provider = provider_name(call.provider)
        if call.transcribe:
            return _Hold(model, max(model.excess_usd, self._prices.ceiling(call) or 0))
        if provider == "app":
            return _Hold(model, model.excess_usd if model.is_priced else self._prices.ceiling(call) or 0)
        own = count_at(settings_of(call), "max_tokens")
        own = own or (anthropic.DEFAULT_MAX_TOKENS if provider == "anthropic" else None)
        room = self._rooms.get(key) or _Room(0, own or LAST_LIMIT, is_open=not own)
        limit = own or min(max(model.limit, room.least), room.most)
        if ceiling := self._prices.ceiling(call, limit):
            return _Hold(model, ceiling + model.excess_usd, room, limit)
        return _Hold(model, model.excess_usd if model.is_priced else 0)

    def _worst_usd(self, call: Call, model: _Model, limit: int) -> float:
        return (self._prices.ceiling(call, limit) or 0) + model.excess_usd

    def _fit_alone(self, call: Call, hold: _Hold) -> bool:
        """Lowers the limit to suit what the cap has left, so long as a usual reply would still fit."""
        model, left_usd = hold.model, self._left_usd
        if hold.room:
            usual = model.whole_tokens / model.n_whole if model.n_whole else 0
            usual = usual or self._prices.estimate([call]).output_tokens
            least = max(hold.room.least, (count_at(call.parameters, "thinking", "budget_tokens") or 0) + 1)
            base_usd = self._worst_usd(call, model, 1)
            for share, times_usual in ((SHARE_SIDE_BY_SIDE, AMPLE), (SHARE_ALONE, 1)):
                limit = int(hold.limit * (left_usd * share - base_usd) / (hold.usd - base_usd or 1))
                if max(usual * times_usual, least) <= limit < hold.limit:
                    hold.limit, hold.usd = limit, self._worst_usd(call, model, limit)
                    break
        return hold.usd <= left_usd


def _needs_another_limit(room: _Room, hold: _Hold, reply: Reply) -> bool:
    filled = reply.tokens.output is None or reply.tokens.output >= hold.limit
    if reply.truncated and filled and hold.limit < room.most:
        room.least = min(2 * hold.limit, room.most)
        if hold.limit >= hold.model.limit:
            hold.model.limit = min(4 * hold.limit, LAST_LIMIT)
        return True
    is_too_high = reply.cause == "rejected" and _LIMIT_TOO_HIGH.search(reply.error or "")
    if is_too_high and room.is_open and hold.limit > LEAST_LIMIT:
        room.most = hold.limit // 2
        room.least = min(room.least, room.most)
        return True
    return False
