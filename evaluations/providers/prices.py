"""List prices: the operator's, else the catalogue's. An unknown price is `None`, never zero."""

import time
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from types import ModuleType

from evaluations.providers.anthropic import DEFAULT_MAX_TOKENS
from evaluations.providers.calls import Call, Estimate, Tokens
from evaluations.providers.operator import Price
from evaluations.providers.protocol import count_at, settings_of, text_at, to_json
from evaluations.providers.servers import provider_name

# A model of the same name on your own machine is not sold at its maker's price.
_CATALOGUED = {
    "openai": "openai",
    "anthropic": "anthropic",
    "gemini": "google",
    "azure": "azure",
    "openrouter": "openrouter",
}
_CHARACTERS_PER_TOKEN = 4
_MEDIA_TOKENS = 1_000
_VERDICT_TOKENS = 150
_OUTPUT_TOKENS = 500
# What a provider may add to a prompt, and to each of its turns.
_FRAMING_TOKENS = 200
_TURN_TOKENS = 10
_TOOLS_FRAMING_TOKENS = 1_000
_MOST_IMAGE_TOKENS = 6_000
# This model counts an image at 33 times what its siblings do.
_MOST_IMAGE_TOKENS_4O_MINI = 50_000
_AUDIO_BYTES_PER_TOKEN = 30
_AUDIO_BYTES_PER_SECOND = 750
_RECORDING_SECONDS = 60
_TIERED = ("openai", "azure")


@cache
def load_catalogue() -> ModuleType:
    import genai_prices.data

    return genai_prices


