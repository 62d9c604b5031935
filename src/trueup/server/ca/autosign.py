"""Which requests are signed with no operator. The values mean what Puppet's `autosign` setting means."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from trueup.model.diagnostics import TrueupError
from trueup.pki.requests import SigningRequest
from trueup.server.programs import Program, ProgramError

log = logging.getLogger(__name__)


class Autosign:
    def __init__(self, rules: Sequence[str]) -> None:
        self._globs: list[str] = []
        self._glob_files: list[Path] = []
        self._policies: list[Program] = []
        for rule in rules:
            if "/" not in rule:
                self._globs += {"true": ["*"], "false": []}.get(rule, [rule])
            elif not os.path.isfile(rule):
                raise TrueupError(f"there is no autosign file or policy at {rule}")
            elif os.access(rule, os.X_OK):
                self._policies.append(Program([os.path.abspath(rule)]))
            else:
                self._glob_files.append(Path(rule))

    async def approves(self, request: SigningRequest) -> bool:
        globs = [*self._globs, *(line for path in self._glob_files for line in _read_globs(path))]
        if any(fnmatchcase(request.name, glob.lower()) for glob in globs):
            return True
        for policy in self._policies:
            try:
                if (await policy.run(request.name, stdin=request.pem)).status == 0:
                    return True
            except ProgramError as error:
                log.error("%s", error)
        return False


def _read_globs(path: Path) -> list[str]:
    try:
        lines = path.read_text("utf-8-sig", "replace").splitlines()
    except OSError as error:
        log.error("cannot read %s: %s", path, error.strerror)
        return []
    return [glob for line in lines if (glob := line.partition("#")[0].strip())]
