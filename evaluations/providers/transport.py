"""One HTTP exchange, bounded in size. Heavy to import, so the gateway loads it at the first call."""

# ruff: noqa: E402
import os
import sys
import urllib.request

# httpx imports its own command line, and with it Rich and Pygments, unless that fails.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from core import limits
from evaluations.providers.failures import Failure, too_large
from evaluations.providers.protocol import Answer, Post, Server, to_json
from evaluations.providers.servers import remote_host

_CONNECT = {"timeout": {"connect": 10}}
# Nothing is unpacked, so the limit on a reply's size is a limit on memory.
_HEADERS = {"user-agent": "evenhand", "accept": "application/json", "accept-encoding": "identity"}


def find_proxy(url: httpx.URL) -> tuple[str, str]:
    """The variable that names a proxy for this address, and the proxy's own. Both are empty if none does."""
    proxies = urllib.request.getproxies()
    place = f"{url.host}:{url.port or (443 if url.scheme == 'https' else 80)}"
    spared = [one.strip().removeprefix(f"{url.scheme}://") for one in proxies.get("no", "").split(",")]
    is_spared = urllib.request.proxy_bypass_environment(place, {"no": ",".join(spared)})  # type: ignore[attr-defined]
    for scheme in () if is_spared or "*" in spared else (url.scheme, "all"):
        if address := proxies.get(scheme):
            return f"{scheme.upper()}_PROXY", address if "://" in address else f"http://{address}"
    return "", ""


def _unusable(why: str) -> Failure:
    return Failure("connection", why, fatal=True, unreachable=True)


class Connection:
    """A bare transport: unlike a client it follows no redirect, keeps no cookie and logs no address."""

    def __init__(self, server: Server) -> None:
        self._base = server.url
        self._urls: dict[str, httpx.URL] = {}
        url = httpx.URL(server.url)
        self._place = url.netloc.decode()
        self._proxy_variable, address = find_proxy(url) if remote_host(server) else ("", "")
        try:
            self._proxy = httpx.Proxy(address) if address else None
            if self._proxy and self._proxy.url.scheme not in ("http", "https"):
                raise ValueError
        except (ValueError, httpx.InvalidURL):
            raise _unusable(f"{self._proxy_variable} is not the address of an HTTP proxy.") from None
        try:
            self._transport = AiohttpTransport(
                # Loading certificates takes time, and plain HTTP has no use for them.
                verify=url.scheme == "https" or self._proxy is not None,
                limits=httpx.Limits(max_connections=None),
                proxy=self._proxy,
            )
        except OSError as error:
            raise _unusable(f"The certificates in SSL_CERT_FILE cannot be read: {error.strerror}.") from None

    def _url(self, path: str) -> httpx.URL:
        if path not in self._urls:
            base, mark, query = self._base.partition("?")
            self._urls[path] = httpx.URL(base + path + mark + query)
        return self._urls[path]

    async def get(self, path: str, headers: dict[str, str]) -> Answer:
        return await self._send(httpx.Request("GET", self._url(path), headers=_HEADERS | headers))

    async def post(self, post: Post) -> Answer:
        url, headers = self._url(post.path), _HEADERS | post.headers
        if post.file:
            request = httpx.Request("POST", url, headers=headers, data=post.body, files={"file": post.file})
            request.read()
        else:
            headers["content-type"] = "application/json"
            request = httpx.Request("POST", url, headers=headers, content=to_json(post.body))
        return await self._send(request)

    async def _send(self, request: httpx.Request) -> Answer:
        request.extensions = _CONNECT
        content = bytearray()
        try:
            response = await self._transport.handle_async_request(request)
            try:
                async for chunk in response.aiter_raw():
                    content += chunk
                    if len(content) > limits.REPLY_BYTES:
                        raise too_large()
            finally:
                await response.aclose()
        except (
            httpx.TransportError,
            aiohttp.ClientError,
            aiohttp.http.HttpProcessingError,
            UnicodeError,
        ) as error:
            raise self._failure(error.__cause__ or error) from None
        if response.status_code == 407:
            raise self._proxy_failure("it wants another name and password (HTTP 407)", retry=False)
        return Answer(response.status_code, response.headers, bytes(content))

    def _failure(self, error: BaseException) -> Failure:
        """In our own words, as the library's may quote half of a key."""
        if isinstance(error, aiohttp.ClientHttpProxyError):
            return self._proxy_failure(f"it answered HTTP {error.status}", retry=error.status >= 500)
        if isinstance(error, aiohttp.ClientSSLError):
            why = "TLS failed. Check the address, or name your certificate authority in SSL_CERT_FILE"
        elif isinstance(error, aiohttp.ClientConnectorDNSError):
            why = "its name was not found"
        elif isinstance(error, aiohttp.ClientConnectorError):
            why = os.strerror(error.errno).lower() if error.errno else "no connection could be made"
        elif isinstance(error, aiohttp.ConnectionTimeoutError):
            why = "connecting timed out"
        else:
            return Failure(
                "connection", f"The connection to {self._place} broke before a whole reply came.", retry=True
            )
        if self._proxy and not isinstance(error, aiohttp.ClientSSLError):
            return self._proxy_failure(why, retry=True)
        return Failure(
            "connection",
            f"The server at {self._place} cannot be reached: {why}.",
            retry=True,
            unreachable=True,
        )

    def _proxy_failure(self, why: str, *, retry: bool) -> Failure:
        proxy = "A proxy"
        if self._proxy:
            proxy = f"The proxy at {self._proxy.url.netloc.decode()}, from {self._proxy_variable},"
        message = f"{proxy} did not pass the call to {self._place}: {why}."
        return Failure("connection", message, retry=retry, fatal=not retry, unreachable=True)

    async def close(self) -> None:
        await self._transport.aclose()
