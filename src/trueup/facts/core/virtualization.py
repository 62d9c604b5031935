"""Which container and which hypervisor this runs in."""

from __future__ import annotations

import re

from trueup.facts.collection import Facts
from trueup.facts.core.shapes import Fact, known
from trueup.facts.machine import Machine

# By the `container` variable of process 1.
_CONTAINERS = {
    "crio": "crio",
    "docker": "docker",
    "lxc": "lxc",
    "podman": "podman",
    "systemd-nspawn": "systemd_nspawn",
}
# By a part of the firmware's product name.
_PRODUCTS = {
    "BHYVE": "bhyve",
    "Bochs": "bochs",
    "HVM domU": "xenhvm",
    "KVM": "kvm",
    "OpenBSD": "vmm",
    "OpenStack": "kvm",
    "Parallels": "parallels",
    "RHEV Hypervisor": "rhev",
    "VMware": "vmware",
    "Virtual Machine": "hyperv",
    "VirtualBox": "virtualbox",
    "oVirt Node": "ovirt",
}
_PCI_VENDORS = {
    "0x1414": "hyperv",
    "0x15ad": "vmware",
    "0x1ab8": "parallels",
    "0x1af4": "kvm",
    "0x5853": "xenhvm",
    "0x80ee": "virtualbox",
}
_KVM_CLOUDS = ("amazon", "google", "openstack")


def virtual(machine: Machine, facts: Facts) -> str:
    return next(iter(_container(machine)), None) or _hypervisor(machine) or "physical"


def is_virtual(machine: Machine, facts: Facts) -> bool:
    return virtual(machine, facts) not in ("physical", "xen0", "openvzhn")


def hypervisors(machine: Machine, facts: Facts) -> Fact:
    found = {
        name: details
        for name, details in _container(machine).items()
        if name in ("docker", "lxc", "systemd_nspawn")
    }
    hypervisor = _hypervisor(machine)
    if hypervisor in ("kvm", "gce", "ovirt", "rhev"):
        vendor = _firmware(machine, "sys_vendor").lower()
        found["kvm"] = {cloud: True for cloud in _KVM_CLOUDS if vendor.startswith(cloud)}
    elif hypervisor in ("hyperv", "virtualbox", "vmware"):
        found[hypervisor] = {}
    elif hypervisor.startswith("xen"):
        found["xen"] = {
            "context": "hvm" if hypervisor == "xenhvm" else "pv",
            "privileged": hypervisor == "xen0",
        }
    elif hypervisor.startswith("openvz"):
        found["openvz"] = {"host": hypervisor == "openvzhn", "id": int(_openvz_id(machine))}
    return found


def _container(machine: Machine) -> Fact:
    """The container's kind with what is known of it, or nothing."""
    variable = re.search(r"(?:^|\0)container=([^\0]+)", machine.text("/proc/1/environ"))
    runtime = variable[1] if variable else machine.text("/run/systemd/container")  # which anyone may read
    if runtime == "systemd-nspawn":
        return {_CONTAINERS[runtime]: known(id=machine.text("/etc/machine-id"))}
    if runtime:
        return {_CONTAINERS.get(runtime, "container_other"): {}}
    cgroups = machine.text("/proc/1/cgroup")
    if docker := re.search(r"docker/(.+)", cgroups):
        return {"docker": {"id": docker[1]}}
    if lxc := re.search(r":/lxc/([^/\n]+)", cgroups):
        return {"lxc": {"name": lxc[1]}}
    return {"docker": {}} if machine.exists("/.dockerenv") else {}


def _hypervisor(machine: Machine) -> str:
    bios, product = _firmware(machine, "bios_vendor"), _firmware(machine, "product_name")
    if "Google" in bios:
        return "gce"
    if container_id := _openvz_id(machine):
        return "openvzhn" if container_id == "0" else "openvzve"
    if "control_d" in machine.text("/proc/xen/capabilities"):
        return "xen0"
    if named := next((name for part, name in _PRODUCTS.items() if part in product), None):
        return named
    if machine.exists("/proc/xen"):
        return "xenu"
    if ("Amazon EC2" in bios and ".metal" not in product) or _firmware(machine, "sys_vendor") == "QEMU":
        return "kvm"
    return _hypervisor_by_devices(machine)


def _hypervisor_by_devices(machine: Machine) -> str:
    devices = "/sys/bus/pci/devices"
    vendors = {machine.text(f"{devices}/{device}/vendor") for device in machine.children(devices)}
    if named := next((name for vendor, name in _PCI_VENDORS.items() if vendor in vendors), None):
        return named
    clocks = machine.text("/sys/devices/system/clocksource/clocksource0/available_clocksource")
    return "kvm" if "kvm-clock" in clocks else ""


def _firmware(machine: Machine, field: str) -> str:
    return machine.text(f"/sys/class/dmi/id/{field}")


def _openvz_id(machine: Machine) -> str:
    if not machine.exists("/proc/vz") or machine.exists("/proc/lve/list"):  # CloudLinux has /proc/vz too
        return ""
    return machine.settings("/proc/self/status", ":").get("envID", "")
