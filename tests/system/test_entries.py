"""Accounts and the entries of system files, applied by trueup and by real Puppet on twin hosts."""

from difflib import ndiff

import pytest

PREPARE = r"""
apt-get install -qy cron
mkdir -p /etc/yum.repos.d /mnt/scratch '/mnt/a b' /srv/tree/etc
printf '# kept\nMAILTO=root\n@daily /bin/stranger\n' | crontab -
printf '# theirs\n[old]\nname=Old\nenabled=1\ngpgkey=file:///a\n  file:///b\nodd=1\n' >/etc/yum.repos.d/a.repo
printf '[gone]\nname=Gone\n' >>/etc/yum.repos.d/a.repo
printf '127.0.0.1\tlocalhost\n10.0.0.1\tfirst\n10.0.0.2\tsecond\n' >/srv/tree/etc/hosts
"""
FIRST = r"""
group { 'staffers': gid => 2000; 'extra': gid => 2001; 'daemons': system => true }
user { 'ann':
  uid => 2000, gid => 'staffers', groups => ['extra', 'adm'], comment => 'Änn Smith', shell => '/bin/bash',
  managehome => true, password => '$6$a$b', password_max_age => 90, expiry => '2040-02-03',
}
user { 'daemons': ensure => present, system => true, home => '/var/empty' }
ssh_authorized_key {
  'ann at work': user => ann, type => ed25519, key => 'AAAA1', options => ['no-pty', 'command="a, b"'];
  'ann at home': user => ann, type => 'ssh-rsa', key => 'AAAA2';
}
sshkey { 'db.example.com': type => rsa, key => 'AAAA3', host_aliases => ['db', '10.0.0.9'] }
sshkey { 'db.example.com@ssh-ed25519': key => 'AAAA4' }
Host { target => '/etc/more-hosts' }
host { 'db.example.com': ip => '10.0.0.9', host_aliases => ['db', 'sql'], comment => 'note' }
host { 'six': ip => '2001:db8::1' }
cron {
  'backup': command => '/bin/backup', hour => [2, 14], minute => '*/5', weekday => 'Monday',
    environment => 'A=b';
  'boot': command => '/bin/boot', special => reboot, user => ann;
}
mount {
  '/mnt/scratch/': ensure => mounted, device => tmpfs, fstype => tmpfs, options => 'size=1m';
  '/mnt/a b': ensure => present, device => 'server:/a b', fstype => nfs, pass => 2;
}
yumrepo {
  'new': baseurl => 'https://example.com/$basearch', descr => 'New', enabled => true, gpgcheck => 0;
  'old': enabled => 0, priority => 5;
}
augeas { 'hosts':
  root => '/srv/tree', incl => '/etc/hosts', lens => 'Hosts.lns',
  onlyif => "match *[canonical = 'third'] size == 0",
  changes => [
    'ins 01 after 1', 'set 01/ipaddr 10.0.0.3', "set 01/canonical 'third'", "rm *[canonical = 'first']",
    "defnode n *[canonical='second']/alias[.='two'] two", 'setm *[count(alias)=0] alias any',
  ],
}
augeas { 'sshd': context => '/files/etc/ssh/sshd_config', changes => 'set X11Forwarding no' }
"""
SECOND = r"""
group { 'extra': gid => 2002 }
user { 'ann':
  groups => ['extra', 'users'], membership => inclusive, shell => '/bin/sh', comment => '',
  password_max_age => -1, password_warn_days => 3, expiry => absent, purge_ssh_keys => true,
}
user { 'daemons': ensure => absent }
ssh_authorized_key { 'ann at work': user => ann, key => 'AAAA5' }
sshkey { 'db.example.com@ssh-rsa': ensure => absent }
host { 'db.example.com': host_aliases => [], ip => '10.0.0.8', target => '/etc/more-hosts' }
host { 'six': ensure => absent, target => '/etc/more-hosts' }
cron { 'backup': minute => absent, environment => ['B=c', 'D=e'] }
resources { 'cron': purge => true }
mount { '/mnt/scratch': ensure => mounted, options => 'size=2m'; '/mnt/a b': ensure => absent }
yumrepo { 'new': ensure => absent; 'gone': ensure => absent; 'old': gpgkey => absent, enabled => 'no' }
augeas { 'hosts':
  root => '/srv/tree', context => '/files/etc/hosts',
  onlyif => "values *[canonical='second']/alias include two",
  changes => ["mv *[canonical='second']/alias *[canonical='third']/alias", 'touch 1/alias'],
}
"""
# Puppet heads its files with a dated comment, and leaves blank lines and empty columns behind.
STATE = r"""
shopt -s nullglob
{ cat /etc/{passwd,group,shadow,fstab,more-hosts} /etc/ssh/{ssh_known_hosts,sshd_config} /etc/yum.repos.d/* \
      /srv/tree/etc/* /home/ann/.ssh/*
  crontab -l; crontab -l -u ann; grep /mnt/scratch /proc/mounts
  stat -c '%n %U %G %a' /home/ann /home/ann/.ssh /home/ann/.ssh/* /etc/yum.repos.d/* /etc/ssh/ssh_known_hosts
} | grep -v -e '^# HEADER' -e '^$' | tr -s '\t'
"""


