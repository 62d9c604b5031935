import os

import pytest

from trueup.chef.ohai.attributes import Ohai
from trueup.facts.gather import gather
from trueup.facts.machine import Machine
from trueup.model.diagnostics import UnsupportedError

UNAME = os.uname_result(("Linux", "web1.example.com", "6.1.0", "#1", "x86_64"))


def ohai(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    machine = Machine(str(root), UNAME)
    return Ohai(gather(pytest.fail, machine=machine, environ={}), machine)


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        ('ID=debian\nVERSION_ID="12"', "debian debian 12"),
        ("ID=debian", "debian debian trixie/sid"),
        ('ID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"', "ubuntu debian 24.04"),
        ('ID="rhel"\nVERSION_ID="9.4"', "redhat rhel 9.4"),
        ('ID=rocky\nID_LIKE="rhel centos fedora"\nVERSION_ID="9.6"', "rocky rhel 9.6"),
        ('ID=amzn\nID_LIKE=fedora\nVERSION_ID="2023"', "amazon amazon 2023"),
        ("ID=fedora\nVERSION_ID=41", "fedora fedora 41"),
        ('ID=opensuse-leap\nID_LIKE="suse opensuse"\nVERSION_ID="15.6"', "opensuseleap suse 15.6"),
    ],
)
def test_the_platform(tmp_path, release, expected):
    found = ohai(tmp_path, {"etc/os-release": release, "etc/debian_version": "trixie/sid"})
    assert [found["platform"], found["platform_family"], found["platform_version"]] == expected.split()


def test_sizes_and_times_are_written_as_ohai_writes_them(tmp_path):
    meminfo = "MemTotal:  2048 kB\nSwapFree: 0 kB\nHugePages_Total:  4"
    found = ohai(tmp_path, {"proc/meminfo": meminfo, "proc/uptime": "90061.5 61.0"})
    assert found["memory"] == {
        "total": "2048kB",
        "swap": {"free": "0kB"},
        "hugepages": {"total": "4"},
        "directmap": {},
    }
    assert (found["uptime"], found["idletime"]) == (
        "1 day 01 hours 01 minutes 01 seconds",
        "1 minutes 01 seconds",
    )


def test_a_container_in_a_virtual_machine(tmp_path):
    found = ohai(tmp_path, {".dockerenv": "", "sys/class/dmi/id/product_name": "VirtualBox"})[
        "virtualization"
    ]
    assert (found["system"], found["role"], found["systems"]["vbox"]) == ("docker", "guest", "guest")


def test_what_ohai_would_have_is_never_nil(tmp_path):
    found = ohai(tmp_path, {"sys/class/dmi/id/bios_vendor": "Amazon EC2", "sbin/zpool": ""})
    assert (found.get("nginx"), found.get("gce"), "ec2" in found) == (None, None, True)
    for name in ("ec2", "cloud", "zpools"):
        with pytest.raises(UnsupportedError, match=name):
            found.get(name)


def test_every_attribute_of_this_host_resolves():
    found = dict(Ohai(gather(pytest.fail, environ={})))
    assert found["cpu"]["total"] == os.cpu_count()
    assert found["etc"]["passwd"]["root"]["uid"] == 0
    assert found["network"]["interfaces"]["lo"]["addresses"]["127.0.0.1"]["prefixlen"] == "8"
    assert found["filesystem"]["by_mountpoint"]["/proc"]["fs_type"] == "proc"
