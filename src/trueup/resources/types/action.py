"""A change that no type describes, so that it too honours noop and is reported. Manifests cannot name it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import Anything, Text
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.resource import Resource


class Action(Resource):
    """Something that is done each time it is applied."""

    name = Namevar(Text, "What it is done to.")
    deed = Property(Text, "The words for it in a report, such as `reloaded`.")
    action = Parameter(Anything, "The function that does it.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        return (_Performer,)

    def drifts(self) -> bool:
        return False


class _Performer(Provider[Action]):
    def describe(self, change: Change[Action], name: str) -> str | None:
        return change.wanted.deed

    def write(self, changes: Sequence[Change[Action]]) -> Iterable[Failure]:
        for change in changes:
            change.wanted.values["action"]()
        return ()
