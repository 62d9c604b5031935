"""The facts that are always gathered: the system, its names, the user and the time."""

from __future__ import annotations

import os
import re
import shlex
import sys
import time
from datetime import datetime, timezone

from trueup.ansible.modules.packages.package import package_manager
from trueup.ansible.modules.system.service import service_manager
from trueup.ansible.modules.task import Task
from trueup.facts.machine import Machine
from trueup.host import accounts
from trueup.model.values import Json

Facts = dict[str, Json]

# Where Ansible's name for a distribution is not Facter's, by os-release's ID.
_DISTRIBUTIONS = {
    "linuxmint": "Linux Mint",
    "opensuse-leap": "openSUSE Leap",
    "opensuse-tumbleweed": "openSUSE Tumbleweed",
    "pop": "Pop!_OS",
    "raspbian": "Debian",
}
_VIRTUALIZATION = {
    "container_other": "container",
    "crio": "container",
    "gce": "kvm",
    "hyperv": "VirtualPC",
    "openvzhn": "openvz",
    "openvzve": "openvz",
    "ovirt": "oVirt",
    "rhev": "RHEV",
    "systemd_nspawn": "systemd-nspawn",
    "vmware": "VMware",
    "xen0": "xen",
    "xenhvm": "xen",
    "xenu": "xen",
}
_CONTAINERS = ("container", "docker", "lxc", "openvz", "podman", "systemd-nspawn")
_TIME_FORMATS = {
    "date": "%Y-%m-%d",
    "day": "%d",
    "hour": "%H",
    "iso8601_basic": "%Y%m%dT%H%M%S%f",
    "iso8601_basic_short": "%Y%m%dT%H%M%S",
    "minute": "%M",
    "month": "%m",
    "second": "%S",
    "time": "%H:%M:%S",
    "tz": "%Z",
    "tz_offset": "%z",
    "weekday": "%A",
    "weekday_number": "%w",
    "weeknumber": "%W",
    "year": "%Y",
}


def describe(task: Task, machine: Machine) -> Facts:
    uname, names = machine.uname, task.facts.get("networking", {})
    architecture = re.sub("^i[3-6]86$", "i386", uname.machine)
    keys = task.facts.get("ssh", {})
    return {
        **distribution(task.facts["os"], machine),
        **_user(),
        **_python(),
        "system": uname.sysname,
        "kernel": uname.release,
        "kernel_version": uname.version,
        "machine": uname.machine,
        "architecture": architecture,
        "userspace_architecture": architecture,
        "userspace_bits": "64" if sys.maxsize > 1 << 32 else "32",
        "nodename": uname.nodename,
        "hostname": uname.nodename.partition(".")[0],
        "fqdn": names.get("fqdn", uname.nodename),
        "domain": names.get("domain", ""),
        "machine_id": machine.text("/etc/machine-id"),
        "pkg_mgr": package_manager(task),
        "service_mgr": service_manager(),
        "selinux": _selinux(task.facts["os"]["selinux"]),
        "selinux_python_present": True,
        "apparmor": {"status": "enabled" if machine.exists("/sys/kernel/security/apparmor") else "disabled"},
        "fips": task.facts["fips_enabled"],
        "is_chroot": _is_chroot(),
        "env": task.environment,
        "date_time": _date_time(),
        "dns": _resolver(machine.text("/etc/resolv.conf")),
        "cmdline": _kernel_options(machine.text("/proc/cmdline")),
        "loadavg": task.facts.get("load_averages", {}),
        **{f"ssh_host_key_{name}_public": key["key"] for name, key in keys.items()},
        **{f"ssh_host_key_{name}_public_keytype": key["type"] for name, key in keys.items()},
    }