@pytest.fixture(scope="module")
def twins(network):
    hosts = network.up("ours", peers=True), network.up("theirs", peers=True)
    for host in hosts:
        host.sh(PREPARE)
    return hosts


def test_trueup_reaches_puppets_state_and_takes_over_its_files(twins):
    ours, theirs = twins
    for manifest in (FIRST, SECOND):
        theirs.write("/root/manifest.pp", manifest)
        theirs.run("puppet", "apply", "--detailed-exitcodes", "/root/manifest.pp", status=2)
        ours.apply(manifest)
        differences = ndiff(ours.sh(STATE).splitlines(), theirs.sh(STATE).splitlines())
        assert "\n".join(line for line in differences if not line.startswith(" ")) == ""
        ours.apply(manifest, status=0)
        theirs.apply(manifest, status=0)


def test_purging_jobs_spares_one_that_is_adopted(twins):
    host = twins[0]
    host.run("crontab", "-", stdin="@daily /bin/a\n5 4 * * * /bin/b\n@daily /bin/a\n@daily /bin/c\n")
    host.apply("cron { 'mine': command => '/bin/b', minute => 5 } resources { 'cron': purge => true }")
    assert host.sh("crontab -l") == "5 4 * * * /bin/b\n"


def test_a_hosts_file_that_is_a_mount_point_is_written_in_place(twins):
    host = twins[0]
    host.sh("echo '::1  a long line' >/tmp/outside; touch /srv/hosts; mount --bind /tmp/outside /srv/hosts")
    host.apply("host { 'a': host_aliases => [], target => '/srv/hosts' }")
    assert host.read("/tmp/outside") == "::1\ta\n"


def test_unmounting_keeps_or_removes_the_line(twins):
    host = twins[0]
    mount = "mount {{ '/mnt/scratch': ensure => {}, device => tmpfs, fstype => tmpfs }}"
    for ensure, places in (("unmounted", 1), ("mounted", 2), ("absent", 0)):
        host.apply(mount.format(ensure))
        host.apply(mount.format(ensure), status=0)
        assert host.sh("cat /etc/fstab /proc/mounts").count("/mnt/scratch") == places


def test_augeas_keeps_a_sensitive_edit_out_of_its_errors(twins):
    changes = "Sensitive(\"set 1/ipaddr x\\nset 1/canonical 'hunter 2'\\nset '1/(hunter' x\")"
    edit = f"augeas {{ 'a': incl => '/etc/hosts', lens => 'Hosts.lns', changes => {changes} }}"
    done = twins[0].apply(edit, status=4)
    assert "hunter" not in done.stdout + done.stderr


def test_augeas_shows_a_diff_under_noop_and_touches_nothing(twins):
    host = twins[0]
    host.write("/srv/noop/hosts", "10.0.0.1 old\n")
    edit = "augeas { 'a': incl => '/srv/noop/hosts', lens => 'Hosts.lns', changes => 'set 1/canonical new' }"
    assert "-10.0.0.1 old\n+10.0.0.1 new" in host.apply(edit, "--noop", "--diff").stdout.replace(
        "\n    ", "\n"
    )
    assert host.sh("ls -A /srv/noop; cat /srv/noop/hosts") == "hosts\n10.0.0.1 old\n"


@pytest.mark.parametrize(
    ("content", "lens", "change", "complaint"),
    [
        ("not-a-line\n", "Hosts.lns", "set 1/ipaddr 10.0.0.1", "/srv/bad/hosts:2: parse"),
        ("10.0.0.1 a\n", "Hosts.lns", "set 1/nonsense x", "put_failed"),
        ("10.0.0.1 a\n", "Nowhere.lns", "set 1/canonical b", "Nowhere"),
        ("10.0.0.1 a\n", "Hosts.lns", "set 1[ x", "brackets"),
    ],
)
def test_augeas_says_why_it_cannot_edit_and_loses_nothing(twins, content, lens, change, complaint):
    host = twins[0]
    host.write("/srv/bad/hosts", content)
    edit = f"augeas {{ 'a': incl => '/srv/bad/hosts', lens => '{lens}', changes => '{change}' }}"
    assert complaint in host.apply(edit, status=4).stderr
    assert host.sh("ls -A /srv/bad; cat /srv/bad/hosts") == f"hosts\n{content}"
