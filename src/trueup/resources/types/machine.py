"""The host's name and time zone. Manifests cannot name these types."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

from trueup.host import files
from trueup.host.commands import Command
from trueup.host.paths import locate
from trueup.model.diagnostics import TrueupError
from trueup.resources.attributes import Namevar, Property
from trueup.resources.context import Context
from trueup.resources.kinds import Text
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.resource import Resource
from trueup.resources.triggers import PathChanged
from trueup.resources.types.records import store_file

_ZONES = "/usr/share/zoneinfo"
_LOCAL_TIME = "/etc/localtime"
_NAME_FILE = "/etc/hostname"


class Hostname(Resource):
    """The host's name, now and after a reboot."""

    name = Namevar(Text, "What reports call it.")
    hostname = Property(Text, "The name.")

    @classmethod
    def of(cls, hostname: str) -> Hostname:
        if not re.fullmatch(r"\w[\w.-]*", hostname):
            raise TrueupError(f"{hostname!r} cannot be the name of a host")
        return cls.build(_NAME_FILE, {"hostname": hostname})

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        return (_Namer,)


class _Namer(Provider[Hostname]):
    def watch(self, resource: Hostname) -> list[PathChanged]:
        return [PathChanged(_NAME_FILE)]

    def read(self, wanted: Sequence[Hostname]) -> Iterable[Hostname]:
        stored, live = (files.read_file(_NAME_FILE) or b"").decode(errors="replace"), os.uname().nodename
        return [each.found(hostname=stored.strip() if live == each.hostname else live) for each in wanted]

    def write(self, changes: Sequence[Change[Hostname]]) -> Iterable[Failure]:
        for name in (str(change.wanted.hostname) for change in changes):
            if _answers(self.context, "hostnamectl", "status"):
                self.context.run(Command(["hostnamectl", "set-hostname", name])).check()
            else:
                store_file(self.context, _NAME_FILE, f"{name}\n".encode())
                self.context.run(Command(["hostname", name])).check()
        return ()


class TimeZone(Resource):
    """The host's time zone."""

    name = Namevar(Text, "What reports call it.")
    zone = Property(Text, "A name such as `Europe/Oslo`.")

    @classmethod
    def of(cls, zone: str) -> TimeZone:
        return cls.build(_LOCAL_TIME, {"zone": zone})

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        return (_Clock,)


def zone_file(zone: str) -> str:
    if ".." in zone or not os.path.isfile(f"{_ZONES}/{zone}"):
        raise TrueupError(f"there is no time zone {zone} in {_ZONES}")
    return f"{_ZONES}/{zone}"


class _Clock(Provider[TimeZone]):
    def watch(self, resource: TimeZone) -> list[PathChanged]:
        return [PathChanged(_LOCAL_TIME)]

    def read(self, wanted: Sequence[TimeZone]) -> Iterable[TimeZone]:
        target = os.readlink(_LOCAL_TIME) if os.path.islink(_LOCAL_TIME) else ""
        return [each.found(zone=target.partition("zoneinfo/")[2] or None) for each in wanted]

    def write(self, changes: Sequence[Change[TimeZone]]) -> Iterable[Failure]:
        for zone in (str(change.wanted.zone) for change in changes):
            target = zone_file(zone)
            if _answers(self.context, "timedatectl", "show"):
                self.context.run(Command(["timedatectl", "set-timezone", "--", zone])).check()
                continue
            with locate(_LOCAL_TIME) as entry:
                self.context.backups.keep(entry)
                files.make_link(entry, target)
            if os.path.exists("/etc/timezone"):
                store_file(self.context, "/etc/timezone", f"{zone}\n".encode())
        return ()


def _answers(context: Context, *argv: str) -> bool:
    """Whether that one of systemd's services can be reached."""
    return os.path.isdir("/run/systemd/system") and context.run(Command(argv)).ok
