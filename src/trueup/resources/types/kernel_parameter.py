"""Parameters of the running kernel. Manifests cannot name this type."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

from trueup.facts.machine import Machine
from trueup.host.commands import Command, Completed
from trueup.model.diagnostics import TrueupError
from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import Flag, Text
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.resource import Resource


class KernelParameter(Resource):
    """A value under /proc/sys, until the next boot."""

    name = Namevar(Text, "As sysctl(8) spells it.")
    value = Property(Text, "Its value.", matches=lambda wanted, live: wanted.split() == (live or "").split())
    optional = Parameter(Flag, "Whether the kernel may lack it.", default=False)

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        return (_Sysctl,)


class _Sysctl(Provider[KernelParameter]):
    def read(self, wanted: Sequence[KernelParameter]) -> Iterable[KernelParameter]:
        return [each.found(value=" ".join(_live(each.name).split()) or None) for each in wanted]

    def write(self, changes: Sequence[Change[KernelParameter]]) -> Iterable[Failure]:
        for each in (change.wanted for change in changes):
            argv = ["sysctl", *["-e"] * each.optional, "-w", "--", f"{each.name}={each.value}"]
            require_accepted(self.context.run(Command(argv)))
        return ()


def _live(name: str) -> str:
    dotted = "/" not in name.partition(".")[0]
    return Machine().text("/proc/sys/" + (name.translate(str.maketrans("./", "/.")) if dotted else name))


def require_accepted(done: Completed) -> None:
    """sysctl exits with 0 after some of the kernel's refusals."""
    refusal = r'(?m)^sysctl: setting key "[^"]+"(, ignoring)?: (Invalid argument|Read-only file system)$'
    if re.search(refusal, done.check().stderr):
        raise TrueupError(done.stderr.strip())
