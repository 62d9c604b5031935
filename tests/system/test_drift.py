"""`trueup apply --watch` on a real host, against real editors, package managers, systemd and sudo."""

import json

import pytest

from tools.testbed import wait_until

MANIFEST = """
package { ['cron', 'sudo', 'tree']: }
service { 'cron': ensure => running, enable => true, require => Package[cron] }
file { '/etc/default/cron': content => "READ_ENV=yes\\n", require => Package[cron], notify => Service[cron] }
file { ['/etc/motd', '/etc/shipped.conf', '/etc/edited.conf']: content => "managed\\n" }
user { 'ada': ensure => present, shell => '/bin/sh' }
file { '/etc/sudoers.d/ada': content => "ada ALL=(ALL) NOPASSWD: ALL\\n", mode => '0440' }
"""
# Its postinst fails if the file is put back while dpkg is still at work.
UPGRADE = """
mkdir -p /tmp/p/{DEBIAN,etc}; cd /tmp
printf 'Package: p\\nVersion: 2\\nArchitecture: all\\nMaintainer: t\\nDescription: t\\n' >p/DEBIAN/control
echo packaged >p/etc/shipped.conf
printf '#!/bin/sh\\nsleep 1; grep -q packaged /etc/shipped.conf\\n' | install /dev/stdin p/DEBIAN/postinst
dpkg-deb --build p; dpkg --install p.deb
"""


@pytest.fixture(scope="module")
def node(host):
    host.apply(MANIFEST)
    host.run("systemd-run", "--unit", "watch", "trueup", "apply", "--watch", "/root/manifest.pp")
    wait_until(lambda: "corrected 0 of" in host.sh("journalctl -u watch"), "the first run")
    return host


def until(node, script):
    wait_until(lambda: node.run("bash", "-c", script, status=None).returncode == 0, script)


def entries(node, resource):
    def found():
        journal = json.loads(node.sh("trueup drift --json --last 99"))
        return [entry for entry in journal if entry["resource"] == resource]

    wait_until(found, f"{resource} in the journal")
    return found()


def test_an_editor_that_saves_by_rename(node):
    node.sh("cd /etc; sed -i s/managed/edited/ edited.conf")
    until(node, "grep -q managed /etc/edited.conf")
    [entry] = entries(node, "File[/etc/edited.conf]")
    assert node.sh(f"trueup drift --recover {entry['id']}") == "edited\n"


def test_the_user_behind_sudo_is_named(node):
    node.run("runuser", "-u", "ada", "--", "sudo", "sh", "-c", "echo mine >/etc/motd; sleep 1")
    culprit = entries(node, "File[/etc/motd]")[0]["culprit"]
    assert (culprit["login"], culprit["user"], "echo mine" in culprit["command"]) == ("ada", "root", True)


def test_a_package_upgrade_is_left_to_finish(node):
    node.sh(UPGRADE)
    until(node, "grep -q managed /etc/shipped.conf")
    assert entries(node, "File[/etc/shipped.conf]")[0]["culprit"]["program"] == "dpkg"


@pytest.mark.parametrize(
    ("tamper", "repaired"),
    [
        ("systemctl stop cron", "systemctl is-active cron"),
        ("systemctl disable cron", "systemctl is-enabled cron"),
        ("dpkg --remove tree", "test -x /usr/bin/tree"),
        ("usermod --shell /bin/false ada", "getent passwd ada | grep -q /bin/sh"),
    ],
)
def test_units_packages_and_users_are_repaired(node, tamper, repaired):
    node.sh(tamper)
    until(node, repaired)


def test_a_restart_by_hand_is_no_drift(node):
    before = len(entries(node, "Service[cron]"))
    node.sh("systemctl restart cron; sleep 1")
    assert len(entries(node, "Service[cron]")) == before


def test_a_fight_does_not_restart_the_service_in_a_loop(node):
    def restarts():
        return node.sh("journalctl -u watch").count("changed Service[cron]: refreshed")

    node.sh("for i in $(seq 30); do echo '# theirs' >/etc/default/cron; sleep 0.2; done")
    assert 1 <= restarts() <= 5
    assert "fight" in [entry["action"] for entry in entries(node, "File[/etc/default/cron]")]
