"""The seam between the server and wherever code lives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from trueup.puppet.environment import Environment


class Checkout(NamedTuple):
    """One version of one environment, on this server's disk."""

    environment: Environment
    code_id: str | None  # None where code has no versions


class CodeSource(Protocol):
    @property
    def folders(self) -> Sequence[str]:
        """Folders that hold every checkout, present and future. Compile workers are let in to these."""

    @property
    def revision(self) -> int:
        """Changes whenever some node may be due another `code_id`."""

    def require(self, environment: str) -> None:
        """Raises MissingEnvironmentError, with a hint at how to make it."""

    async def checkout(
        self, environment: str, code_id: str | None = None, *, node: str | None = None
    ) -> Checkout:
        """The version that is named, or else the one that the node is due, or else the live one.

        It is asked on every check-in, so it must be quick. Raises MissingEnvironmentError.
        """
