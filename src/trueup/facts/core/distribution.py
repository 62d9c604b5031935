"""The `os` fact: which distribution this is."""

from __future__ import annotations

import re
from collections.abc import Callable

from trueup.facts.collection import Facts
from trueup.facts.core.shapes import Fact, known
from trueup.facts.machine import Machine

OsRelease = dict[str, str]

_FAMILIES = {
    "RedHat": ("rhel", "fedora", "centos", "amzn", "ol", "scientific", "mariner", "azurelinux", "photon"),
    "Debian": ("debian", "ubuntu", "linuxmint", "devuan", "raspbian"),
    "Suse": ("suse", "sles", "sles_sap", "sled", "opensuse"),
    "Archlinux": ("arch", "manjaro"),
    "Gentoo": ("gentoo",),
}
# Where the name is not the first word of os-release's.
_NAMES = {
    "arch": "Archlinux",
    "azurelinux": "AzureLinux",
    "linuxmint": "Linuxmint",
    "manjaro": "Manjarolinux",
    "mariner": "Mariner",
    "ol": "OracleLinux",
    "rhel": "RedHat",
    "sles_sap": "SLES",
    "virtuozzo": "VirtuozzoLinux",
}


def os(machine: Machine, facts: Facts) -> Fact:
    release = machine.settings("/etc/os-release") or machine.settings("/usr/lib/os-release")
    identifier = release.get("ID", "linux").lower()
    lineage = [identifier, *release.get("ID_LIKE", "").lower().split()]
    family = next(
        (name for ancestor in lineage for name, members in _FAMILIES.items() if ancestor in members),
        identifier.capitalize(),
    )
    describe = next((_DESCRIBERS[name] for name in (*lineage, family) if name in _DESCRIBERS), _other)
    return {
        "architecture": _architecture(machine.uname.machine, family),
        "family": family,
        "hardware": machine.uname.machine,
        "name": _NAMES.get(identifier) or (release.get("NAME") or "Linux").split()[0],
        "selinux": _selinux(machine),
        **describe(machine, release),
    }


def _architecture(hardware: str, family: str) -> str:
    if re.fullmatch("i[3-6]86", hardware):
        return "i386"
    return "amd64" if (hardware, family) == ("x86_64", "Debian") else hardware


def _numbered(version: str, parts: tuple[str, ...] = ("major", "minor")) -> Fact:
    return known(full=version, **dict(zip(parts, version.split("."))))


def _version_id(release: OsRelease) -> str:
    version = release.get("VERSION_ID", "")
    return f"{version}.0" if version and "." not in version else version


def _bracketed(text: str) -> str:
    return text.partition("(")[2].rpartition(")")[0]


def _debian_like(release: OsRelease, version: Fact) -> Fact:
    distro = known(
        codename=release.get("VERSION_CODENAME") or _bracketed(release.get("VERSION", "")),
        description=release.get("PRETTY_NAME"),
        id=release.get("ID", "").capitalize(),
        release=version,
    )
    return known(distro=distro, release=version)


def _debian(machine: Machine, release: OsRelease) -> Fact:
    version = machine.text("/etc/devuan_version") or machine.text("/etc/debian_version")
    return _debian_like(release, _numbered(version))


def _ubuntu(machine: Machine, release: OsRelease) -> Fact:
    version = _version_id(release)
    return _debian_like(release, known(full=version, major=version))


def _mint(machine: Machine, release: OsRelease) -> Fact:
    major = machine.settings("/etc/linuxmint/info").get("RELEASE", "").partition(".")[0]
    return {**_ubuntu(machine, release), "release": _numbered(major or _version_id(release))}


def _banner(text: str) -> tuple[str, Fact]:
    """The version and the distribution in a line such as `Rocky Linux release 9.6 (Blue Onyx)`."""
    vendor, _, rest = text.partition(" release ")
    identifier = "".join(word for word in vendor.split() if word.lower() != "linux")
    return rest.partition(" ")[0], known(codename=_bracketed(rest), description=text, id=identifier)


def _red_hat(machine: Machine, release: OsRelease) -> Fact:
    version, distro = _banner(machine.text("/etc/redhat-release"))
    numbers = _numbered(version or _version_id(release))
    return known(distro=known(**distro, release=numbers), release=numbers)


def _oracle(machine: Machine, release: OsRelease) -> Fact:
    described = _red_hat(machine, release)
    version, _ = _banner(machine.text("/etc/oracle-release"))
    distro = {**described.get("distro", {}), **known(description=release.get("PRETTY_NAME"), id="Ol")}
    return known(distro=distro, release=_numbered(version or _version_id(release)))


def _amazon(machine: Machine, release: OsRelease) -> Fact:
    version, distro = _banner(machine.text("/etc/system-release"))
    version = version or _version_id(release)
    numbers = _numbered(version, ("major", "minor", "patch"))
    return known(distro={"codename": "n/a", **distro, "release": numbers}, release=_numbered(version))


def _suse(machine: Machine, release: OsRelease) -> Fact:
    numbers = _numbered(_version_id(release))
    distro = known(
        codename=release.get("VERSION_CODENAME") or "n/a",
        description=release.get("PRETTY_NAME"),
        id="SUSE LINUX" if numbers.get("major") == "12" else "SUSE",
        release=numbers,
    )
    return known(distro=distro, release=numbers)


def _alpine(machine: Machine, release: OsRelease) -> Fact:
    return known(release=_numbered(machine.text("/etc/alpine-release") or _version_id(release)))


def _arch(machine: Machine, release: OsRelease) -> Fact:
    return {**_other(machine, release), "release": _numbered(machine.uname.release)}


def _other(machine: Machine, release: OsRelease) -> Fact:
    lsb, version = machine.settings("/etc/lsb-release"), _version_id(release)
    distro = known(
        codename=lsb.get("DISTRIB_CODENAME"),
        description=lsb.get("DISTRIB_DESCRIPTION"),
        id=lsb.get("DISTRIB_ID"),
        release=_numbered(lsb.get("DISTRIB_RELEASE", "")),
    )
    return known(distro=distro, release=known(full=version, major=version))


# By os-release's ID, or else by family.
_DESCRIBERS: dict[str, Callable[[Machine, OsRelease], Fact]] = {
    "alpine": _alpine,
    "amzn": _amazon,
    "linuxmint": _mint,
    "ol": _oracle,
    "ubuntu": _ubuntu,
    "Archlinux": _arch,
    "Debian": _debian,
    "RedHat": _red_hat,
    "Suse": _suse,
}


def _selinux(machine: Machine) -> Fact:
    config = machine.settings("/etc/selinux/config")
    enforce = machine.text("/sys/fs/selinux/enforce")
    if not (config and enforce):
        return {"enabled": False}
    return known(
        config_mode=config.get("SELINUX"),
        config_policy=config.get("SELINUXTYPE"),
        current_mode="enforcing" if enforce == "1" else "permissive",
        enabled=True,
        enforced=enforce == "1",
        policy_version=machine.text("/sys/fs/selinux/policyvers"),
    )
