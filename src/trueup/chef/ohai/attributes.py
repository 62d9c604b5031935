"""Which function gives which automatic attribute. Each is worked out when a cookbook first reads it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import partial
from importlib import import_module
from typing import Any

from trueup.facts.collection import Facts
from trueup.facts.machine import Machine
from trueup.model.diagnostics import UnsupportedError

# Each attribute is the function of its own name in the module, and takes the machine and trueup's facts.
_MODULES = {
    "platform": "platform platform_family platform_version os os_version os_release lsb kernel init_package",
    "system": "chef_packages command current_user etc fips idletime idletime_seconds keys machine_id "
    "ohai_time root_group shard_seed shells time uptime uptime_seconds",
    "network": "counters domain fqdn hostname machinename ipaddress ip6address macaddress network",
    "hardware": "block_device cpu dmi filesystem memory virtualization",
    "software": "docker hostnamectl languages packages sysconf systemd_paths",
    "cloud": "cloud ec2",
}
# What Ohai gives only on a host that has this file.
_SOMETIMES_IN_OHAI = {
    "habitat": "/hab/pkgs",
    "livepatch": "/sys/kernel/livepatch",
    "mdadm": "/dev/md",
    "rpm": "/usr/bin/rpm",
    "virtualbox": "/dev/vboxguest",
    "vmware": "/usr/bin/vmware-toolbox-cmd",
    "zpools": "/sbin/zpool",
}
_FROM_METADATA = ("cloud", "ec2", "alibaba", "azure", "digital_ocean", "gce", "linode", "oci", "openstack")


class Ohai(Mapping[str, Any]):
    """Reading what Ohai would give on this host and trueup cannot is an error, so that it is never nil."""

    names = frozenset(name for names in _MODULES.values() for name in names.split())

    def __init__(self, facts: Facts, machine: Machine | None = None) -> None:
        self._facts = facts
        self._machine = machine or Machine()
        self._values = self._unresolved()

    def reload(self) -> None:
        for name in ("dmi", "memory", "mountpoints", "networking", "os", "processors", "ssh", "timezone"):
            self._facts.forget(name)
        self._machine = Machine(self._machine.path("/"))
        self._values = self._unresolved()

    def some(self, names: Collection[str]) -> dict[str, Any]:
        """Those of them that have a value here."""
        return {name: self._values[name] for name in sorted(self.names & {*names}) if name in self._values}

    def __getitem__(self, name: str) -> Any:
        if self._values.is_offered(name) and name in self._values:
            return self._values[name]
        if self._lacks(name):
            raise _refusal(name)
        raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        if not isinstance(name, str):
            return False
        return (self._values.is_offered(name) and name in self._values) or self._lacks(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __bool__(self) -> bool:
        return True  # `len` would resolve every attribute

    def _unresolved(self) -> Facts:
        values = Facts(self._facts.warn, time_limit=self._facts.time_limit)
        for module, names in _MODULES.items():
            for name in names.split():
                values.add(name, partial(self._resolve, module, name))
        return values

    def _resolve(self, module: str, name: str, _: Facts) -> Any:
        return getattr(import_module(f"{__package__}.{module}"), name)(self._machine, self._facts)

    def _lacks(self, name: str) -> bool:
        if name in _FROM_METADATA:
            from trueup.chef.ohai.cloud import provider

            found = provider(self._machine)
            return found is not None and name in ("cloud", found)
        return name in _SOMETIMES_IN_OHAI and self._machine.exists(_SOMETIMES_IN_OHAI[name])


def _refusal(name: str) -> UnsupportedError:
    hint = "on EC2, --cloud-metadata gives 'ec2' and 'cloud'" if name in ("cloud", "ec2") else None
    return UnsupportedError(f"Ohai's attribute '{name}' is not supported", hint=hint)
