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

    async def checkout(self, environment: str, code_id: str | None = None) -> Checkout:
        """The live version, or the one that a node's last catalog came from.

        It is asked on every check-in, so it must be quick. Raises MissingEnvironmentError.
        """
