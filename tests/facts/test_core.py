import os
import threading

import pytest

from trueup.facts.core import netlink
from trueup.facts.core.netlink import Address, Link
from trueup.facts.core.network import connections, host_names
from trueup.facts.core.shapes import readable_size

RELEASE = "/etc/os-release"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {
                RELEASE: 'NAME="Debian GNU/Linux"\nID=debian\nVERSION_CODENAME=trixie',
                "/etc/debian_version": "13.1\n",
            },
            ("Debian", "Debian", "amd64", "13.1", "13", "1", "Debian", "trixie"),
        ),
        (
            {
                RELEASE: 'NAME=Ubuntu\nID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"\nVERSION_CODENAME=noble',
                "/etc/debian_version": "trixie/sid",
            },
            ("Ubuntu", "Debian", "amd64", "24.04", "24.04", None, "Ubuntu", "noble"),
        ),
        (
            {
                RELEASE: 'NAME="Linux Mint"\nID=linuxmint\nID_LIKE="ubuntu debian"\nVERSION_ID="22.1"',
                "/etc/linuxmint/info": "RELEASE=22.1\nCODENAME=xia\n",
            },
            ("Linuxmint", "Debian", "amd64", "22", "22", None, "Linuxmint", None),
        ),
        (
            {
                RELEASE: 'NAME="Rocky Linux"\nID="rocky"\nID_LIKE="rhel centos fedora"\nVERSION_ID="9.6"',
                "/etc/redhat-release": "Rocky Linux release 9.6 (Blue Onyx)\n",
            },
            ("Rocky", "RedHat", "x86_64", "9.6", "9", "6", "Rocky", "Blue Onyx"),
        ),
        (
            {
                RELEASE: 'NAME="Red Hat Enterprise Linux"\nID="rhel"\nID_LIKE="fedora"',
                "/etc/redhat-release": "Red Hat Enterprise Linux release 9.4 (Plow)",
            },
            ("RedHat", "RedHat", "x86_64", "9.4", "9", "4", "RedHatEnterprise", "Plow"),
        ),
        (
            {RELEASE: 'NAME="CentOS Stream"\nID="centos"', "/etc/redhat-release": "CentOS Stream release 9"},
            ("CentOS", "RedHat", "x86_64", "9", "9", None, "CentOSStream", None),
        ),
        (
            {
                RELEASE: 'NAME="Oracle Linux Server"\nID="ol"',
                "/etc/oracle-release": "Oracle Linux release 8.9",
            },
            ("OracleLinux", "RedHat", "x86_64", "8.9", "8", "9", "Ol", None),
        ),
        (
            {
                RELEASE: 'NAME="Amazon Linux"\nID="amzn"',
                "/etc/system-release": "Amazon Linux release 2 (Karoo)",
            },
            ("Amazon", "RedHat", "x86_64", "2", "2", None, "Amazon", "Karoo"),
        ),
        (
            {RELEASE: 'NAME="SLES"\nID="sles"\nID_LIKE="suse"\nVERSION_ID="15.5"'},
            ("SLES", "Suse", "x86_64", "15.5", "15", "5", "SUSE", "n/a"),
        ),
        (
            {RELEASE: 'NAME="openSUSE Leap"\nID="opensuse-leap"\nID_LIKE="suse opensuse"\nVERSION_ID="15.6"'},
            ("openSUSE", "Suse", "x86_64", "15.6", "15", "6", "SUSE", "n/a"),
        ),
        (
            {RELEASE: 'NAME="Alpine Linux"\nID=alpine', "/etc/alpine-release": "3.20.3"},
            ("Alpine", "Alpine", "x86_64", "3.20.3", "3", "20", None, None),
        ),
        (
            {"/usr/lib/os-release": 'NAME="Arch Linux"\r\nID=arch\r\n'},
            ("Archlinux", "Archlinux", "x86_64", "6.1.0-18-amd64", "6", "1", None, None),
        ),
        ({}, ("Linux", "Linux", "x86_64", None, None, None, None, None)),
    ],
)
def test_distributions(facts_of, files, expected):
    facts = facts_of(files)
    paths = "name family architecture release.full release.major release.minor distro.id distro.codename"
    assert tuple(facts.value(f"os.{path}") for path in paths.split()) == expected


