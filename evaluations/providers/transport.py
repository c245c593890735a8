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


class Connection:
    """A bare transport: unlike a client it follows no redirect, keeps no cookie and logs no address."""

    def __init__(self, server: Server) -> None:
        self._base = server.url
        self._urls: dict[str, httpx.URL] = {}
        url, host = httpx.URL(server.url), remote_host(server)
        self._place = url.netloc.decode()
        proxy = None
        if host and not urllib.request.proxy_bypass(host):
            proxy = urllib.request.getproxies().get(url.scheme)
        self._transport = AiohttpTransport(
            # Loading certificates takes time, and plain HTTP has no use for them.
            verify=url.scheme == "https" or proxy is not None,
            limits=httpx.Limits(max_connections=None),
            proxy=httpx.Proxy(proxy if "://" in proxy else f"http://{proxy}") if proxy else None,
        )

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
        return Answer(response.status_code, response.headers, bytes(content))

    def _failure(self, error: BaseException) -> Failure:
        """In our own words, as the library's may quote half of a key."""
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
        return Failure(
            "connection",
            f"The server at {self._place} cannot be reached: {why}.",
            retry=True,
            unreachable=True,
        )

    async def close(self) -> None:
        await self._transport.aclose()
