"""The filters of `ansible.utils` for IP addresses and networks."""

import ipaddress
import re
from collections.abc import Callable
from typing import Any

from trueup.model.diagnostics import UnsupportedError
from trueup.model.values import Value

_QUERIES: dict[str, Callable[[Any], Value]] = {
    "address": lambda given: str(given.ip) if _is_host(given) else None,
    "host": lambda given: given.with_prefixlen if _is_host(given) else None,
    "net": lambda given: None if _is_host(given) else str(given.network),
    "network": lambda given: str(given.network.network_address),
    "netmask": lambda given: str(given.netmask),
    "broadcast": lambda given: (
        str(given.network.broadcast_address) if given.network.num_addresses > 2 else None
    ),
    "prefix": lambda given: given.network.prefixlen,
    "size": lambda given: given.network.num_addresses,
    "subnet": lambda given: str(given.network),
    "network/prefix": lambda given: str(given.network),
    "private": lambda given: _written(given) if given.is_private and not given.is_loopback else None,
    "public": lambda given: _written(given) if given.is_global and not given.is_multicast else None,
    "revdns": lambda given: f"{given.ip.reverse_pointer}.",
    "version": lambda given: given.version,
    "bool": lambda _: True,
}


def _is_host(given: Any) -> bool:
    return bool(given.network.num_addresses <= 2 or given.ip != given.network.network_address)


def _written(given: Any) -> str:
    return str(given if given.network.num_addresses > 1 else given.ip)


def ipaddr(value: Value, query: str = "", version: int | None = None) -> Value:
    if query and query not in _QUERIES:
        raise UnsupportedError(f"ipaddr does not support the query {query!r}")
    if isinstance(value, list):
        return [answer for item in value if (answer := ipaddr(item, query, version))]
    try:
        given = ipaddress.ip_interface(str(value))
    except ValueError:
        return False
    if version not in (None, given.version):
        return False
    return _QUERIES[query](given) if query else str(given if "/" in value else given.ip)


def _ipwrap(value: Value) -> Value:
    if isinstance(value, list):
        return [_ipwrap(item) for item in value]
    return re.sub(r"^[^/]+", r"[\g<0>]", value) if ipaddr(value, version=6) else value


FILTERS: dict[str, Callable[..., Any]] = {
    "ipaddr": ipaddr,
    "ipmath": lambda address, amount: str(ipaddress.ip_interface(address).ip + amount),
    "ipv4": lambda value, query="": ipaddr(value, query, 4),
    "ipv6": lambda value, query="": ipaddr(value, query, 6),
    "ipwrap": _ipwrap,
    "nthhost": lambda network, number: str(ipaddress.ip_interface(network).network[int(number)]),
}
