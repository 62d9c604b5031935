"""A host on which the node runtime can be called: this one, or another over SSH."""

from __future__ import annotations

from importlib import import_module
from typing import NamedTuple, Protocol

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json, Sensitive


class Unreachable(TrueupError):
    """The host could not be reached, or the connection was lost. This is kept apart from a failure."""


class Become(NamedTuple):
    """Whom to act as."""

    user: str = "root"
    password: Sensitive | None = None  # for sudo


class Target(Protocol):
    """One thread at a time uses a target."""

    def call(self, entry: str, payload: Json, become: Become | None = None) -> Json:
        """Runs `package.module:function` of the node runtime on the payload.

        Raises Unreachable, or TrueupError if the function raised or the user could not be changed.
        """

    def close(self) -> None:
        """Ends the session. A later call opens a new one."""

    def log_out(self) -> None:
        """Also gives up a login that outlasts sessions, so that the next call has the user's new groups."""


def dispatch(entry: str, payload: Json) -> Json:
    """The far end of `Target.call`."""
    module, _, function = entry.partition(":")
    return getattr(import_module(module), function)(payload)
