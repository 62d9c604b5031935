"""The distribution and the kernel."""

from __future__ import annotations

import re

from trueup.facts.collection import Facts
from trueup.facts.core.shapes import Fact, known
from trueup.facts.machine import Machine

# Where the platform is not os-release's ID.
_PLATFORMS = {
    "alinux": "alibabalinux",
    "amzn": "amazon",
    "archarm": "arch",
    "cumulus-linux": "cumulus",
    "ol": "oracle",
    "opensuse-leap": "opensuseleap",
    "rhel": "redhat",
    "sles": "suse",
    "sles_sap": "suse",
}
_FAMILIES = {"RedHat": "rhel", "Archlinux": "arch"}  # by the fact os.family


def _release(machine: Machine) -> dict[str, str]:
    return machine.settings("/etc/os-release") or machine.settings("/usr/lib/os-release")


def platform(machine: Machine, facts: Facts) -> str:
    identifier = _release(machine).get("ID", "linux").lower()
    return _PLATFORMS.get(identifier, identifier)


def platform_family(machine: Machine, facts: Facts) -> str:
    name = platform(machine, facts)
    if name in ("amazon", "fedora"):
        return name
    family: str = facts.value("os.family")
    return _FAMILIES.get(family, family.lower())


def platform_version(machine: Machine, facts: Facts) -> str:
    release = _release(machine)
    if release.get("ID") == "centos" and (
        found := re.search(r"\d[\d.]*", machine.text("/etc/redhat-release"))
    ):
        return found[0]
    testing = machine.text("/etc/debian_version") if release.get("ID") == "debian" else ""
    return release.get("VERSION_ID") or testing or machine.uname.release


def os(machine: Machine, facts: Facts) -> str:
    return machine.uname.sysname.lower()


def os_version(machine: Machine, facts: Facts) -> str:
    return machine.uname.release


def os_release(machine: Machine, facts: Facts) -> Fact:
    return {
        key.lower(): text.split() if key == "ID_LIKE" else text for key, text in _release(machine).items()
    }


def lsb(machine: Machine, facts: Facts) -> Fact:
    """What `lsb_release` would print. Ohai's is empty without that program, and cookbooks then go wrong."""
    distro = facts.value("os.distro") or {}
    return known(
        id=distro.get("id"),
        description=distro.get("description"),
        release=platform_version(machine, facts),
        codename=distro.get("codename"),
    )


def kernel(machine: Machine, facts: Facts) -> Fact:
    rows = (line.split() for line in machine.text("/proc/modules").splitlines())
    modules = {
        name: known(size=size, refcount=users, version=machine.text(f"/sys/module/{name}/version"))
        for name, size, users, *_ in rows
    }
    return {
        "name": machine.uname.sysname,
        "release": machine.uname.release,
        "version": machine.uname.version,
        "machine": machine.uname.machine,
        "processor": facts.value("processors.isa"),
        "os": "GNU/Linux",
        "modules": modules,
    }


def init_package(machine: Machine, facts: Facts) -> str:
    return machine.text("/proc/1/comm") or "init"
