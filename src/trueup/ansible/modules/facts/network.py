"""The facts about interfaces and addresses."""

from __future__ import annotations

import ipaddress
import re
import sys

from trueup.ansible.modules.task import Task
from trueup.facts.machine import Machine
from trueup.model.values import Json


def describe(task: Task, machine: Machine) -> dict[str, Json]:
    found = task.facts.get("networking", {}).get("interfaces", {})
    interfaces = {name: _interface(name, each, machine) for name, each in found.items()}
    ipv4, ipv6 = (
        [binding["address"] for each in found.values() for binding in each.get(key, ())]
        for key in ("bindings", "bindings6")
    )
    return {
        "interfaces": sorted(interfaces),
        **{re.sub("[-:]", "_", name): each for name, each in interfaces.items()},
        "all_ipv4_addresses": [address for address in ipv4 if not address.startswith("127.")],
        "all_ipv6_addresses": [address for address in ipv6 if address != "::1"],
        "default_ipv4": default_ipv4(machine.text("/proc/net/route"), interfaces),
        "default_ipv6": default_ipv6(machine.text("/proc/net/ipv6_route"), interfaces),
    }


def _interface(name: str, found: Json, machine: Machine) -> Json:
    kinds = (kind for kind in ("bridge", "bonding") if machine.exists(f"/sys/class/net/{name}/{kind}"))
    described = {
        "device": name,
        "active": found.get("operational_state") != "down",
        "type": "loopback" if name == "lo" else next(kinds, "ether"),
        **{key: found[source] for key, source in (("mtu", "mtu"), ("macaddress", "mac")) if source in found},
    }
    if addresses := [_ipv4(binding) for binding in found.get("bindings", ())]:
        described["ipv4"] = addresses[0]
        if addresses[1:]:
            described["ipv4_secondaries"] = addresses[1:]
    if "bindings6" in found:
        described["ipv6"] = [_ipv6(binding) for binding in found["bindings6"]]
    return described


def _ipv4(binding: Json) -> Json:
    network = ipaddress.IPv4Network(f"{binding['network']}/{binding['netmask']}")
    broadcast = "" if network.is_loopback or network.num_addresses < 4 else str(network.broadcast_address)
    return {**binding, "prefix": str(network.prefixlen), "broadcast": broadcast}


def _ipv6(binding: Json) -> Json:
    prefix = f"{int(ipaddress.IPv6Address(binding['netmask'])):b}".count("1")
    return {"address": binding["address"], "prefix": str(prefix), "scope": binding["scope6"]}


def default_ipv4(routes: str, interfaces: Json) -> Json:
    """`routes` is /proc/net/route."""
    rows = [row for row in map(str.split, routes.splitlines()) if row[1:2] == row[7:8] == ["00000000"]]
    for name, _, gateway, *_ in sorted(rows, key=lambda row: int(row[6])):
        if "ipv4" in interfaces.get(name, {}):
            address = ipaddress.IPv4Address(int(gateway, 16).to_bytes(4, sys.byteorder))
            return {**_route(interfaces[name], str(address)), **interfaces[name]["ipv4"], "alias": name}
    return {}


def default_ipv6(routes: str, interfaces: Json) -> Json:
    """`routes` is /proc/net/ipv6_route."""
    rows = [row for row in map(str.split, routes.splitlines()) if row[1:2] == ["00"]]
    for row in sorted(rows, key=lambda row: row[5]):
        interface = interfaces.get(row[-1], {})
        if addresses := [each for each in interface.get("ipv6", ()) if each["scope"] == "global"]:
            return {**_route(interface, str(ipaddress.IPv6Address(int(row[4], 16)))), **addresses[0]}
    return {}


def _route(interface: Json, gateway: str) -> Json:
    link = {key: interface[key] for key in ("macaddress", "mtu", "type") if key in interface}
    return {"interface": interface["device"], "gateway": gateway, **link}
