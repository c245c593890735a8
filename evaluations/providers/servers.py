"""Turns a provider's name into an address and a key, from what the operator has set."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from core.loopback import is_loopback
from evaluations.providers import anthropic, apps, gemini, openai
from evaluations.providers.calls import Unfit
from evaluations.providers.operator import Operator, check_url, plain_name
from evaluations.providers.protocol import Server, Speaker


class Provider(NamedTuple):
    protocol: Speaker
    url_variable: str
    url: str | None
    key_variables: tuple[str, ...]
    needs_key: bool = True
    suffix: str = ""


def _local(name: str, port: int) -> Provider:
    return Provider(openai, f"{name}_BASE_URL", f"http://localhost:{port}/v1", (f"{name}_API_KEY",), False)


PROVIDERS = {
    "openai": Provider(openai, "OPENAI_BASE_URL", "https://api.openai.com/v1", ("OPENAI_API_KEY",)),
    "anthropic": Provider(
        anthropic, "ANTHROPIC_BASE_URL", "https://api.anthropic.com", ("ANTHROPIC_API_KEY",)
    ),
    "gemini": Provider(
        gemini,
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    ),
    "openrouter": Provider(
        openai, "OPENROUTER_BASE_URL", "https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",)
    ),
    "azure": Provider(openai, "AZURE_OPENAI_ENDPOINT", None, ("AZURE_OPENAI_API_KEY",), suffix="/openai/v1"),
    "ollama": _local("OLLAMA", 11434),
    "vllm": _local("VLLM", 8000),
    "llamacpp": _local("LLAMACPP", 8080),
}
_ALIASES = {"google": "gemini", "llama-cpp": "llamacpp", "azure-openai": "azure"}


def provider_name(name: str) -> str:
    name = plain_name(name)
    return _ALIASES.get(name, name)


def find_server(provider: str, model: str, operator: Operator, environ: Mapping[str, str]) -> Server:
    """`provider` is a `provider_name`. A command's server has no address."""
    if provider == "app":
        if not (app := operator.apps.get(plain_name(model))):
            known = f"The apps are {', '.join(operator.apps)}" if operator.apps else "There are none yet"
            raise Unfit(
                f"the operator has named no such app. {known}: "
                "set EVENHAND_APP_<NAME>_URL or EVENHAND_APP_<NAME>_COMMAND to add one"
            )
        return _keyed("app", apps, app.url or "", app.key_variable, environ)
    if provider in PROVIDERS:
        return _built_in(provider, environ)
    if host := operator.hosts.get(provider):
        return _keyed(provider, openai, host.url.rstrip("/"), host.key_variable, environ)
    names = ", ".join([*PROVIDERS, "demo", "app", *operator.hosts])
    raise Unfit(f"there is no such provider. The providers are {names}")


def _built_in(name: str, environ: Mapping[str, str]) -> Server:
    provider = PROVIDERS[name]
    if not (url := environ.get(provider.url_variable, "").strip() or provider.url):
        raise Unfit(f"set {provider.url_variable} to its address")
    try:
        url = check_url(url).rstrip("/").removesuffix(provider.suffix) + provider.suffix
    except ValueError as error:
        raise Unfit(f"{provider.url_variable} {error}") from None
    if provider.protocol is not openai:
        url = url.removesuffix("/v1").removesuffix("/v1beta")
    elif not urlsplit(url).path and not provider.needs_key:
        url += "/v1"
    given = [variable for variable in provider.key_variables if environ.get(variable, "").strip()]
    if provider.needs_key and not given:
        hint = "" if url == provider.url else " (to any word, if your server takes no key)"
        raise Unfit(f"it has no API key. Set {' or '.join(provider.key_variables)}{hint}")
    return _keyed(name, provider.protocol, url, given[0] if given else None, environ)


def _keyed(
    name: str, protocol: Speaker, url: str, variable: str | None, environ: Mapping[str, str]
) -> Server:
    key = environ.get(variable, "").strip() if variable else None
    if key == "":
        raise Unfit(f"it has no key. Set {variable}")
    if key and not (key.isascii() and key.isprintable()):
        raise Unfit(f"{variable} holds a line break or another character that no key has")
    relocated = name not in PROVIDERS or url != PROVIDERS[name].url
    return Server(name, protocol, url, key, variable, relocated)


def remote_host(server: Server) -> str | None:
    """`None` when what is sent stays on this machine."""
    host = urlsplit(server.url).hostname or "localhost"
    return None if is_loopback(host) else host
