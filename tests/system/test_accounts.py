"""Users, groups and their keys, on a real host. tests/system/test_entries.py compares them with Puppet's."""

import pytest

KEY = "ssh_authorized_key {{ 'k': user => '{user}', type => rsa, key => 'AAAA{key}' }}"


def converge(host, manifest):
    first = host.apply(manifest)
    host.apply(manifest, status=0)
    return first


def test_a_password_is_in_no_output_report_or_argument(host):
    host.write(
        "/usr/local/sbin/usermod", '#!/bin/sh\necho "$@" >>/tmp/arguments\nexec /usr/sbin/usermod "$@"\n'
    )
    host.sh("chmod +x /usr/local/sbin/usermod; useradd secretive")
    manifest = "user { 'secretive': password => '$6$salt$hunter2', comment => '--root' }"
    done = host.apply(manifest, "--diff", "--report", "/tmp/report.json")
    assert "hunter2" not in done.stdout + done.stderr + host.sh("cat /tmp/report.json /tmp/arguments")
    assert "secretive:$6$salt$hunter2:" in host.read("/etc/shadow")
    assert ":--root:" in host.sh("getent passwd secretive")


def test_members_join_whichever_comes_first_and_leave_with_their_group(host):
    converge(
        host,
        "group { 'team': members => ['late', 'daemon'] } user { 'late': gid => 'team', managehome => true }",
    )
    assert host.sh("getent group team").endswith(":daemon,late\n")
    converge(host, "group { 'team': members => ['late'], auth_membership => true }")
    assert host.sh("getent group team").endswith(":late\n")
    converge(
        host,
        "group { 'team': ensure => absent }"
        "user { 'late': ensure => absent, gid => 'team', managehome => true }",
    )
    host.sh("! getent group team && ! getent passwd late && test ! -e /home/late")


def test_a_bad_shell_or_name_fails_that_user_alone(host):
    users = "'a': shell => '/no/shell'; 'b': shell => ''; '-D': ensure => present; 'fine': ensure => present"
    failed = host.apply(f"user {{ {users} }}", status=6)
    assert "/no/shell" in failed.stderr
    assert host.sh("getent passwd a b fine | cut -d: -f1") == "fine\n"


def test_purging_keys_spares_only_those_that_are_managed_for_that_user(host):
    lines = [
        "# mine",
        "ssh-rsa AAAA1 k",
        "ssh-rsa AAAAforged k",
        "pty ssh-rsa AAAA1 k",
        "ssh-rsa AAAA2",
        "no-pty ssh-rsa AAAA3",
        "ssh-rsa AAAA4 o",
    ]
    host.sh("useradd -m tidy; useradd -m other")
    host.write("/home/tidy/.ssh/authorized_keys", "\n".join(lines) + "\n")
    host.sh("chown -R tidy: /home/tidy")
    elsewhere = "ssh_authorized_key { 'o': user => 'other', type => rsa, key => 'AAAA4' }"
    converge(host, "user { 'tidy': purge_ssh_keys => true }" + KEY.format(user="tidy", key=1) + elsewhere)
    assert host.read("/home/tidy/.ssh/authorized_keys") == "# mine\nssh-rsa AAAA1 k\n"


@pytest.mark.parametrize("home", ["/home/moved/", "/srv/moved"])
def test_purging_keys_spares_a_managed_one_however_the_home_is_spelled_or_moved(host, home):
    host.sh("id moved || (useradd -m moved && ln -s /home/moved /srv/moved)")
    key = KEY.format(user="moved", key=1)
    host.apply("user { 'moved': home => '/home/moved' }" + key, status=None)
    manifest = f"user {{ 'moved': home => '{home}', purge_ssh_keys => true }}" + key
    assert "removed" not in host.apply(manifest, status=(0, 2)).stdout
    host.apply(manifest, status=0)


def test_keys_in_a_directory_of_roots(host):
    host.sh("useradd central; mkdir /etc/ssh/keys")
    key = "ssh_authorized_key {{ 'k': user => central, type => rsa, key => '{}', {} }}"
    key = "Ssh_authorized_key {{ target => '/etc/ssh/keys/c' }}" + key
    host.apply(key.format("AAAA1", ""), status=4)
    converge(host, key.format("AAAA1", "drop_privileges => false"))
    converge(host, key.format("AAAA2", ""))
    assert host.sh("stat -c '%U %a' /etc/ssh/keys/c; cat /etc/ssh/keys/c") == "central 600\nssh-rsa AAAA2 k\n"


@pytest.fixture(scope="module")
def guarded(host):
    """Checks that root's file is as it was, and that nothing of it has reached the user's home."""
    host.sh(
        "useradd -m swapper; mkdir /srv/guarded;"
        "(umask 077; echo 'ssh-rsa PRIVATE x' >/srv/guarded/authorized_keys)"
    )
    describe = "cd /srv/guarded; stat -c '%n %U %a %i' . $(ls -A); cat authorized_keys"
    before = host.sh(describe)

    def check():
        assert host.sh(describe) == before
        assert host.sh("find /home/swapper -type f -user swapper -exec grep -l PRIVATE {} + || true") == ""

    return check


@pytest.mark.parametrize(
    "swap",
    [
        "runuser -u swapper -- ln -s /srv/guarded .ssh",
        "runuser -u swapper -- sh -c 'mkdir .ssh; ln -s /srv/guarded/authorized_keys .ssh/'",
        "runuser -u swapper -- mkdir .ssh; ln /srv/guarded/authorized_keys .ssh/",
    ],
)
def test_a_link_to_roots_file_gets_the_user_nothing(host, guarded, swap):
    host.sh(f"cd /home/swapper; rm -rf .ssh; {swap}")
    host.apply(KEY.format(user="swapper", key=1), status=4)
    guarded()


@pytest.mark.parametrize("swapped", [".ssh", ".ssh/authorized_keys"])
def test_nor_does_a_swap_between_check_and_write(host, guarded, swapped):
    script = f"""
import os
from trueup.host import files
from trueup.cli.main import main
replace = files.replace
def swap_then_replace(entry, *arguments, **options):
    if entry.name == "authorized_keys":
        os.rename("/home/swapper/{swapped}", "/home/swapper/moved")
        os.symlink("/srv/guarded{swapped.removeprefix(".ssh")}", "/home/swapper/{swapped}")
    replace(entry, *arguments, **options)
files.replace = swap_then_replace
main(["apply", "-e", {KEY.format(user="swapper", key=2)!r}])
"""
    host.sh("cd /home/swapper; rm -rf .ssh moved")
    host.apply(KEY.format(user="swapper", key=1))
    host.run("/opt/trueup/bin/python", "-c", script)
    host.sh("test -e /home/swapper/moved")
    guarded()
