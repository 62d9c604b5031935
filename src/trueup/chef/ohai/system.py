"""Accounts, clocks and what identifies the host."""

from __future__ import annotations

import grp
import hashlib
import pwd
import time as clock

from trueup.chef.library.index import CHEF_VERSION, OHAI_VERSION
from trueup.facts.collection import Facts
from trueup.facts.core.shapes import Fact
from trueup.facts.machine import Machine


def chef_packages(machine: Machine, facts: Facts) -> Fact:
    return {"chef": {"version": CHEF_VERSION}, "ohai": {"version": OHAI_VERSION}}


def command(machine: Machine, facts: Facts) -> Fact:
    return {"ps": "ps -ef"}


def current_user(machine: Machine, facts: Facts) -> object:
    return facts.value("identity.user")


def root_group(machine: Machine, facts: Facts) -> str:
    return grp.getgrgid(pwd.getpwuid(0).pw_gid).gr_name


def etc(machine: Machine, facts: Facts) -> Fact:
    users: Fact = {}
    for name, _, uid, gid, gecos, home, shell in pwd.getpwall():
        users.setdefault(name, {"dir": home, "gid": gid, "uid": uid, "shell": shell, "gecos": gecos})
    groups = {name: {"gid": gid, "members": members} for name, _, gid, members in grp.getgrall()}
    return {"passwd": users, "group": groups}


def shells(machine: Machine, facts: Facts) -> list[str]:
    return [line for line in machine.text("/etc/shells").splitlines() if line.startswith("/")]


def fips(machine: Machine, facts: Facts) -> Fact:
    return {"kernel": {"enabled": facts["fips_enabled"]}}


def keys(machine: Machine, facts: Facts) -> Fact:
    found = facts.get("ssh", {})
    public = {f"host_{algorithm}_public": key["key"] for algorithm, key in found.items()}
    return {"ssh": public | ({"host_ecdsa_type": found["ecdsa"]["type"]} if "ecdsa" in found else {})}


def machine_id(machine: Machine, facts: Facts) -> str | None:
    return machine.text("/etc/machine-id") or machine.text("/var/lib/dbus/machine-id") or None


def shard_seed(machine: Machine, facts: Facts) -> int:
    """Of the name, serial number and UUID. Unlike Ohai's, it makes do with the name alone."""
    firmware = (facts.value(f"dmi.product.{part}") or "" for part in ("serial_number", "uuid"))
    identity = machine.uname.nodename + "".join(firmware)
    digest = hashlib.new(
        "sha256" if facts["fips_enabled"] else "md5", identity.encode(), usedforsecurity=False
    )
    return int(digest.hexdigest()[:7], 16)


def time(machine: Machine, facts: Facts) -> Fact:
    return {"timezone": facts["timezone"]}


def ohai_time(machine: Machine, facts: Facts) -> float:
    return clock.time()


def uptime_seconds(machine: Machine, facts: Facts) -> int:
    return int(float(machine.text("/proc/uptime").split()[0]))


def idletime_seconds(machine: Machine, facts: Facts) -> int:
    return int(float(machine.text("/proc/uptime").split()[1]))


def uptime(machine: Machine, facts: Facts) -> str:
    return _in_words(uptime_seconds(machine, facts))


def idletime(machine: Machine, facts: Facts) -> str:
    return _in_words(idletime_seconds(machine, facts))


def _in_words(seconds: int) -> str:
    """From the largest unit that is not zero: `3 hours 08 minutes 21 seconds`."""
    days = seconds // 86400
    parts = [
        (days, "day" if days == 1 else "days"),
        (seconds // 3600 % 24, "hours"),
        (seconds // 60 % 60, "minutes"),
    ]
    words: list[str] = []
    for count, unit in parts:
        if words or count:
            words.append(f"{count:02} {unit}" if words else f"{count} {unit}")
    return " ".join([*words, f"{seconds % 60:02} seconds"])
