"""The `notify` type."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import Anything, Flag, Text
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.resource import Resource


class Notify(Resource):
    """A message in the log and the report. It counts as a change on every run."""

    name = Namevar(Text, "Any name.")
    message = Property(Anything, "What to say. By default the name.")
    withpath = Parameter(Flag, "Changes nothing here: a message always names its resource.", default=False)

    def drifts(self) -> bool:
        return False

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        return (_Announcer,)


class _Announcer(Provider[Notify]):
    def resolve(self, resource: Notify) -> Notify:
        return resource.but(message=resource.name) if resource.message is None else resource

    def describe(self, change: Change[Notify], name: str) -> str | None:
        message = change.wanted.message
        return message if isinstance(message, str) else None

    def write(self, changes: Sequence[Change[Notify]]) -> Sequence[Failure]:
        return ()  # the event is the message
