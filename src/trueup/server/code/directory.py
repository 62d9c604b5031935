"""Environments that are plain folders: `CODE/environments/NAME`."""

from __future__ import annotations

import os
import re
from pathlib import Path

from trueup.model.diagnostics import TrueupError
from trueup.puppet.environment import CONFIG_FILE, Environment
from trueup.server.code.source import Checkout
from trueup.server.errors import CodeError, MissingEnvironmentError
from trueup.server.files.reach import Reach
from trueup.server.stamps import Stamps


class DirectorySource:
    """A folder has only its present version, so there is never a `code_id`."""

    revision = 0

    def __init__(self, code_dir: str, private: Path) -> None:
        if not os.path.isdir(code_dir):
            raise TrueupError(
                f"there is no code folder at {code_dir}", hint="it holds environments/production"
            )
        self._code_dir = os.path.abspath(code_dir)
        self._known: dict[str, tuple[Stamps | None, Checkout]] = {}
        self.folders = [self._code_dir]
        self._reach = Reach(self.folders, private)

    def require(self, environment: str) -> None:
        root = os.path.join(self._code_dir, "environments", environment)
        if not (re.fullmatch(r"\w+", environment, re.ASCII) and os.path.isdir(root)):
            raise MissingEnvironmentError(
                f"there is no environment {environment!r}",
                hint="each is a folder environments/NAME within the server's --code",
            )

    async def checkout(
        self, environment: str, code_id: str | None = None, *, node: str | None = None
    ) -> Checkout:
        stamps, known = self._known.get(environment, (None, None))
        if known and stamps and stamps.hold():
            return known
        self.require(environment)
        config = os.path.join(self._code_dir, "environments", environment, CONFIG_FILE)
        stamps = Stamps.take([config])
        try:
            self._check_config(config)
            checkout = Checkout(Environment.from_code_directory(self._code_dir, environment), None)
        except TrueupError as error:
            raise CodeError(error.diagnostic.render()) from error
        self._known[environment] = stamps, checkout
        return checkout

    def _check_config(self, path: str) -> None:
        """The server reads it as its own user, and quotes a wrong line to the node."""
        if os.path.exists(path):
            self._reach.check([path])
            if not os.path.isfile(path):
                raise TrueupError(f"{path} is not a regular file")
