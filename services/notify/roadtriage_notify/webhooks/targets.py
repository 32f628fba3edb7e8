"""Where a webhook may point."""

from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address

import httpx

# Clouds hand out credentials at link-local addresses, and at these.
_METADATA = {ip_address("fd00:ec2::254"), ip_address("fd20:ce::254"), ip_address("100.100.100.200")}


def address_problem(address: IPv4Address | IPv6Address) -> str | None:
    """Loopback and private addresses are allowed: a city's own systems are there, and only admins add webhooks."""
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    if address.is_link_local or address in _METADATA:
        return f"The address {address} is link-local or a cloud's metadata service."
    if address.is_multicast or address.is_unspecified:
        return f"The address {address} names no single host."
    return None


def url_problem(text: str) -> str | None:
    """What can be told without a look-up. A name's addresses are checked at each delivery."""
    try:
        url = httpx.URL(text)
        host = url.host
    except (httpx.InvalidURL, UnicodeError):
        return "It is not a valid URL."
    if url.scheme not in ("http", "https") or not host or not 0 < (url.port if url.port is not None else 1) < 2**16:
        return "It must start with http:// or https://, a host and, if any, a valid port."
    if url.userinfo:
        return "It may not hold a user or a password; the signature proves who is sending."
    with suppress(ValueError):
        return address_problem(ip_address(host))
    return None
