"""Which function gives which core fact. A module is imported only when one of its facts is read."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from typing import Any

from trueup.facts.collection import Facts
from trueup.facts.machine import Machine

# Modules compare these with the versions that they need, so they name what trueup stands in for.
FACTER_VERSION = "4.10.0"
RUBY_VERSION = "3.3.8"

# Each fact is the function of its own name in the module, and takes the machine and the other facts.
_MODULES = {
    "distribution": ("os",),
    "hardware": ("dmi", "memory", "processors"),
    "network": ("networking",),
    "software": ("augeas", "fips_enabled", "ssh"),
    "storage": ("disks", "filesystems", "mountpoints", "partitions"),
    "system": (
        "identity",
        "kernel",
        "kernelmajversion",
        "kernelrelease",
        "kernelversion",
        "load_averages",
        "system_uptime",
        "timezone",
    ),
    "virtualization": ("hypervisors", "is_virtual", "virtual"),
}


def add_core_facts(facts: Facts, machine: Machine) -> None:
    for module, names in _MODULES.items():
        for name in names:
            facts.add(name, partial(_resolve, module, name, machine))
    facts.add_value("facterversion", FACTER_VERSION)
    facts.add_value("ruby", {"platform": f"{machine.uname.machine}-linux", "version": RUBY_VERSION})


def _resolve(module: str, name: str, machine: Machine, facts: Facts) -> Any:
    value = getattr(import_module(f"{__package__}.{module}"), name)(machine, facts)
    return None if value in ("", {}) else value
