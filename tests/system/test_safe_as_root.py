"""Faults that users of other tools have met as root, each on a real host."""

import json

import pytest

from tools.testbed import wait_until

SECRET_STATE = "stat -c '%n %U %G %a' /root/vault /root/vault/*; cat /root/vault/*"
KEYS = """
file { '/home/mallory/.ssh': ensure => directory, owner => mallory, mode => '0700' }
file { '/home/mallory/.ssh/authorized_keys': content => "key\\n", owner => mallory, mode => '0644' }
"""
# Exchanges a real directory and file with links to root's, atomically and without pause.
SWAPPER = """
import ctypes, os
os.chdir("/home/mallory")
exchange = lambda a, b: ctypes.CDLL(None).renameat2(-100, a, -100, b, 2)
while True:
    exchange(b".ssh", b"to-vault")
    exchange(b".ssh/authorized_keys", b"to-keys")
    if not any(map(os.path.islink, ["to-keys", ".ssh/authorized_keys", "to-vault/authorized_keys"])):
        os.unlink("to-keys")
        os.symlink("/root/vault/authorized_keys", "to-keys")
"""
RACER = """
from trueup.engine.run import Engine
from trueup.engine.settings import Services
from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.refs import Ref
from trueup.model.report import Report
statuses = set()
for number in range(1500):
    wanted = {"owner": "mallory", "mode": f"06{number % 7}4", "backup": False}
    wanted.update({"content": str(number)} if number % 2 else {})
    file, report = CatalogResource(Ref("File", "/home/mallory/.ssh/authorized_keys"), wanted), Report("", "")
    with Engine("/root/race") as engine:
        engine.apply(Catalog("", resources=[file]), report, Services({}))
    statuses.add(report.status)
print(*sorted(statuses))
"""


@pytest.fixture
def vault(host):
    """Root's own files beside a fresh user. They must be the same afterwards."""
    host.sh("""
        id mallory || useradd mallory
        rm -rf /home/mallory /root/vault; install -d -o mallory /home/mallory; install -d -m 750 /root/vault
        echo "root's secret" >/root/vault/authorized_keys; chmod 600 /root/vault/authorized_keys
    """)
    before = host.sh(SECRET_STATE)
    yield
    assert host.sh(SECRET_STATE) == before


def as_mallory(host, script):
    host.run("runuser", "-u", "mallory", "--", "sh", "-ec", f"cd; {script}")


@pytest.mark.usefixtures("vault")
@pytest.mark.parametrize(
    "trap", ["ln -s /root/vault .ssh", "mkdir .ssh; ln -s /root/vault/authorized_keys .ssh/"]
)
def test_a_managed_link_is_replaced_and_not_followed(host, trap):
    as_mallory(host, trap)
    assert "secret" not in host.apply(KEYS, "--diff").stdout
    assert (
        host.sh("cd /home/mallory; stat -c '%U %F' .ssh .ssh/*")
        == "mallory directory\nmallory regular file\n"
    )


@pytest.mark.usefixtures("vault")
@pytest.mark.parametrize(
    "manifest",
    [
        "file { '/home/mallory/.ssh/authorized_keys': content => 'key', owner => mallory }",
        "file { '/home/mallory/.ssh/new': ensure => directory }",
        "file { '/home/mallory/.ssh/authorized_keys': ensure => absent }",
        "file { '/home/mallory/.ssh': links => follow, recurse => true, owner => mallory }",
        "file { '/home/mallory/copy': source => '/home/mallory/.ssh/authorized_keys', mode => '0644' }",
        "file_line { 'key': path => '/home/mallory/keys', line => 'key' }",
        "ini_setting { 'key': path => '/home/mallory/keys', setting => 'a', value => 'b' }",
        "tidy { '/home/mallory/.ssh/authorized_keys': }",
    ],
)
def test_a_user_s_link_to_root_s_files_is_refused(host, manifest):
    as_mallory(host, "ln -s /root/vault .ssh; ln -s /root/vault/authorized_keys keys")
    result = host.apply(manifest, "--diff", status=4)
    assert "refusing to follow /home/mallory/" in result.stderr
    assert "secret" not in result.stdout + result.stderr


@pytest.mark.usefixtures("vault")
def test_a_hard_link_in_a_user_s_folder_is_not_handed_over(host):
    host.sh("ln /root/vault/authorized_keys /home/mallory/notes")
    assert "hard link" in host.apply("file { '/home/mallory/notes': owner => mallory }", status=4).stderr


@pytest.mark.usefixtures("vault")
def test_a_swap_between_check_and_write_never_reaches_the_target(host):
    as_mallory(host, "mkdir .ssh; touch .ssh/authorized_keys")
    as_mallory(
        host,
        "ln -s /root/vault to-vault; ln -s /root/vault/authorized_keys to-keys",
    )
    host.write("/tmp/swapper.py", SWAPPER)
    host.sh("systemd-run --unit swapper --uid mallory python3 /tmp/swapper.py")
    try:
        statuses = host.run("/opt/trueup/bin/python", "-c", RACER).stdout.split()
    finally:
        host.sh("systemctl stop swapper")
    assert {"changed", "failed"} <= set(statuses)  # so the race was both won and lost


def test_a_user_s_link_to_their_own_folder_works(host, vault):
    as_mallory(host, "mkdir release-1; ln -s release-1 current")
    host.apply("file { '/home/mallory/current/config': content => 'x' }")
    assert host.read("/home/mallory/release-1/config") == "x"


