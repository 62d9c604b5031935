"""The part of a run's context that `trueup.api` promises to modules. The built-in types use more of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from trueup.host.commands import Command, Completed
from trueup.host.files import UNMANAGED, Permissions
from trueup.resources.resource import Resource


class Neighbours(Protocol):
    """The other resources of the run."""

    def find(self, type_name: str, title: str) -> Resource | None:
        """By title, alias or namevar."""

    def of_type(self, type_name: str) -> Sequence[Resource]:
        """In manifest order."""


class Context(Protocol):
    """What types and providers may use during a run."""

    @property
    def facts(self) -> Mapping[str, Any]: ...

    @property
    def neighbours(self) -> Neighbours: ...

    def run(self, command: Command, /) -> Completed:
        """Any exit status is a result. Raises CommandError if it cannot start or runs out of time."""

    def which(self, program: str, /) -> str | None:
        """Where the program is, if it is installed."""

    def rewrite(self, path: str, content: bytes, permissions: Permissions = UNMANAGED) -> None:
        """Creates or replaces a file safely, keeping what it held so that it can be restored."""

    def log(self, level: str, message: str, subject: Resource | None, /) -> None:
        """The level is debug, info, notice, warning or err. The message is redacted."""
