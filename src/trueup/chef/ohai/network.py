"""The host's names, interfaces and routes."""

from __future__ import annotations

import ipaddress as addressing
import re
import socket
import sys
from collections.abc import Iterator

from trueup.facts.collection import Facts
from trueup.facts.core.shapes import Fact, known
from trueup.facts.machine import Machine

# The bits of an interface's flags, in the order in which `ip link` names them.
_FLAGS = {"LOOPBACK": 8, "BROADCAST": 2, "POINTOPOINT": 16, "MULTICAST": 4096, "NOARP": 128, "UP": 1}
_ENCAPSULATIONS = {1: "Ethernet", 32: "infiniband", 512: "PPP", 768: "IPIP", 772: "Loopback", 776: "6to4"}
_COUNTERS = ("bytes", "packets", "errors", "drop", "overrun")
_SCOPES = {"host": "Node", "link": "Link", "site": "Site", "global": "Global"}


def machinename(machine: Machine, facts: Facts) -> str:
    return machine.uname.nodename


def hostname(machine: Machine, facts: Facts) -> str:
    return machine.uname.nodename.partition(".")[0]


def fqdn(machine: Machine, facts: Facts) -> str:
    """Only what the resolver says: the fact of this name also takes a domain from resolv.conf."""
    name = machine.uname.nodename
    try:
        canonical = socket.getaddrinfo(name.encode(), None, flags=socket.AI_CANONNAME)[0][3]
    except OSError:
        return name
    return canonical if "." in canonical else name


def domain(machine: Machine, facts: Facts) -> str | None:
    return fqdn(machine, facts).partition(".")[2] or None


def ipaddress(machine: Machine, facts: Facts) -> object:
    return facts.value("networking.ip") or "127.0.0.1"


def ip6address(machine: Machine, facts: Facts) -> object:
    return facts.value("networking.ip6") or facts.value("networking.interfaces.lo.ip6")


def macaddress(machine: Machine, facts: Facts) -> str | None:
    return (facts.value("networking.mac") or "").upper() or None


def network(machine: Machine, facts: Facts) -> Fact:
    found = facts.value("networking.interfaces") or {}
    interfaces = {name: _interface(machine, name, interface) for name, interface in found.items()}
    described: Fact = {"interfaces": interfaces}
    for name, route in (*_routes(machine), *_routes6(machine)):
        if name not in interfaces or name == "lo":
            continue
        interfaces[name].setdefault("routes", []).append(route)
        if route["destination"] == "default":
            prefix = "default" if route["family"] == "inet" else "default_inet6"
            described.setdefault(f"{prefix}_interface", name)
            described.setdefault(
                f"{prefix}_gateway", route.get("via", "0.0.0.0" if prefix == "default" else "::")
            )
    return described


def counters(machine: Machine, facts: Facts) -> Fact:
    interfaces = {}
    for line in machine.text("/proc/net/dev").splitlines()[2:]:
        name, _, figures = line.strip().partition(":")
        received, sent = figures.split()[:8], figures.split()[8:]
        interfaces[name] = {
            "rx": dict(zip(_COUNTERS, received, strict=False)),
            "tx": dict(zip((*_COUNTERS, "collisions", "carrier"), sent, strict=False)),
        }
    return {"network": {"interfaces": interfaces}}


def _interface(machine: Machine, name: str, found: Fact) -> Fact:
    folder = f"/sys/class/net/{name}"
    bits = int(machine.text(f"{folder}/flags") or "0", 16)
    flags = [flag for flag, bit in _FLAGS.items() if bits & bit]
    addresses = {found["mac"].upper(): {"family": "lladdr"}} if "mac" in found else {}
    for binding in (*found.get("bindings", ()), *found.get("bindings6", ())):
        addresses[binding["address"]] = _address(binding)
    numbered = re.fullmatch(r"([a-zA-Z]+)(\d.*)", name)
    return {
        **known(
            type=numbered and numbered[1],
            number=numbered and numbered[2],
            mtu=str(found.get("mtu", "")),
            flags=flags + ["LOWER_UP"] * (machine.text(f"{folder}/carrier") == "1"),
            encapsulation=_ENCAPSULATIONS.get(machine.number(f"{folder}/type") or 0),
            state=found.get("operational_state"),
        ),
        "addresses": addresses,
    }


def _address(binding: Fact) -> Fact:
    length = str(int(addressing.ip_address(binding["netmask"])).bit_count())
    if "scope6" in binding:
        return {"family": "inet6", "prefixlen": length, "scope": _SCOPES[binding["scope6"]]}
    subnet = addressing.IPv4Network(f"{binding['network']}/{length}")
    return known(
        family="inet",
        prefixlen=length,
        netmask=binding["netmask"],
        broadcast=None if subnet.is_loopback or subnet.num_addresses < 4 else str(subnet.broadcast_address),
        scope="Node" if subnet.is_loopback else "Link" if subnet.is_link_local else "Global",
    )


def _routes(machine: Machine) -> Iterator[tuple[str, Fact]]:
    for line in machine.text("/proc/net/route").splitlines()[1:]:
        name, destination, gateway, _, _, _, metric, mask, *_ = line.split()
        start, via = (
            addressing.IPv4Address(int(x, 16).to_bytes(4, sys.byteorder)) for x in (destination, gateway)
        )
        yield name, _route("inet", f"{start}/{int(mask, 16).bit_count()}", via, int(metric))


def _routes6(machine: Machine) -> Iterator[tuple[str, Fact]]:
    for line in machine.text("/proc/net/ipv6_route").splitlines():
        destination, length, _, _, gateway, metric, *_, name = line.split()
        start, via = (addressing.IPv6Address(int(x, 16)) for x in (destination, gateway))
        if length != "80" and not start.is_multicast:  # those are in the kernel's local table
            yield name, _route("inet6", f"{start}/{int(length, 16)}", via, int(metric, 16))


def _route(
    family: str, destination: str, via: addressing.IPv4Address | addressing.IPv6Address, metric: int
) -> Fact:
    return known(
        destination="default" if destination.endswith("/0") else destination,
        family=family,
        via=None if via.is_unspecified else str(via),
        metric=str(metric) if metric else None,
    )
