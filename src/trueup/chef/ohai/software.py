"""What only other programs can tell: packages, languages, Docker, and the settings of systemd and libc."""

from __future__ import annotations

import json
import re

from trueup.facts.collection import Facts
from trueup.facts.core.shapes import Fact, known
from trueup.facts.machine import Machine
from trueup.host.commands import Command, run, which
from trueup.model.diagnostics import UnsupportedError

_SECONDS = 20.0
_DPKG_FIELDS = {"version": "${Version}", "arch": "${Architecture}", "status": "${db:Status-Status}"}
_RPM_FIELDS = {
    "epoch": "%{EPOCHNUM}",
    "version": "%{VERSION}",
    "release": "%{RELEASE}",
    "installdate": "%{INSTALLTIME}",
    "arch": "%{ARCH}",
}
_RUBY_PROGRAM = (
    'puts [RUBY_VERSION, RUBY_PLATFORM, RbConfig::CONFIG["bindir"], RbConfig.ruby, Gem.dir].join(" ")'
)
# A command, and a pattern for what it prints whose groups are the attribute's keys.
_LANGUAGES = {
    "elixir": (["elixir", "-v"], r"Elixir (?P<version>\S+)"),
    "erlang": (["erl", "+V"], r"version (?P<erts_version>\S+)"),
    "go": (["go", "version"], r"go(?P<version>\d\S*)"),
    "groovy": (["groovy", "-v"], r"Version: (?P<version>\S+).*JVM: (?P<jvm>\S+)"),
    "java": (["java", "-mx64m", "-version"], r'version "(?P<version>[^"]+)"'),
    "lua": (["lua", "-v"], r"Lua (?P<version>\S+)"),
    "mono": (["mono", "-V"], r"version (?P<version>\S+)"),
    "nodejs": (["node", "-v"], r"v(?P<version>\S+)"),
    "perl": (
        ["perl", "-V:version", "-V:archname"],
        r"version='(?P<version>.+)';\narchname='(?P<archname>.+)'",
    ),
    "php": (["php", "-v"], r"PHP (?P<version>\S+)(?:.*built: (?P<builddate>[^)]+))?"),
    "python": (
        ["python", "-c", "import sys; print(sys.version)"],
        r"(?P<version>\S+) \(\w+, (?P<builddate>[^)]+)",
    ),
    "ruby": (
        ["ruby", "-e", _RUBY_PROGRAM],
        r"(?P<version>\S+) (?P<platform>\S+) (?P<bin_dir>\S+) (?P<ruby_bin>\S+) (?P<gems_dir>\S+)",
    ),
    "rust": (["rustc", "--version"], r"rustc (?P<version>\S+)"),
    "scala": (["scala", "-version"], r"version:? (?P<version>\d\S*)"),
}


def _output(*argv: str) -> str:
    if which(argv[0]) is None:
        return ""
    done = run(Command(argv, _SECONDS, merge_output=True))
    return done.stdout if done.ok else ""


def packages(machine: Machine, facts: Facts) -> Fact:
    family = facts.value("os.family")
    if family == "Debian":
        fields, query = _DPKG_FIELDS, ["dpkg-query", "-W", "-f", "${Package}"]
    elif family in ("RedHat", "Suse"):
        fields, query = _RPM_FIELDS, ["rpm", "-qa", "--queryformat", "%{NAME}"]
    else:
        raise UnsupportedError(f"listing the packages of {family} is not supported")
    query[-1] = "\t".join([query[-1], *fields.values()]) + "\n"
    versions: dict[str, list[Fact]] = {}
    for line in run(Command(query, _SECONDS)).check().stdout.splitlines():
        name, *values = line.split("\t")
        versions.setdefault(name, []).append(dict(zip(fields, values, strict=True)))
    lists_all = fields is _RPM_FIELDS
    return {
        name: {**found[-1], "versions": found} if lists_all and found[1:] else found[-1]
        for name, found in versions.items()
    }


def languages(machine: Machine, facts: Facts) -> Fact:
    found: Fact = {"ruby": {}}
    for name, (argv, pattern) in _LANGUAGES.items():
        if match := re.search(pattern, _output(*argv)):
            found[name] = known(**match.groupdict())
    if version := _output("gcc", "-dumpfullversion").strip():
        found["c"] = {"gcc": {"version": version}}
    return found


def docker(machine: Machine, facts: Facts) -> Fact | None:
    if which("docker") is None:
        return None
    done = run(Command(["docker", "info", "--format", "{{json .}}"], _SECONDS))
    if not done.ok:
        return None
    info = json.loads(done.stdout)
    states = {"total": "", "running": "Running", "paused": "Paused", "stopped": "Stopped"}
    return {
        "version_string": info.get("ServerVersion"),
        "version": info.get("ServerVersion", "").partition("-")[0],
        "runtimes": info.get("Runtimes"),
        "root_dir": info.get("DockerRootDir"),
        "containers": {state: info.get(f"Containers{key}") for state, key in states.items()},
        "plugins": info.get("Plugins"),
        "swarm": info.get("Swarm"),
    }


def hostnamectl(machine: Machine, facts: Facts) -> Fact:
    lines = (line.partition(": ") for line in _output("hostnamectl").splitlines())
    return {
        key.strip().lower().replace(" ", "_"): value.encode("ascii", "ignore")
        .decode()
        .strip()  # without its icon
        for key, _, value in lines
        if value
    }


def systemd_paths(machine: Machine, facts: Facts) -> Fact | None:
    lines = (line.partition(": ") for line in _output("systemd-path").splitlines())
    return {key: path for key, _, path in lines if path} or None


def sysconf(machine: Machine, facts: Facts) -> Fact | None:
    lines = (line.partition(" ") for line in _output("getconf", "-a").splitlines())
    texts = {key: value.strip() for key, _, value in lines}
    return {
        key: int(text) if re.fullmatch(r"-?\d+", text) else text or None for key, text in texts.items()
    } or None