def test_selinux(facts_of):
    files = {"/etc/selinux/config": "# SELINUX=x\nSELINUX=enforcing\nSELINUXTYPE=targeted\n"}
    assert facts_of(files).value("os.selinux") == {"enabled": False}
    assert facts_of({"/sys/fs/selinux/enforce": "0"}).value("os.selinux") == {
        "config_mode": "enforcing",
        "config_policy": "targeted",
        "current_mode": "permissive",
        "enabled": True,
        "enforced": False,
    }


@pytest.mark.parametrize(
    ("size", "text"),
    [(0, "0 bytes"), (1023, "1023 bytes"), (1024, "1.00 KiB"), (1152, "1.13 KiB"), (2**20 - 1, "1.00 MiB")],
)
def test_sizes(size, text):
    assert readable_size(size) == text


@pytest.mark.parametrize(("seconds", "text"), [(3725, "1:02 hours"), (86400, "1 day"), (259200, "3 days")])
def test_uptime(facts_of, seconds, text):
    assert facts_of({"/proc/uptime": f"{seconds}.71 9.0"}).value("system_uptime.uptime") == text


def test_processors_and_memory(facts_of):
    cpu = "processor: {}\nmodel name: Big: Chip\nphysical id: 0\ncpu MHz: 2095.2\nflags: {}\n\n"
    files = {
        RELEASE: "ID=fedora",
        "/proc/cpuinfo": "".join(cpu.format(n, "cmov cx8 fpu fxsr lm mmx sse2 syscall") for n in range(4)),
        "/proc/meminfo": "MemTotal: 4096 kB\nMemAvailable: 1024 kB\nSwapTotal: 0 kB\nHugePages_Total: 0",
    }
    for number in range(4):
        files[f"/sys/devices/system/cpu/cpu{number}/topology/thread_siblings_list"] = str(number // 2)
    facts = facts_of(files)
    assert facts["processors"] == {
        "cores": 2,
        "count": 4,
        "extensions": ["x86_64", "x86_64-v1"],
        "isa": "x86_64",
        "models": ["Big: Chip"] * 4,
        "physicalcount": 1,
        "speed": "2.10 GHz",
        "threads": 2,
    }
    assert (facts.value("memory.system.capacity"), facts.value("memory.swap")) == ("75.00%", None)
    assert (facts.value("memorysize_mb"), facts.value("processor3")) == (4.0, "Big: Chip")


def test_disks_and_partitions(facts_of):
    facts = facts_of(
        {
            "/sys/block/sda/device/model": "Disk  \n",
            "/sys/block/sda/size": "4096",
            "/sys/block/sda/queue/rotational": "0",
            "/sys/block/sda/sda1/size": "2048",
            "/sys/block/sda/sda1/dev": "8:1",
            "/sys/block/dm-0/dm/name": "vg-home",
            "/run/udev/data/b8:1": "S:disk/x\nE:ID_FS_TYPE=ext4\nE:ID_FS_LABEL_ENC=my\\x20root\n",
            "/proc/cmdline": "ro root=/dev/sda1",
            "/proc/self/mounts": "/dev/root / ext4 rw 0 0\nproc /proc proc rw 0 0\nx /a\\040b tmpfs ro,x 0 0",
        }
    )
    assert facts["disks"] == {
        "sda": {"model": "Disk", "size": "2.00 MiB", "size_bytes": 2**21, "type": "ssd"}
    }
    assert facts["partitions"] == {
        "/dev/mapper/vg-home": {"size": "0 bytes", "size_bytes": 0},
        "/dev/sda1": {
            "filesystem": "ext4",
            "label": "my root",
            "mount": "/",
            "size": "1.00 MiB",
            "size_bytes": 2**20,
        },
    }
    assert {path: mount["options"] for path, mount in facts["mountpoints"].items()} == {
        "/": ["rw"],
        "/a b": ["ro", "x"],
    }


def test_a_dead_mount_loses_only_its_own_sizes(facts_of, warnings, monkeypatch):
    real, release = os.statvfs, threading.Event()
    monkeypatch.setattr(os, "statvfs", lambda path: release.wait() if path.endswith("/nfs") else real(path))
    mounts = facts_of({"/proc/self/mounts": "s:/ /nfs nfs rw 0 0\na / ext4 rw 0 0"}, time_limit=3)[
        "mountpoints"
    ]
    release.set()
    assert mounts["/nfs"] == {"device": "s:/", "filesystem": "nfs", "options": ["rw"]}
    assert mounts["/"]["size_bytes"] > 0
    assert ["/nfs" in warning.message for warning in warnings] == [True]


DMI = "/sys/class/dmi/id"


@pytest.mark.parametrize(
    ("files", "virtual", "hypervisors"),
    [
        ({}, "physical", None),
        (
            {"/proc/1/environ": "A=b\0container=lxc\0", f"{DMI}/sys_vendor": "QEMU"},
            "lxc",
            {"lxc": {}, "kvm": {}},
        ),
        ({"/proc/1/cgroup": "1:cpu:/docker/abc\n"}, "docker", {"docker": {"id": "abc"}}),
        ({f"{DMI}/product_name": "VMware7,1"}, "vmware", {"vmware": {}}),
        (
            {f"{DMI}/bios_vendor": "Amazon EC2", f"{DMI}/sys_vendor": "Amazon"},
            "kvm",
            {"kvm": {"amazon": True}},
        ),
        ({"/sys/bus/pci/devices/0/vendor": "0x1af4"}, "kvm", {"kvm": {}}),
        ({"/proc/xen/capabilities": "control_d"}, "xen0", {"xen": {"context": "pv", "privileged": True}}),
    ],
)
def test_virtualization(facts_of, files, virtual, hypervisors):
    facts = facts_of(files)
    assert (facts["virtual"], facts.get("hypervisors")) == (virtual, hypervisors)
    assert facts["is_virtual"] == (virtual not in ("physical", "xen0"))


def test_interfaces(machine_with):
    machine = machine_with(
        {
            "/proc/net/route": "Iface Destination\neth1 00000000 0102000A 0003 0 0 0 00000000 0 0 0",
            "/proc/net/bonding/bond0": "Slave Interface: eth0\nMII: up\nPermanent HW addr: 02:00:00:00:00:aa",
            "/var/lib/dhcp/dhclient.leases": 'interface "eth1";\n option dhcp-server-identifier 10.0.2.2;',
        }
    )
    links = [
        Link(1, "eth0", 1500, "02:00:00:00:00:01", "up"),
        Link(2, "eth1", 9000, "02:00:00:00:00:02", "up"),
    ]
    addresses = [
        Address(2, "169.254.1.1", 16),
        Address(2, "10.0.2.15", 24),
        Address(2, "10.0.3.1", 24, label="eth1:1"),
        Address(2, "fe80::1", 64, 0x80),
    ]
    found = connections(machine, links, addresses)
    assert {key: found[key] for key in ("primary", "ip", "network", "ip6", "scope6", "mtu", "dhcp")} == {
        "primary": "eth1",
        "ip": "10.0.2.15",
        "network": "10.0.2.0",
        "ip6": "fe80::1",
        "scope6": "link",
        "mtu": 9000,
        "dhcp": "10.0.2.2",
    }
    assert found["interfaces"]["eth0"]["mac"] == "02:00:00:00:00:aa"
    assert found["interfaces"]["eth1:1"]["ip"] == "10.0.3.1"
    assert found["interfaces"]["eth1"]["bindings6"][0]["flags"] == ["permanent"]


def test_the_kernel_lists_the_loopback_link():
    loopback = next(link for link in netlink.read_links() if link.name == "lo")
    assert loopback.mac == "00:00:00:00:00:00"


@pytest.mark.parametrize(
    ("hostname", "canonical", "fqdn"),
    [("a.b.c", "x", "a.b.c"), ("a", "a.dns", "a.dns"), ("a", "localhost.x", "a.conf"), ("a", "", "a.conf")],
)
def test_host_names(machine_with, facts_of, hostname, canonical, fqdn):
    machine = machine_with({"/etc/resolv.conf": "search conf other\n"}, hostname=hostname)
    assert host_names(machine, facts_of(), lambda _: canonical)["fqdn"] == fqdn


def test_dead_dns_costs_only_the_domain(machine_with, facts_of, warnings):
    release = threading.Event()
    names = host_names(machine_with({}, hostname="a"), facts_of(time_limit=0.1), lambda _: release.wait())
    release.set()
    assert names == {"fqdn": "a", "hostname": "a"}
    assert "timed out" in warnings[0].message
