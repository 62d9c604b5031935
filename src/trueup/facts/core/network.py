"""The `networking` fact: the host's names, its interfaces, and which of them is primary."""

from __future__ import annotations

import ipaddress
import re
import socket
from collections.abc import Callable

from trueup.facts.collection import Facts
from trueup.facts.core.netlink import Address, Link, read_addresses, read_links
from trueup.facts.core.shapes import Fact, known
from trueup.facts.deadline import Attempt, Overdue
from trueup.facts.machine import Machine
from trueup.model.diagnostics import Diagnostic

# The bits of an IPv6 address's flags, lowest first, as Facter spells them.
_FLAGS = (
    "temporary",
    "noad",
    "optimistic",
    "dadfailed",
    "homeaddress",
    "deprecated",
    "tentative",
    "permanent",
)
_LOCAL_NETWORKS = ("127.0.0.0/8", "169.254.0.0/16", "::1/128", "fe80::/10", "fc00::/7")
_PRIMARY_KEYS = ("dhcp", "ip", "ip6", "mac", "mtu", "netmask", "netmask6", "network", "network6", "scope6")
_LEASE_FOLDERS = ("/var/lib/dhclient", "/var/lib/dhcp", "/var/lib/NetworkManager")


def networking(machine: Machine, facts: Facts) -> Fact:
    return {
        **host_names(machine, facts, _canonical_name),
        **connections(machine, read_links(), read_addresses()),
    }


def host_names(machine: Machine, facts: Facts, canonical_name: Callable[[str], str]) -> Fact:
    hostname, _, domain = machine.uname.nodename.partition(".")
    if not domain:
        try:
            canonical = Attempt(lambda: canonical_name(hostname)).result(facts.time_limit / 3)
        except Overdue:
            facts.warn(Diagnostic(f"looking up this host's name, {hostname}, timed out", None, "warning"))
            canonical = ""
        first, _, rest = canonical.partition(".")
        domain = (rest if first == hostname else "") or _resolver_domain(machine.text("/etc/resolv.conf"))
    return known(domain=domain, fqdn=f"{hostname}.{domain}" if domain else hostname, hostname=hostname)


def _canonical_name(hostname: str) -> str:
    try:
        answers = socket.getaddrinfo(
            hostname.encode(), None, type=socket.SOCK_STREAM, flags=socket.AI_CANONNAME
        )
    except OSError:
        return ""
    return answers[0][3]


def _resolver_domain(resolv_conf: str) -> str:
    for keyword in ("domain", "search"):
        if match := re.search(rf"^{keyword}[ \t]+([^.\s]\S*)", resolv_conf, re.MULTILINE):
            return match[1]
    return ""


def connections(machine: Machine, links: list[Link], addresses: list[Address]) -> Fact:
    permanent_macs, leases = _bonded_macs(machine), _dhcp_servers(machine)
    interfaces = {link.name: _interface(machine, link, permanent_macs, leases) for link in links}
    names = {link.number: link.name for link in links}
    for address in addresses:
        if address.link in names:  # else the link appeared between the two questions
            interface = interfaces.setdefault(address.label or names[address.link], {"physical": False})
            key = "bindings6" if ":" in address.address else "bindings"
            interface.setdefault(key, []).append(_binding(address))
    for interface in interfaces.values():
        interface.update(_main_addresses(interface))
    primary = _default_route(machine.text("/proc/net/route")) or _first_reachable(interfaces)
    main = interfaces.get(primary, {})
    return known(interfaces=interfaces, primary=primary, **{key: main.get(key) for key in _PRIMARY_KEYS})


def _interface(machine: Machine, link: Link, permanent_macs: dict[str, str], leases: dict[str, str]) -> Fact:
    folder = f"/sys/class/net/{link.name}"
    physical = machine.exists(f"{folder}/device")
    mac = permanent_macs.get(link.name, link.mac)
    networkd_lease = machine.settings(f"/run/systemd/netif/leases/{link.number}")
    return known(
        dhcp=networkd_lease.get("SERVER_ADDRESS") or leases.get(link.name),
        duplex=machine.text(f"{folder}/duplex") if physical else None,
        mac=mac if mac.count(":") >= 5 and mac != "00:00:00:00:00:00" else None,
        mtu=link.mtu,
        operational_state=link.state,
        physical=physical,
        speed=machine.number(f"{folder}/speed") if physical else None,
    )


def _binding(address: Address) -> Fact:
    bound = ipaddress.ip_interface(f"{address.address}/{address.prefix_length}")
    binding: Fact = {
        "address": address.address,
        "netmask": str(bound.netmask),
        "network": str(bound.network.network_address),
    }
    if isinstance(bound, ipaddress.IPv6Interface):
        scopes = {"link": bound.is_link_local, "site": bound.is_site_local, "host": bound.ip.is_loopback}
        binding["scope6"] = next((scope for scope, applies in scopes.items() if applies), "global")
        binding["flags"] = [flag for bit, flag in enumerate(_FLAGS) if address.flags >> bit & 1]
    return binding


def _is_reachable(binding: Fact) -> bool:
    address = ipaddress.ip_address(binding["address"])
    return not any(address in ipaddress.ip_network(network) for network in _LOCAL_NETWORKS)


def _main_addresses(interface: Fact) -> Fact:
    main = {}
    for suffix in ("", "6"):
        if bindings := interface.get(f"bindings{suffix}"):
            best = next(filter(_is_reachable, bindings), bindings[0])
            main[f"ip{suffix}"] = best["address"]
            main[f"netmask{suffix}"] = best["netmask"]
            main[f"network{suffix}"] = best["network"]
            main.update(known(scope6=best.get("scope6")))
    return main


def _default_route(route_table: str) -> str:
    rows = (line.split() for line in route_table.splitlines())
    return next((row[0] for row in rows if row[1:2] == row[7:8] == ["00000000"] and row[0] != "*"), "")


def _first_reachable(interfaces: dict[str, Fact]) -> str:
    for name, interface in interfaces.items():
        if any(map(_is_reachable, interface.get("bindings", []) + interface.get("bindings6", []))):
            return name
    return ""


def _bonded_macs(machine: Machine) -> dict[str, str]:
    """The members of a bond all show the bond's address. These are their own."""
    text = "\n".join(
        machine.text(f"/proc/net/bonding/{bond}") for bond in machine.children("/proc/net/bonding")
    )
    return dict(re.findall(r"Slave Interface: (\S+).*?Permanent HW addr: (\S+)", text, re.DOTALL))


def _dhcp_servers(machine: Machine) -> dict[str, str]:
    """The server of each interface's latest lease from dhclient or NetworkManager."""
    servers = {}
    for folder in _LEASE_FOLDERS:
        for name in machine.children(folder):
            if internal := re.fullmatch(r"internal-[0-9a-f-]{36}-(.+)\.lease", name):
                servers[internal[1]] = machine.settings(f"{folder}/{name}").get("SERVER_ADDRESS", "")
            elif re.match(r"dhclient.*\.lease", name):
                pattern = r'interface "([^"]+)";[^}]*?dhcp-server-identifier ([\d.]+);'
                servers.update(re.findall(pattern, machine.text(f"{folder}/{name}")))
    return servers
