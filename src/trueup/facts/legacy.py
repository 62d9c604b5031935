"""The flat facts of Facter 2, such as `osfamily`, as a pure function of the structured ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

Pairs = Iterator[tuple[str, Any]]

_PATHS = {
    "architecture": "os.architecture",
    "augeasversion": "augeas.version",
    "bios_release_date": "dmi.bios.release_date",
    "bios_vendor": "dmi.bios.vendor",
    "bios_version": "dmi.bios.version",
    "boardassettag": "dmi.board.asset_tag",
    "boardmanufacturer": "dmi.board.manufacturer",
    "boardproductname": "dmi.board.product",
    "boardserialnumber": "dmi.board.serial_number",
    "chassisassettag": "dmi.chassis.asset_tag",
    "chassistype": "dmi.chassis.type",
    "domain": "networking.domain",
    "fqdn": "networking.fqdn",
    "gid": "identity.group",
    "hardwareisa": "processors.isa",
    "hardwaremodel": "os.hardware",
    "hostname": "networking.hostname",
    "id": "identity.user",
    "ipaddress": "networking.ip",
    "ipaddress6": "networking.ip6",
    "lsbdistcodename": "os.distro.codename",
    "lsbdistdescription": "os.distro.description",
    "lsbdistid": "os.distro.id",
    "lsbdistrelease": "os.distro.release.full",
    "lsbmajdistrelease": "os.distro.release.major",
    "lsbminordistrelease": "os.distro.release.minor",
    "lsbrelease": "os.distro.specification",
    "macaddress": "networking.mac",
    "manufacturer": "dmi.manufacturer",
    "memoryfree": "memory.system.available",
    "memorysize": "memory.system.total",
    "netmask": "networking.netmask",
    "netmask6": "networking.netmask6",
    "network": "networking.network",
    "network6": "networking.network6",
    "operatingsystem": "os.name",
    "operatingsystemmajrelease": "os.release.major",
    "operatingsystemrelease": "os.release.full",
    "osfamily": "os.family",
    "physicalprocessorcount": "processors.physicalcount",
    "processorcount": "processors.count",
    "productname": "dmi.product.name",
    "productversion": "dmi.product.version",
    "rubyplatform": "ruby.platform",
    "rubysitedir": "ruby.sitedir",
    "rubyversion": "ruby.version",
    "scope6": "networking.scope6",
    "selinux": "os.selinux.enabled",
    "selinux_config_mode": "os.selinux.config_mode",
    "selinux_config_policy": "os.selinux.config_policy",
    "selinux_current_mode": "os.selinux.current_mode",
    "selinux_enforced": "os.selinux.enforced",
    "selinux_policyversion": "os.selinux.policy_version",
    "serialnumber": "dmi.product.serial_number",
    "swapfree": "memory.swap.available",
    "swapsize": "memory.swap.total",
    "uptime": "system_uptime.uptime",
    "uptime_days": "system_uptime.days",
    "uptime_hours": "system_uptime.hours",
    "uptime_seconds": "system_uptime.seconds",
    "uuid": "dmi.product.uuid",
}
_INTERFACE_KEYS = {
    "ipaddress_": "ip",
    "ipaddress6_": "ip6",
    "macaddress_": "mac",
    "mtu_": "mtu",
    "netmask_": "netmask",
    "netmask6_": "netmask6",
    "network_": "network",
    "network6_": "network6",
    "scope6_": "scope6",
}
_MEBIBYTE_PATHS = {
    "memoryfree_mb": "memory.system.available_bytes",
    "memorysize_mb": "memory.system.total_bytes",
    "swapfree_mb": "memory.swap.available_bytes",
    "swapsize_mb": "memory.swap.total_bytes",
}


def legacy_facts(facts: Mapping[str, Any]) -> dict[str, Any]:
    """Every legacy fact. `facts` may come from a node: what has the wrong shape is passed over."""
    pairs = [(name, _at(facts, path)) for name, path in _PATHS.items()]
    pairs += [pair for _, derive in _FAMILIES for pair in derive(facts)]
    return {name: value for name, value in pairs if value is not None}


def legacy_fact(name: str, facts: Mapping[str, Any]) -> Any:
    """One legacy fact, or None. Reads only the structured fact that it comes from."""
    if name in _PATHS:
        return _at(facts, _PATHS[name])
    for prefixes, derive in _FAMILIES:
        if name.startswith(prefixes):
            return dict(derive(facts)).get(name)
    return None


def _at(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def _members(facts: Mapping[str, Any], path: str) -> dict[str, dict[str, Any]]:
    members = _at(facts, path)
    if not isinstance(members, dict):
        return {}
    return {str(name): member for name, member in members.items() if isinstance(member, dict)}


def _interfaces(facts: Mapping[str, Any]) -> Pairs:
    interfaces = _members(facts, "networking.interfaces")
    if not interfaces:
        return
    yield "interfaces", ",".join(sorted(interfaces))
    servers = {name: interface["dhcp"] for name, interface in interfaces.items() if "dhcp" in interface}
    yield "dhcp_servers", {"system": _at(facts, "networking.dhcp"), **servers}
    for name, interface in interfaces.items():
        for prefix, key in _INTERFACE_KEYS.items():
            yield prefix + name, interface.get(key)


def _disks(facts: Mapping[str, Any]) -> Pairs:
    disks = _members(facts, "disks")
    yield "blockdevices", ",".join(disks) or None
    for name, disk in disks.items():
        yield f"blockdevice_{name}_model", disk.get("model")
        yield f"blockdevice_{name}_size", disk.get("size_bytes")
        yield f"blockdevice_{name}_vendor", disk.get("vendor")


def _processors(facts: Mapping[str, Any]) -> Pairs:
    models = _at(facts, "processors.models")
    for number, model in enumerate(models if isinstance(models, list) else ()):
        yield f"processor{number}", model


def _memory(facts: Mapping[str, Any]) -> Pairs:
    for name, path in _MEBIBYTE_PATHS.items():
        size = _at(facts, path)
        if isinstance(size, int):
            yield name, size / 2**20


def _ssh(facts: Mapping[str, Any]) -> Pairs:
    for algorithm, key in _members(facts, "ssh").items():
        yield f"ssh{algorithm}key", key.get("key")
        yield f"sshfp_{algorithm}", f"{_at(key, 'fingerprints.sha1')}\n{_at(key, 'fingerprints.sha256')}"


# How the names in a family begin, and what derives the family.
_FAMILIES: tuple[tuple[tuple[str, ...], Callable[[Mapping[str, Any]], Pairs]], ...] = (
    (("interfaces", "dhcp_servers", *_INTERFACE_KEYS), _interfaces),
    (("blockdevice",), _disks),
    (tuple(f"processor{digit}" for digit in range(10)), _processors),
    (tuple(_MEBIBYTE_PATHS), _memory),
    (("sshfp_", "sshrsakey", "sshdsakey", "sshecdsakey", "sshed25519key"), _ssh),
)
