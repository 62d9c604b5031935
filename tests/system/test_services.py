"""Service providers against real systemd, init scripts and processes."""

UNIT = "[Service]\nExecStart=/bin/sleep {seconds}\n"
INSTALLABLE = UNIT + "[Install]\nWantedBy=multi-user.target\n"
INIT_SCRIPT = """#!/bin/sh
### BEGIN INIT INFO
# Provides: old
# Default-Start: 2 3 4 5
# Default-Stop: 0 1 6
### END INIT INFO
echo $1 >>/tmp/old.log
case $1 in start) touch /run/old;; stop) rm -f /run/old;; status) test -e /run/old;; esac
"""


def converge(host, manifest):
    host.apply(manifest)
    host.apply(manifest, status=0)


def state(host, name):
    return tuple(host.sh(f"systemctl is-active {name} || true; systemctl is-enabled {name} || true").split())


def test_starting_enabling_masking_and_back(host):
    host.write("/usr/lib/systemd/system/plain.service", INSTALLABLE.format(seconds=1000))
    for attributes, expected in {
        "ensure => running, enable => true": ("active", "enabled"),
        "ensure => stopped, enable => mask": ("inactive", "masked"),
        "ensure => true, enable => true": ("active", "enabled"),
        "enable => false": ("active", "disabled"),
    }.items():
        converge(host, f"service {{ 'plain': {attributes} }}")
        assert state(host, "plain") == expected


def test_services_cannot_be_purged(host):
    done = host.apply("resources { 'service': purge => true }", "--noop", status=4)
    assert "the type service has no ensure => absent" in done.stderr
    assert "would change" not in done.stdout


def test_units_that_cannot_be_enabled_and_missing_ones_are_stable(host):
    host.write("/etc/systemd/system/static.service", UNIT.format(seconds=1000))
    host.write(
        "/etc/systemd/system/indirect.service", UNIT.format(seconds=1) + "[Install]\nAlso=static.service\n"
    )
    assert [state(host, name)[1] for name in ("static", "indirect")] == ["static", "indirect"]
    for enable in ("true", "false"):
        host.apply(f"service {{ ['static', 'indirect']: enable => {enable} }}", status=0)
    host.apply(
        "service { 'missing': ensure => stopped, enable => false; 'dbus': ensure => running }", status=0
    )


def test_a_changed_unit_is_reloaded_and_restarted_once_and_only_if_running(host):
    def apply(seconds, ensure):
        unit = UNIT.format(seconds=seconds) + "ExecStartPre=/bin/sh -c 'echo >>/tmp/starts'\n"
        file = f"""file {{ '/etc/systemd/system/fresh.service': content => "{unit}" }}"""
        converge(host, f"{file} ~> service {{ 'fresh': ensure => {ensure} }}")
        return len(host.read("/tmp/starts"))

    assert [apply(1001, "running"), apply(1002, "running")] == [1, 2]
    assert "sleep\0001002" in host.sh("cat /proc/$(systemctl show -P MainPID fresh)/cmdline")
    assert [apply(1003, "stopped"), apply(1004, "undef")] == [2, 2]


def test_a_failure_quotes_the_journal_and_a_name_is_never_an_option(host):
    host.write(
        "/etc/systemd/system/bad.service", "[Service]\nType=oneshot\nExecStart=/bin/ls /no/such/cause\n"
    )
    failed = host.apply("service { ['bad', '--version']: ensure => running }", status=4)
    assert "/no/such/cause" in failed.stderr
    assert "--version.service not found" in failed.stderr


def test_an_init_script_under_systemd_and_on_its_own(host):
    host.write("/etc/init.d/old", INIT_SCRIPT)
    host.sh("chmod +x /etc/init.d/old")
    for enable, link in (("true", "S01old"), ("false", "K01old")):
        converge(host, f"service {{ 'ssh': enable => true; 'old': enable => {enable} }}")
        assert link in host.sh("ls /etc/rc2.d").split()
    service = "service { 'old': ensure => running, enable => true, provider => debian }"
    converge(host, service)
    host.apply(f"notify {{ 'change': }} ~> {service}")
    assert host.sh("grep -v status /tmp/old.log").split() == ["start", "stop", "start"]


def test_plain_commands_and_a_pattern(host):
    service = """service {{ 'nap':
        ensure => {}, provider => base, start => 'setsid sleep 4321 &', pattern => '^sleep 4321$' }}"""
    count = "cat /proc/[0-9]*/cmdline | grep -acP 'sleep\\x004321' || true"
    converge(host, service.format("running"))
    assert host.sh(count) == "1\n"
    converge(host, service.format("stopped"))
    assert host.sh(count) == "0\n"
