"""The kernel, the clock and the user that trueup runs as."""

from __future__ import annotations

import grp
import os
import pwd
import re
import time
from contextlib import suppress

from trueup.facts.collection import Facts
from trueup.facts.core.shapes import Fact
from trueup.facts.machine import Machine


def kernel(machine: Machine, facts: Facts) -> str:
    return machine.uname.sysname


def kernelrelease(machine: Machine, facts: Facts) -> str:
    return machine.uname.release


def kernelversion(machine: Machine, facts: Facts) -> str:
    return ".".join(re.findall(r"\d+", machine.uname.release)[:3])


def kernelmajversion(machine: Machine, facts: Facts) -> str:
    return ".".join(machine.uname.release.split(".")[:2])


def load_averages(machine: Machine, facts: Facts) -> Fact:
    return dict(zip(("1m", "5m", "15m"), map(float, machine.text("/proc/loadavg").split()[:3])))


def system_uptime(machine: Machine, facts: Facts) -> Fact:
    fields = machine.text("/proc/uptime").split()
    if not fields:
        return {}
    seconds = int(float(fields[0]))
    hours, days = seconds // 3600, seconds // 86400
    words = {0: f"{hours}:{seconds // 60 % 60:02} hours", 1: "1 day"}.get(days, f"{days} days")
    return {"days": days, "hours": hours, "seconds": seconds, "uptime": words}


def timezone(machine: Machine, facts: Facts) -> str:
    time.tzset()  # an earlier run of this process may have changed /etc/localtime
    return time.localtime().tm_zone


def identity(machine: Machine, facts: Facts) -> Fact:
    uid, gid = os.geteuid(), os.getegid()
    described: Fact = {"gid": gid, "privileged": uid == 0, "uid": uid}
    with suppress(KeyError):
        described["user"] = pwd.getpwuid(uid).pw_name
    with suppress(KeyError):
        described["group"] = grp.getgrgid(gid).gr_name
    return described
