"""On twin hosts, real Puppet and trueup converge one manifest of real modules to the same state."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest

from tools.catalogs.suite import OPEN_SUITE, Suite

MANIFEST = Path(__file__).parent / "data/twins.pp"
MODULES = (
    "apache apt concat inifile logrotate memcached postgresql ssh stdlib systemd vcsrepo "
    "alternatives archive datacat keystone mailalias_core nova openstacklib posix_acl sysctl"
)
# Left out: what holds a host's own name, what Puppet makes for itself, and headers with the time of day.
FILES = r"""
cd /; find etc var/www srv/{pinned,latest,more} run/shop var/lib/systemd/linger \
    \( -name .git -o -path etc/ssl -o -path etc/puppet -o -name 'host*' -o -name machine-id -o -name '*-' \) \
    -prune -o -printf '%p %y %m %u:%g %l\n' -type f -fprint /tmp/files | sort
sort /tmp/files | xargs -d '\n' grep -av '^# HEADER'
getfacl -p /srv/more/two
"""
SQL = "cd /; runuser -u postgres -- psql -Atc"
STATE = {
    "files": FILES,
    "kernel": "cat /proc/sys/net/ipv4/tcp_fin_timeout",
    "packages": "dpkg-query -W -f '${Package} ${Version} ${Status}\n'; apt-mark showmanual",
    "users": "getent passwd; getent group",
    "units": "systemctl list-unit-files --no-legend; systemctl list-units -t service --state=running --plain",
    "roles": f"{SQL} 'select rolname, rolcreatedb, rolcanlogin, rolsuper from pg_roles order by 1'",
    "databases": f"{SQL} 'select datname, datdba::regrole, encoding, datacl from pg_database order by 1'",
    "checkouts": "for each in pinned latest; do git -C /srv/$each log --format='%H %D'; done",
}


class Twin(NamedTuple):
    host: object
    first: object
    second: object


def converge(network, tool):
    host = network.up(tool, peers=True, binds=[f"{Suite(OPEN_SUITE, []).modules}:/srv/suite"])
    host.sh(f"mkdir /srv/modules; for each in {MODULES}; do ln -s /srv/suite/$each /srv/modules; done")
    host.write("/root/site.pp", MANIFEST.read_text())
    command = (tool, "apply", "/root/site.pp", "--modulepath", "/srv/modules", "--detailed-exitcodes")
    return Twin(host, *(host.run(*command, status=None, timeout=900) for _ in range(2)))


@pytest.fixture(scope="module")
def twins(network):
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda tool: converge(network, tool), ("puppet", "trueup")))


def test_the_first_run_succeeds_and_the_second_changes_nothing(twins):
    for twin in twins:
        assert twin.first.returncode == 2, twin.first.stdout + twin.first.stderr
        assert twin.second.returncode == 0, twin.second.stdout + twin.second.stderr


@pytest.mark.parametrize("part", STATE)
def test_the_hosts_end_the_same(twins, part):
    expected, actual = (twin.host.sh(STATE[part]).splitlines() for twin in twins)
    assert expected
    assert sorted(set(actual) ^ set(expected))[:20] == []  # a short answer, where there is one
    assert actual == expected


def test_the_services_work(twins):
    host = twins[1].host
    shop = host.sh("curl -si -H 'Host: store.example.com' localhost/old")
    assert "X-Shop: open" in shop
    assert shop.endswith("shop\n")
    assert host.sh("curl -s localhost:8080") == "blog\n"
    assert host.sh("PGPASSWORD=sells-things psql -h localhost -U clerk shop -Atc 'show work_mem'") == "8MB\n"
    assert host.sh("PGPASSWORD=only-reads psql -h localhost -U reporter postgres -Atc 'select 1'") == "1\n"
    assert host.sh("exec 3<>/dev/tcp/127.0.0.1/11211; echo version >&3; head -1 <&3").startswith("VERSION")
    assert host.sh("exec 3<>/dev/tcp/127.0.0.1/2222; head -1 <&3").startswith("SSH-2.0")
    assert host.sh("cat /srv/pinned/version /srv/latest/version") == "1\n2\n"
    host.sh("systemctl is-active ticker; logrotate --debug /etc/logrotate.d/shop")


def test_a_sensitive_password_is_in_no_output(twins):
    first = twins[1].first
    assert "reporter" in first.stdout
    for secret in ("only-reads", "not-for-logs"):
        assert secret not in first.stdout + first.stderr
