"""One delivery: a structured CloudEvent, signed as Standard Webhooks describes."""

import asyncio
import base64
import hmac
import json
import secrets
import socket
import time
from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from typing import Self
from urllib.request import proxy_bypass

import httpx

from roadtriage_core.bus import cloudevents
from roadtriage_core.bus.events import Event
from roadtriage_notify.settings import NotifySettings
from roadtriage_notify.webhooks.targets import address_problem

TIMEOUT_S = 15.0
CONNECT_S = 4.0  # For each of a name's addresses.
MAX_ANSWER_BYTES = 65_536
SECRET_PREFIX = "whsec_"

_certificates = cache(httpx.create_ssl_context)


class UndeliveredError(Exception):
    def __init__(self, reason: str, *, gone: bool = False) -> None:
        super().__init__(reason)
        self.gone = gone


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


class Sender:
    """It follows no redirect and ignores the environment's proxy, since either would get round the address check."""

    def __init__(self, url: str, secret: str, settings: NotifySettings) -> None:
        self._url, self._secret, proxy = httpx.URL(url), secret, settings.webhook_proxy_url
        self._proxied = bool(proxy) and not proxy_bypass(self._url.netloc.decode())
        self._client = httpx.AsyncClient(
            verify=_certificates(),
            trust_env=False,
            proxy=str(proxy.get_secret_value()) if proxy and self._proxied else None,
            timeout=httpx.Timeout(None, connect=CONNECT_S),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()

    async def send(self, event: Event) -> None:
        headers, body = _signed(self._secret, event)
        try:
            async with asyncio.timeout(TIMEOUT_S):
                *others, last = await self._checked_hosts()
                status = None
                for host in others:
                    with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                        status = status or await self._post(host, headers, body)
                status = status or await self._post(last, headers, body)
        except TimeoutError:
            raise UndeliveredError(f"No answer came within {TIMEOUT_S:g} s.") from None
        except (httpx.HTTPError, OSError, UnicodeError) as error:
            raise UndeliveredError(f"The subscriber cannot be reached: {error!r}") from error
        if not 200 <= status < 300:
            raise UndeliveredError(f"The subscriber answered {status}.", gone=status == 410)

    async def _checked_hosts(self) -> list[str]:
        """The very addresses that were checked, so that a name cannot change its answer in between.

        A proxy's rules go by name, so it is given the name for HTTPS. There the certificate rules out another host.
        """
        name = self._url.raw_host.decode()
        found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
        addresses = [str(each[4][0]) for each in found]
        for address in addresses:
            if problem := address_problem(ip_address(address)):
                raise UndeliveredError(problem)
        return [name] if self._proxied and self._url.scheme == "https" else addresses

    async def _post(self, host: str, headers: dict[str, str], body: bytes) -> int:
        url, named = self._url.copy_with(host=host), headers | {"host": self._url.netloc.decode()}
        extensions = {} if self._proxied else {"sni_hostname": self._url.raw_host.decode()}
        async with self._client.stream("POST", url, content=body, headers=named, extensions=extensions) as response:
            async for _ in response.aiter_raw():  # Reading to the end lets the connection be used again.
                if response.num_bytes_downloaded > MAX_ANSWER_BYTES:
                    break
            return response.status_code


def _signed(secret: str, event: Event) -> tuple[dict[str, str], bytes]:
    structured = cloudevents.as_json(event)
    body, now = json.dumps(structured).encode(), str(int(time.time()))
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{structured['id']}.{now}.".encode() + body, "sha256")
    headers = {
        "content-type": "application/cloudevents+json; charset=utf-8",
        "user-agent": "roadtriage",
        "webhook-id": structured["id"],
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    return headers, body
