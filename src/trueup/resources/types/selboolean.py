"""The `selboolean` type and its provider."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from trueup.host.commands import Command
from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import Flag, Matching, OneOf, Text
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.resource import Resource


class Selboolean(Resource):
    """A switch in the SELinux policy."""

    name = Namevar(Matching(r"\w+", "the name of a boolean"), "The boolean's name.")
    value = Property(OneOf("on", "off", true="on", false="off"), "Its setting.")
    persistent = Parameter(Flag, "Whether a change outlasts a reboot.", default=False)
    provider = Parameter(Text, "getsetsebool.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        return (GetSetSebool,)


class GetSetSebool(Provider[Selboolean]):
    name = "getsetsebool"
    commands = ("getsebool", "setsebool")

    def read(self, wanted: Sequence[Selboolean]) -> Iterable[Selboolean]:
        return [boolean.found(value=self._values(boolean.name)[0][1]) for boolean in wanted]

    def write(self, changes: Sequence[Change[Selboolean]]) -> Iterable[Failure]:
        for boolean in (change.wanted for change in changes):
            flags = ["-P"] if boolean.persistent else []
            done = self.context.run(Command(["setsebool", *flags, boolean.name, str(boolean.value)]))
            if not done.ok:
                yield Failure(boolean, done.complaint)

    def instances(self) -> Iterable[Selboolean]:
        return [Selboolean(name, {"name": name, "value": value}) for name, value in self._values("-a")]

    def _values(self, which: str) -> list[tuple[str, str]]:
        lines = self.context.run(Command(["getsebool", which])).check().stdout.splitlines()
        return [(words[0], words[2]) for words in map(str.split, lines)]  # name --> on
