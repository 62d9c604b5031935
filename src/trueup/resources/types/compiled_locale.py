"""Locales that Debian's locale-gen compiles. Manifests cannot name this type."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from trueup.facts.machine import Machine
from trueup.host.commands import Command
from trueup.host.files import read_file
from trueup.resources.attributes import Namevar, Property
from trueup.resources.kinds import OneOf, Text
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.resource import Resource
from trueup.resources.triggers import PathChanged
from trueup.resources.types.records import store_file

LISTING = "/etc/locale.gen"


class CompiledLocale(Resource):
    """A locale that programs can use."""

    name = Namevar(Text, "Such as `en_US.UTF-8`.")
    ensure = Property(OneOf("present", "absent"), "Whether it is compiled.", default="present")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        return (_LocaleGen,)


class _LocaleGen(Provider[CompiledLocale]):
    def watch(self, resource: CompiledLocale) -> list[PathChanged]:
        return [PathChanged(LISTING), PathChanged("/usr/lib/locale/locale-archive")]

    def batches(self, resource: CompiledLocale) -> bool:
        return True

    def read(self, wanted: Sequence[CompiledLocale]) -> Iterator[CompiledLocale | Failure]:
        compiled = set(map(_plain, self.context.run(Command(["locale", "-a"])).check().stdout.split()))
        supported = _supported()
        for locale in wanted:
            if _plain(locale.name) in compiled:
                yield locale.found(ensure="present")
            elif supported and _plain(locale.name) not in supported:
                yield Failure(locale, f"there is no locale {locale.name}")
            else:
                yield locale.found(ensure="absent")

    def write(self, changes: Sequence[Change[CompiledLocale]]) -> Sequence[Failure]:
        content = read_file(LISTING)
        if content is None:
            return [Failure(change.wanted, "the package locales is not installed") for change in changes]
        listing, supported = content.decode(errors="surrogateescape"), _supported()
        for locale in (change.wanted for change in changes):
            line = supported.get(_plain(locale.name), f"{locale.name} ")
            sign = "# " if locale.is_absent() else ""
            listing, found = re.subn(rf"(?m)^#?[ \t]*(?={re.escape(line)})", sign, listing)
            listing += "" if found or sign else f"{line}\n"
        store_file(self.context, LISTING, listing.encode(errors="surrogateescape"))
        self.context.run(Command(["locale-gen"], timeout=None)).check()
        return ()


def _supported() -> dict[str, str]:
    """The line that asks for each locale."""
    lines = Machine().text("/usr/share/i18n/SUPPORTED").splitlines()
    return {_plain(line.partition(" ")[0]): line for line in lines}


def _plain(locale: str) -> str:
    """`locale -a` spells UTF-8 as utf8."""
    return locale.lower().replace("-", "")
