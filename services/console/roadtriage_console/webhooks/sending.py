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

import httpx

from roadtriage_console.webhooks.targets import address_problem
from roadtriage_core import cloudevents
from roadtriage_core.events import Event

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


def open_client() -> httpx.AsyncClient:
    """It follows no redirect and uses no proxy, since either would get round the check of the address."""
    return httpx.AsyncClient(verify=_certificates(), trust_env=False, timeout=httpx.Timeout(None, connect=CONNECT_S))


async def send(client: httpx.AsyncClient, url: str, secret: str, event: Event) -> None:
    headers, body = _signed(secret, event)
    try:
        async with asyncio.timeout(TIMEOUT_S):
            status = await _post(client, httpx.URL(url), headers, body)
    except TimeoutError:
        raise UndeliveredError(f"No answer came within {TIMEOUT_S:g} s.") from None
    except (httpx.HTTPError, OSError, UnicodeError) as error:
        raise UndeliveredError(f"The subscriber cannot be reached: {error!r}") from error
    if not 200 <= status < 300:
        raise UndeliveredError(f"The subscriber answered {status}.", gone=status == 410)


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


async def _post(client: httpx.AsyncClient, url: httpx.URL, headers: dict[str, str], body: bytes) -> int:
    """Connects to the very address that was checked, so that a name cannot change its answer in between."""
    name = url.raw_host.decode()

    async def post_to(address: str) -> int:
        pinned, named = url.copy_with(host=address), headers | {"host": url.netloc.decode()}
        async with client.stream(
            "POST", pinned, content=body, headers=named, extensions={"sni_hostname": name}
        ) as response:
            async for _ in response.aiter_raw():  # Reading to the end lets the connection be used again.
                if response.num_bytes_downloaded > MAX_ANSWER_BYTES:
                    break
            return response.status_code

    found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    addresses = [str(each[4][0]) for each in found]
    for address in addresses:
        if problem := address_problem(ip_address(address)):
            raise UndeliveredError(problem)
    for address in addresses[:-1]:
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):
            return await post_to(address)
    return await post_to(addresses[-1])
