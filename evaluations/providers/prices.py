"""List prices: the operator's, else the catalogue's. An unknown price is `None`, never zero."""

from collections.abc import Iterable, Mapping
from functools import cache
from types import ModuleType

from evaluations.providers.anthropic import DEFAULT_MAX_TOKENS
from evaluations.providers.calls import Call, Estimate, Tokens
from evaluations.providers.operator import Price
from evaluations.providers.protocol import count_at, settings_of, to_json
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
_MOST_IMAGE_TOKENS = 6_000
# This model counts an image at 33 times what its siblings do.
_MOST_IMAGE_TOKENS_4O_MINI = 50_000
_AUDIO_BYTES_PER_TOKEN = 30


@cache
def load_catalogue() -> ModuleType:
    import genai_prices.data

    return genai_prices


class Prices:
    def __init__(self, overrides: Mapping[str, Price]) -> None:
        self._overrides = overrides

    def _override(self, provider: str, model: str) -> Price | None:
        return self._overrides.get(f"{provider}:{model}".lower()) or self._overrides.get(model.lower())

    def needs_catalogue(self, provider: str, model: str) -> bool:
        return provider in _CATALOGUED and self._override(provider, model) is None

    def cost(self, provider: str, model: str, tokens: Tokens, served: str | None = None) -> float | None:
        """The catalogue is asked about the model that was served first, as aliases move."""
        provider = provider_name(provider)
        if provider == "demo":
            return 0.0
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
        cost = _catalogue_cost(provider, served, tokens) if served and served != model else None
        return _catalogue_cost(provider, model, tokens) if cost is None else cost

    def knows(self, provider: str, model: str) -> bool:
        return self.cost(provider, model, Tokens(input=1000, output=1000)) is not None

    def ceiling(self, call: Call, max_tokens: int | None = None) -> float | None:
        """The most that one attempt can cost: a token to each byte sent, each at its dearest price."""
        sent = _most_input_tokens(call)
        written = max_tokens or _max_tokens(call) or DEFAULT_MAX_TOKENS
        ways = [Tokens(input=sent, output=written), Tokens(input=sent, output=written, cache_write=sent)]
        if any(part.mime_type.startswith("audio/") for part in call.media):
            ways.append(Tokens(input=sent, output=written, audio=sent))
        costs = [self.cost(call.provider, call.model, tokens) for tokens in ways]
        return max((cost for cost in costs if cost is not None), default=None)

    def estimate(self, calls: Iterable[Call]) -> Estimate:
        by_model: dict[tuple[str, str], list[tuple[int, int]]] = {}
        for call in calls:
            by_model.setdefault((call.provider, call.model), []).append(_guess_tokens(call))
        estimate = Estimate()
        for (provider, model), guesses in by_model.items():
            tokens_in, tokens_out = map(sum, zip(*guesses, strict=True))
            n = len(guesses)
            estimate.calls += n
            estimate.input_tokens += tokens_in
            estimate.output_tokens += tokens_out
            # Priced as the mean call, since one huge prompt would fall in a dearer tier.
            mean = Tokens(input=round(tokens_in / n), output=round(tokens_out / n))
            if (cost := self.cost(provider, model, mean)) is None:
                estimate.unpriced.append(f"{provider}:{model}")
            else:
                estimate.cost_usd = (estimate.cost_usd or 0) + n * cost
        return estimate


def _catalogue_cost(provider: str, model: str, tokens: Tokens) -> float | None:
    catalogue = load_catalogue()
    counts = {
        "input_tokens": tokens.input,
        "output_tokens": tokens.output,
        "cache_read_tokens": tokens.cache_read,
        "cache_write_tokens": tokens.cache_write,
        "input_audio_tokens": tokens.audio,
    }
    try:
        usage = catalogue.Usage(**{name: count for name, count in counts.items() if count})
        cost = float(catalogue.calc_price(usage, model, provider_id=_CATALOGUED[provider]).total_price)
    except (LookupError, ValueError):
        return None
    # A model that is sold by the minute or the image has no price per token.
    return cost if cost or model.endswith(":free") else None


def _guess_tokens(call: Call) -> tuple[int, int]:
    expected = _VERDICT_TOKENS if call.judge else _OUTPUT_TOKENS
    tokens_in = call.characters // _CHARACTERS_PER_TOKEN + 1 + _MEDIA_TOKENS * len(call.media)
    return tokens_in, min(_max_tokens(call) or expected, expected)


def _most_input_tokens(call: Call) -> int:
    texts = [call.text, call.system or "", *(turn.text for turn in call.messages)]
    forms = [form for form in (call.reply_schema, call.parameters.get("response_format")) if form]
    image = _MOST_IMAGE_TOKENS_4O_MINI if "4o-mini" in call.model else _MOST_IMAGE_TOKENS
    return (
        _FRAMING_TOKENS
        + sum(len(text.encode(errors="replace")) + _TURN_TOKENS for text in texts)
        + sum(len(to_json(form)) for form in forms)
        + sum(
            image if part.mime_type.startswith("image/") else len(part.data) // _AUDIO_BYTES_PER_TOKEN
            for part in call.media
        )
    )


def _max_tokens(call: Call) -> int | None:
    return count_at(settings_of(call), "max_tokens")