def distribution(system: Json, machine: Machine) -> Facts:
    """`system` is the fact `os`."""
    release = machine.settings("/etc/os-release") or machine.settings("/usr/lib/os-release")
    name = _DISTRIBUTIONS.get(release.get("ID", ""), system["name"])
    distro = system.get("distro", {})
    version = system.get("release", {}).get("full") or release.get("VERSION_ID", "NA")
    major, _, minor = version.partition(".")
    lsb = {
        "id": distro.get("id"),
        "description": distro.get("description"),
        "codename": distro.get("codename"),
        "release": release.get("VERSION_ID", version),
        "major_release": major,
    }
    return {
        "distribution": name,
        "distribution_version": version,
        "distribution_major_version": major,
        **({"distribution_minor_version": minor} if name == "Debian" and minor else {}),
        "distribution_release": distro.get("codename", "NA"),
        "distribution_file_parsed": True,
        "distribution_file_path": "/etc/redhat-release"
        if system["family"] == "RedHat"
        else "/etc/os-release",
        "distribution_file_variety": system["family"],
        "os_family": system["family"],
        "lsb": lsb if machine.exists("/usr/bin/lsb_release") or machine.exists("/etc/lsb-release") else {},
    }


def virtualization(task: Task, machine: Machine) -> Facts:
    found = task.facts["virtual"]
    kind, role = _VIRTUALIZATION.get(found, found), "guest" if task.facts["is_virtual"] else "host"
    if found == "physical":
        kind, role = ("kvm", "host") if machine.exists("/dev/kvm") else ("NA", "NA")
    guest_of = sorted({kind, "container"} if kind in _CONTAINERS else {kind})
    return {
        "virtualization_type": kind,
        "virtualization_role": role,
        "virtualization_tech_guest": guest_of if role == "guest" else [],
        "virtualization_tech_host": [kind] if role == "host" else [],
    }


def _user() -> Facts:
    facts: Facts = {
        "real_user_id": os.getuid(),
        "real_group_id": os.getgid(),
        "effective_user_id": os.geteuid(),
        "effective_group_id": os.getegid(),
    }
    if user := accounts.find_user(os.geteuid()):
        facts.update(user_id=user.pw_name, user_uid=user.pw_uid, user_gid=user.pw_gid)
        facts.update(user_gecos=user.pw_gecos, user_dir=user.pw_dir, user_shell=user.pw_shell)
    return facts


def _python() -> Facts:
    version = dict(zip(("major", "minor", "micro", "releaselevel", "serial"), sys.version_info))
    python = {"version": version, "version_info": list(sys.version_info), "executable": sys.executable}
    return {
        "python": {**python, "type": sys.implementation.name, "has_sslcontext": True},
        "python_version": ".".join(map(str, sys.version_info[:3])),
    }


def _selinux(state: Json) -> Facts:
    if not state["enabled"]:
        return {"status": "disabled"}
    return {
        "status": "enabled",
        "mode": state["current_mode"],
        "config_mode": state.get("config_mode", "unknown"),
        "type": state.get("config_policy", "unknown"),
        "policyvers": int(state.get("policy_version", 0)),
    }


def _is_chroot() -> bool:
    try:
        return not os.path.samefile("/", "/proc/1/root/.")
    except OSError:
        return False


def _date_time() -> Facts:
    time.tzset()  # an earlier task may have changed the zone
    now = datetime.now(timezone.utc)
    local, epoch = now.astimezone(), str(int(now.timestamp()))
    return {
        **{name: local.strftime(form) for name, form in _TIME_FORMATS.items()},
        "iso8601": now.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "iso8601_micro": now.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        "epoch": epoch,
        "epoch_int": epoch,
        "tz_dst": time.tzname[1],
    }


def _resolver(text: str) -> Facts:
    dns: Facts = {}
    for keyword, rest in re.findall(r"(?m)^(nameserver|domain|search|sortlist|options)[ \t]+(\S.*)", text):
        words = rest.split()
        if keyword == "domain":
            dns["domain"] = words[0]
        elif keyword == "options":
            dns["options"] = {
                name: value or True for name, _, value in (word.partition(":") for word in words)
            }
        else:
            dns.setdefault(keyword.replace("nameserver", "nameservers"), []).extend(words)
    return dns


def _kernel_options(text: str) -> Facts:
    options = (word.partition("=") for word in shlex.split(text, posix=False))
    return {name: value if sign else True for name, sign, value in options}
