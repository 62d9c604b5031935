"""Finds the files that a task names, in its role, beside its own file or beside the playbook."""

import os
from collections.abc import Iterator, Sequence

from trueup.model.diagnostics import TrueupError


def candidates(folders: Sequence[str], kind: str, name: str) -> Iterator[str]:
    """`kind` is the subfolder to try first, such as `templates`."""
    name = os.path.expanduser(str(name))
    for folder in folders:
        yield os.path.normpath(os.path.join(folder, kind, name))
        yield os.path.normpath(os.path.join(folder, name))


def find(folders: Sequence[str], kind: str, name: str) -> str | None:
    return next(filter(os.path.exists, candidates(folders, kind, name)), None)


def require(folders: Sequence[str], kind: str, name: str) -> str:
    if (found := find(folders, kind, name)) is None:
        tried = ", ".join(dict.fromkeys(candidates(folders, kind, name)))
        raise TrueupError(f"there is no file {name} on the controller (tried {tried})")
    return found
