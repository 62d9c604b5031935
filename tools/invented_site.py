"""The facts, catalogs and runs of a site that does not exist."""

from __future__ import annotations

import difflib
import itertools
import random
import zlib
from typing import Any

from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.diagnostics import Location
from trueup.model.refs import Ref
from trueup.model.report import Culprit, Event, ResourceResult

ROLES = ("web", "web", "web", "api", "api", "db", "cache", "queue")
PLACES = ("ams", "fra", "iad")
_SYSTEMS = [
    ("Debian", "Debian", "12.8", "6.1.0-28-amd64"),
    ("Debian", "Debian", "13.1", "6.12.43+deb13-amd64"),
    ("Ubuntu", "Debian", "24.04", "6.8.0-51-generic"),
    ("Rocky", "RedHat", "9.5", "5.14.0-503.el9_5.x86_64"),
]
# Each module's service, how many files it has, and the modules that come before it.
_MODULES = {
    "apt": (None, 14, []),
    "accounts": (None, 40, []),
    "chrony": ("chronyd", 3, ["apt"]),
    "ssh": ("sshd", 6, ["apt", "accounts"]),
    "sudo": (None, 12, ["accounts"]),
    "firewall": ("nftables", 48, ["ssh"]),
    "rsyslog": ("rsyslog", 9, ["apt"]),
    "certificates": (None, 24, ["chrony"]),
    "nginx": ("nginx", 4, ["certificates", "firewall"]),
    "php": ("php-fpm", 60, ["apt"]),
    "shop": ("shop-worker", 110, ["php", "nginx"]),
    "logrotate": (None, 30, ["rsyslog"]),
    "prometheus": ("node-exporter", 36, ["firewall"]),
}
_SITES = ("shop", "admin", "static", "status", "images", "docs")


def role_of(name: str) -> str:
    return name.partition("-")[0]


def names(count: int) -> list[str]:
    numbers = {role: itertools.count(1) for role in ROLES}
    roles = itertools.islice(itertools.cycle(ROLES), count)
    return [f"{role}-{next(numbers[role]):02}.{PLACES[at % 3]}.example.com" for at, role in enumerate(roles)]


