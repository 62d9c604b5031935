"""How far modules' files may reach.

The server reads them as its own user, often root. A branch can make a whole module a link, or name any
folder in its modulepath, so outside the code only what anyone on this host could read is served.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from trueup.server.errors import ForbiddenError


class Reach:
    def __init__(self, served: Iterable[str], private: Path) -> None:
        self._served = list(served)
        self._private = private

    def check(self, paths: Iterable[str]) -> None:
        # The innermost folder decides: the private one may lie in a served one, and the other way round.
        verdicts = {Path(folder).resolve(): True for folder in self._served} | {
            self._private.resolve(): False
        }
        for path in paths:
            real = _real(path)
            verdict = next((verdicts[folder] for folder in (real, *real.parents) if folder in verdicts), None)
            if not (_is_public(real) if verdict is None else verdict):
                raise ForbiddenError(f"{path} lies outside the code, and not every user may read it")


def _real(path: str) -> Path:
    """Unless strict, `realpath` stops following links once a path is too long. The kernel goes on."""
    try:
        return Path(os.path.realpath(path, strict=True))
    except FileNotFoundError:
        return Path(os.path.realpath(path))
    except OSError as error:
        raise ForbiddenError(f"cannot tell where {path} leads: {error.strerror}") from error


def _is_public(path: Path) -> bool:
    return bool(path.stat().st_mode & stat.S_IROTH) and all(
        folder.stat().st_mode & stat.S_IXOTH for folder in path.parents
    )