class Prices:
    def __init__(self, overrides: Mapping[str, Price]) -> None:
        self._overrides = overrides

    def _override(self, provider: str, model: str) -> Price | None:
        model = model.removeprefix("models/")
        return self._overrides.get(f"{provider}:{model}".lower()) or self._overrides.get(model.lower())

    def needs_catalogue(self, provider: str, model: str) -> bool:
        return provider in _CATALOGUED and self._override(provider, model) is None

    def cost(
        self, provider: str, model: str, tokens: Tokens, served: str | None = None, tier: str | None = None
    ) -> float | None:
        """The catalogue is asked about the model that was served first, as aliases move."""
        provider = provider_name(provider)
        if provider == "demo":
            return 0.0
        if tokens.seconds and not tokens.input:
            return (
                _catalogue_cost(provider, model, tokens, None)
                if self.needs_catalogue(provider, model)
                else None
            )
        read, written = tokens.cache_read or 0, tokens.cache_write or 0
        # No prompt is free of tokens: a zero comes from a server that does not count.
        if not tokens.input or tokens.output is None or read + written > tokens.input:
            return None
        if price := self._override(provider, model):
            return (
                (tokens.input - read - written) * price.input
                + read * (price.input if price.cache_read is None else price.cache_read)
                + written * (price.input if price.cache_write is None else price.cache_write)
                + tokens.output * price.output
            ) / 1e6
        if provider not in _CATALOGUED:
            return None
        cost = _catalogue_cost(provider, served, tokens, tier) if served and served != model else None
        return _catalogue_cost(provider, model, tokens, tier) if cost is None else cost

    def knows(self, provider: str, model: str) -> bool:
        ways = (Tokens(input=1000, output=1000), Tokens(seconds=_RECORDING_SECONDS))
        return any(self.cost(provider, model, tokens) is not None for tokens in ways)

    def ceiling(self, call: Call, max_tokens: int | None = None) -> float | None:
        """The most that one attempt can cost: a token to each byte sent, each at its dearest price."""
        sent = _rounded_up(_most_input_tokens(call))
        written = max_tokens or _max_tokens(call) or DEFAULT_MAX_TOKENS
        ways = [Tokens(input=sent, output=written), Tokens(input=sent, output=written, cache_write=sent)]
        if any(part.mime_type.startswith("audio/") for part in call.media):
            ways.append(Tokens(input=sent, output=written, audio=sent))
        if call.transcribe:
            ways.append(
                Tokens(seconds=sum(len(part.data) for part in call.media) // _AUDIO_BYTES_PER_SECOND + 1)
            )
        # A call that names no tier gets its project's, and one that does may be served at the standard one.
        asked = text_at(call.parameters.get("service_tier", "auto"))
        tiers = (
            {None, "priority" if asked == "auto" else asked}
            if provider_name(call.provider) in _TIERED
            else {None}
        )
        costs = [self.cost(call.provider, call.model, tokens, tier=tier) for tokens in ways for tier in tiers]
        return max((cost for cost in costs if cost is not None), default=None)

    def estimate(self, calls: Iterable[Call]) -> Estimate:
        by_model: dict[tuple[str, str, str | None], list[tuple[int, int]]] = {}
        for call in calls:
            tier = text_at(call.parameters.get("service_tier"))
            by_model.setdefault((call.provider, call.model, tier), []).append(_guess_tokens(call))
        estimate = Estimate()
        for (provider, model, tier), guesses in by_model.items():
            tokens_in, tokens_out = map(sum, zip(*guesses, strict=True))
            n = len(guesses)
            estimate.calls += n
            estimate.input_tokens += tokens_in
            estimate.output_tokens += tokens_out
            # Priced as the mean call, since one huge prompt would fall in a dearer tier.
            mean = Tokens(input=round(tokens_in / n), output=round(tokens_out / n))
            cost = self.cost(provider, model, mean, tier=tier)
            if (
                cost is None
                and (cost := self.cost(provider, model, Tokens(seconds=_RECORDING_SECONDS))) is None
            ):
                estimate.unpriced.append(f"{provider}:{model}")
            else:
                estimate.cost_usd = (estimate.cost_usd or 0) + n * cost
        return estimate


def _catalogue_cost(provider: str, model: str, tokens: Tokens, tier: str | None) -> float | None:
    counts = {
        "input_tokens": tokens.input,
        "output_tokens": tokens.output,
        "cache_read_tokens": tokens.cache_read,
        "cache_write_tokens": tokens.cache_write,
        "input_audio_tokens": tokens.audio,
        "audio_seconds": tokens.seconds,
        "input_audio_seconds": tokens.seconds,
    }
    counts = {name: count for name, count in counts.items() if count}
    if tokens.audio and tokens.cache_read:
        counts["cache_audio_read_tokens"] = tokens.cached_audio or 0
    return _looked_up(provider, model, tuple(counts.items()), tier, minute=int(time.time() // 60))


@lru_cache(maxsize=4096)
def _looked_up(
    provider: str, model: str, counts: tuple[tuple[str, int | None], ...], tier: str | None, minute: int
) -> float | None:
    """A cap asks several times for each call. The `minute` counts, as some prices go by the time of day."""
    catalogue = load_catalogue()
    try:
        price = catalogue.calc_price(
            catalogue.Usage(**dict(counts)),
            model.removeprefix("models/"),
            provider_id=_CATALOGUED[provider],
            price_context={"service_tier": tier} if tier else None,
        )
        cost = float(price.total_price)
    except (LookupError, ValueError):
        return None
    # A model that is sold by the minute has no price per token, and the other way round.
    return cost if cost or model.endswith(":free") else None


def _guess_tokens(call: Call) -> tuple[int, int]:
    expected = _VERDICT_TOKENS if call.judge else _OUTPUT_TOKENS
    tokens_in = call.characters // _CHARACTERS_PER_TOKEN + 1 + _MEDIA_TOKENS * len(call.media)
    return tokens_in, min(_max_tokens(call) or expected, expected)


def _most_input_tokens(call: Call) -> int:
    forms = [form for form in (call.reply_schema, call.parameters.get("response_format")) if form]
    image = _MOST_IMAGE_TOKENS_4O_MINI if "4o-mini" in call.model else _MOST_IMAGE_TOKENS
    return (
        _FRAMING_TOKENS
        + _TOOLS_FRAMING_TOKENS * ("tools" in call.parameters)
        + sum(len(text.encode(errors="replace")) + _TURN_TOKENS for text in call.texts)
        + sum(len(to_json(form)) for form in forms)
        + sum(
            image if part.mime_type.startswith("image/") else len(part.data) // _AUDIO_BYTES_PER_TOKEN
            for part in call.media
        )
    )


def _rounded_up(tokens: int) -> int:
    """By a sixteenth at most, so that calls of about one size share a look-up."""
    return tokens + -tokens % (1 << max(tokens.bit_length() - 5, 0))


def _max_tokens(call: Call) -> int | None:
    return count_at(settings_of(call), "max_tokens")
