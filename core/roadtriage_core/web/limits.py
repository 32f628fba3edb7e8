"""Limits on how much a caller may send, and how often."""

import ipaddress
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from typing import TypeVar

from cachetools import LRUCache
from fastapi import Request
from starlette.datastructures import Headers
from starlette.types import Message, Receive, Scope

from roadtriage_core.errors import OutageError
from roadtriage_core.web.callers import admit
from roadtriage_core.web.problems import Problem, as_problem

DEFAULT_BODY_BYTES = 100_000
MAX_TALLIES = 50_000
Endpoint = TypeVar("Endpoint", bound=Callable[..., object])


def max_body(limit_bytes: int) -> Callable[[Endpoint], Endpoint]:
    """A decorator, written below `@router.post`, that raises the route's limit.

    FastAPI's own `max_body_size` answers in plain text and does not name the limit.
    """

    def mark(endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["max_body_bytes"] = limit_bytes
        return endpoint

    return mark


def bounded(scope: Scope, receive: Receive) -> Receive:
    """Refuses a body by its declared length before reading any of it, or else as soon as it passes the limit."""
    declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

    def check(size_bytes: int) -> None:
        limit_bytes = getattr(scope.get("endpoint"), "max_body_bytes", DEFAULT_BODY_BYTES)  # Set by routing.
        if size_bytes > limit_bytes:
            raise Problem(413, f"The request is larger than the limit of {limit_bytes / 1e6:.3g} MB.")

    async def counting() -> Message:
        nonlocal received
        if received == 0:
            check(declared)
            if hasattr(scope.get("endpoint"), "max_body_bytes"):
                try:
                    await admit(Request(scope), scope["endpoint"])
                except OutageError as error:  # FastAPI would call it a malformed body.
                    raise as_problem(error) from error
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return counting


def client_address(request: Request) -> str:
    """For IPv6 it is the /64 network, since one subscriber has all of that."""
    host = request.client.host if request.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))


class Tallies:
    """The times of recent attempts, in this process."""

    def __init__(self) -> None:
        self._times: LRUCache[Hashable, deque[float]] = LRUCache(MAX_TALLIES)
        self._lock = threading.Lock()

    def wait_s(self, key: Hashable, count: int, window_s: float) -> float:
        """Counts an attempt and gives 0, or gives the time until there is room for one."""
        now = time.monotonic()
        with self._lock:
            times = self._times.setdefault(key, deque())
            while times and times[0] <= now - window_s:
                times.popleft()
            if len(times) >= count:
                return times[0] + window_s - now if times else window_s
            times.append(now)
        return 0


def throttle(request: Request, what: str, count: int, window_s: float) -> None:
    """Allows an address `count` of `what`, a plural such as "reports", in any window, and answers 429 to more."""
    if wait_s := request.app.state.tallies.wait_s((what, client_address(request)), count, window_s):
        detail = f"Too many {what} from this address. Try again in {math.ceil(wait_s / 60)} min."
        raise Problem(429, detail, headers={"Retry-After": str(math.ceil(wait_s))})