def facts(name: str) -> dict[str, Any]:
    """As many, and about as large, as a Linux server's."""
    dice = random.Random(zlib.crc32(name.encode()))
    system, family, release, kernel = dice.choice(_SYSTEMS)
    cores, hours = dice.choice((2, 4, 8, 16)), dice.randrange(30, 5000)
    version = dict(zip(("full", "major", "minor"), (release, *release.split(".")), strict=True))
    interfaces = {device: _interface(dice) for device in ("eth0", "eth1", "lo")}
    host, _, domain = name.partition(".")
    return {
        "os": {"name": system, "family": family, "release": version, "architecture": "amd64"},
        "kernel": "Linux",
        "kernelrelease": kernel,
        "networking": {"fqdn": name, "hostname": host, "domain": domain, "interfaces": interfaces}
        | interfaces["eth0"],
        "processors": {"count": cores, "isa": "x86_64", "models": ["AMD EPYC 7543 32-Core"] * cores},
        "memory": {"system": _space(dice, cores * 4), "swap": _space(dice, 2)},
        "mountpoints": {
            path: _space(dice, 80) | {"filesystem": "ext4", "options": ["rw", "relatime"]}
            for path in (
                "/",
                "/boot",
                "/dev",
                "/dev/shm",
                "/home",
                "/run",
                "/srv",
                "/tmp",
                "/var",
                "/var/log",
            )
        },
        "disks": {"sda": {"size": "80.00 GiB", "serial": dice.randbytes(10).hex(), "type": "ssd"}},
        "dmi": {"manufacturer": "QEMU", "product": {"name": "Standard PC", "uuid": dice.randbytes(16).hex()}},
        "ssh": {
            kind: {"type": kind, "key": dice.randbytes(size).hex()}
            for kind, size in [("rsa", 270), ("ed25519", 34)]
        },
        "system_uptime": {"days": hours // 24, "seconds": hours * 3600, "uptime": f"{hours // 24} days"},
        "load_averages": {span: round(dice.random() * 2, 2) for span in ("1m", "5m", "15m")},
        "datacenter": domain.partition(".")[0],
        "is_virtual": True,
        "virtual": "kvm",
        "timezone": "UTC",
        **{f"{module}_version": f"{len(module)}.{dice.randrange(3)}.0" for module in _MODULES},
    }


def _interface(dice: random.Random) -> dict[str, Any]:
    address = {
        "ip": f"10.{dice.randrange(8)}.{dice.randrange(250)}.{dice.randrange(2, 250)}",
        "netmask": "255.255.0.0",
    }
    address |= {
        "ip6": f"fe80::{dice.randbytes(8).hex(':', 2)}",
        "mac": dice.randbytes(6).hex(":"),
        "mtu": 1500,
    }
    return address | {"bindings": [{"address": address["ip"], "netmask": address["netmask"]}]}


def _space(dice: random.Random, gibibytes: int) -> dict[str, Any]:
    total = gibibytes << 30
    used = dice.randrange(total)
    sizes = {"total": total, "used": used, "available": total - used}
    in_words = {name: f"{size / (1 << 30):.2f} GiB" for name, size in sizes.items()}
    return (
        in_words
        | {f"{name}_bytes": size for name, size in sizes.items()}
        | {"capacity": f"{used / total:.2%}"}
    )


def catalog() -> Catalog:
    """About 500 resources, in modules of the usual shape."""
    result = Catalog("invented")

    def declare(container: str | None, text: str, **parameters: Any) -> str:
        ref = Ref.parse(text)
        place = Location(f"modules/{module}/manifests/init.pp", len(result.resources) % 90 + 1)
        result.resources.append(CatalogResource(ref, parameters, [module], place))
        if container:
            result.edges.append((Ref.parse(container), ref))
        return str(ref)

    for module, (service, files, earlier) in _MODULES.items():
        main = declare(None, f"Class[{module}]", require=[f"Class[{other}]" for other in earlier])
        install = declare(main, f"Class[{module}::install]")
        config = declare(main, f"Class[{module}::config]", require=install)
        package = declare(install, f"Package[{module}]", ensure="installed")
        folder = declare(config, f"File[/etc/{module}]", ensure="directory", require=package)
        owned = {"owner": "root", "mode": "0644", "require": folder}
        if service:
            running = declare(main, f"Class[{module}::service]", require=config)
            owned["notify"] = declare(running, f"Service[{service}]", ensure="running", enable=True)
        declare(config, f"File[/etc/{module}/{module}.conf]", content="# managed by trueup\n", **owned)
        for number in range(files):
            declare(config, f"File[/etc/{module}/conf.d/{number:02}.conf]", **(owned if number < 6 else {}))
        for site in _SITES if module == "nginx" else ():
            holder = declare(config, f"Nginx::Site[{site}]", port=443)
            written = declare(holder, f"File[/etc/nginx/sites-available/{site}]", **owned)
            declare(holder, f"File[/etc/nginx/sites-enabled/{site}]", ensure="link", require=written)
    return result


def diff(before: str, after: str) -> str:
    return "".join(difflib.unified_diff(before.splitlines(True), after.splitlines(True), "before", "after"))


def drift(dice: random.Random, at: float) -> ResourceResult:
    """A change by hand, and its repair."""
    ssh = "Port 22\nPermitRootLogin {}\nPasswordAuthentication no\n"
    nginx = "user www-data;\nworker_processes {};\npid /run/nginx.pid;\n"
    ref, name, message, command, difference = dice.choice(
        [
            (
                "File[/etc/ssh/ssh.conf]",
                "content",
                "content changed",
                "vim /etc/ssh/ssh.conf",
                diff(ssh.format("yes"), ssh.format("no")),
            ),
            (
                "File[/etc/nginx/nginx.conf]",
                "content",
                "content changed",
                "sed -i s/auto/1/ nginx.conf",
                diff(nginx.format(1), nginx.format("auto")),
            ),
            ("Service[chronyd]", "ensure", "changed 'stopped' to 'running'", "systemctl stop chronyd", None),
            (
                "File[/etc/sudo/sudo.conf]",
                "mode",
                "changed '0666' to '0644'",
                "chmod 666 /etc/sudo/sudo.conf",
                None,
            ),
        ]
    )
    event = Event("success", message, name, corrective=True, diff=difference, time=at)
    culprit = Culprit(dice.randrange(900, 60000), None, command, "root", dice.choice(("on-call", "deploy")))
    return ResourceResult(
        Ref.parse(ref), events=[event], culprit=culprit, kept=difference and dice.randbytes(6).hex()
    )


def failure(at: float) -> list[ResourceResult]:
    """A change to nginx's configuration that it does not take."""
    text = "http {{\n  sendfile on;\n  {}\n  include /etc/nginx/sites-enabled/*;\n}}\n"
    difference = diff(text.format("keepalive_timeout 65;"), text.format("keepalive_timout 30;"))
    changed = Event("success", "content changed", "content", diff=difference, time=at)
    refusal = Event(
        "failure", 'could not restart: unknown directive "keepalive_timout" in nginx.conf:3', time=at
    )
    place = Location("modules/nginx/manifests/init.pp", 41)
    return [
        ResourceResult(Ref("File", "/etc/nginx/nginx.conf"), place, events=[changed]),
        ResourceResult(Ref("Service", "nginx"), place._replace(line=58), events=[refusal]),
        ResourceResult(Ref("Service", "shop-worker"), skipped=True),
    ]