def test_a_full_disk_leaves_the_old_bytes_and_no_litter(host):
    host.sh("mkdir /small; mount -t tmpfs -o size=64k none /small; echo old >/small/file")
    host.sh("cat /dev/zero >/small/filler", status=1)
    result = host.apply("file { ['/small/file', '/small/new']: content => 'new' }", status=4)
    assert "/small/file: No space left on device" in result.stderr
    assert host.sh("ls -A /small; cat /small/file") == "file\nfiller\nold\n"


def test_a_replaced_file_keeps_its_owner_mode_acl_and_attributes_and_can_be_restored(host):
    acl = "0200000001000600ffffffff020004003930000004000000ffffffff10000400ffffffff20000000ffffffff"
    host.sh("mkdir /srv/shared; cd /srv/shared; echo old >kept; echo old >plain; chown daemon:games kept")
    marks = f"""
import os
os.setxattr("/srv/shared/kept", "system.posix_acl_access", bytes.fromhex("{acl}"))
os.setxattr("/srv/shared/kept", "user.note", b"mine")
os.setxattr("/srv/shared", "system.posix_acl_default", bytes.fromhex("{acl}"))
"""
    host.run("python3", "-c", marks)
    show = """
import glob, os
for path in sorted(glob.glob("/srv/shared/*")):
    status = os.stat(path)
    print(status.st_mode, status.st_uid, status.st_gid)
    print(sorted((name, os.getxattr(path, name)) for name in os.listxattr(path)))
"""
    before = host.run("python3", "-c", show).stdout
    host.apply("file { ['/srv/shared/kept', '/srv/shared/plain']: content => 'new' }")
    assert (host.run("python3", "-c", show).stdout, host.read("/srv/shared/kept")) == (before, "new")
    host.run("trueup", "filebucket", "restore", "/srv/shared/kept")
    assert (host.run("python3", "-c", show).stdout, host.read("/srv/shared/kept")) == (before, "old\n")


def test_a_killed_run_leaves_no_lock_and_the_next_delivers_its_refresh_once(host):
    manifest = """
    file { '/etc/app.conf': content => 'new' }
    -> exec { 'crash': command => '/bin/touch /tmp/crashed; kill -9 $PPID', creates => '/tmp/crashed' }
    -> exec { '/bin/echo restart >>/tmp/restarts': refreshonly => true, subscribe => File['/etc/app.conf'] }
    """
    assert host.apply(manifest, status=None).returncode not in (0, 2)
    assert host.sh("cat /etc/app.conf; test ! -e /tmp/restarts") == "new"
    host.apply(manifest)
    host.apply(manifest, status=0)
    assert host.read("/tmp/restarts") == "restart\n"


def test_a_second_run_is_refused_and_a_stopped_run_counts_as_failed(host):
    slow = (
        "exec { '/bin/touch /tmp/started; until [ -e /tmp/go ]; do sleep 0.1; done': } -> notify { 'late': }"
    )
    host.write("/root/slow.pp", slow)
    host.sh("systemd-run --unit slow trueup apply /root/slow.pp --report /tmp/slow.json")
    wait_until(lambda: host.sh("ls /tmp").count("started"), "the first run")
    assert "another run" in host.apply("notify { 'second': }", status=1).stderr
    host.sh("systemctl kill --kill-whom main slow; touch /tmp/go")
    wait_until(lambda: host.sh("systemctl is-active slow", status=None) == "failed\n", "the first run's end")
    report = json.loads(host.read("/tmp/slow.json"))
    assert (report["status"], "Notify[late]" in report["resource_statuses"]) == ("failed", False)


def test_a_file_that_is_not_utf8_with_diffs_in_the_c_locale(host):
    host.sh(r"printf 'caf\351\n' >/tmp/latin; printf 'th\351\n' >/tmp/wanted")
    host.write(
        "/root/c.pp", "file { '/tmp/latin': source => '/tmp/wanted' } file { '/tmp/é': content => 'é' }"
    )
    output = host.sh(
        "LANG=C LC_ALL=C trueup apply /root/c.pp --diff --report /tmp/c.json; cmp /tmp/latin /tmp/wanted"
    )
    assert "-caf\\xe9" in output
    assert (json.loads(host.read("/tmp/c.json"))["status"], host.read("/tmp/é")) == ("changed", "é")


def test_a_command_runs_as_its_user_with_that_user_s_groups_only(host):
    host.sh("useradd --groups games worker")
    host.apply("""
    exec { '/bin/id -Gn >/tmp/own; id -un >>/tmp/own': user => worker }
    exec { '/bin/id -gn >/tmp/given': user => worker, group => mail }
    """)
    assert host.sh("cat /tmp/own /tmp/given") == "worker games\nworker\nmail\n"


def test_changing_the_owner_keeps_a_managed_set_id_mode(host):
    host.sh("install -m 4755 /dev/null /tmp/tool; ln -s tool /tmp/tool-link")
    manifest = """
    file { '/tmp/tool': owner => daemon, group => 60, mode => '4755' }
    file { '/tmp/tool-link': owner => games }
    """
    host.apply(manifest)
    host.apply(manifest, status=0)
    assert host.sh("stat -c '%U %G %a' /tmp/tool /tmp/tool-link") == "daemon games 4755\ngames root 777\n"
