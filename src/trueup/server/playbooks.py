"""The playbook that a node's groups assign, packed to travel with its catalog."""

from __future__ import annotations

import base64
import os
from collections.abc import Iterator
from typing import NamedTuple

from trueup.model.values import Json
from trueup.server import documents
from trueup.server.classification.groups import Classification
from trueup.server.errors import CodeError

FOLDER = "playbooks"
MAX_BYTES = 16 << 20


class Bundle(NamedTuple):
    document: Json
    digest: str


def bundle(root: str, node: str, chosen: Classification) -> Bundle:
    """All of the environment's `playbooks` folder, but for the variables of other hosts and groups."""
    root = os.path.realpath(root)
    top = os.path.join(root, FOLDER)
    files, size = {}, 0
    for path in _files(top, root, {"host_vars": {node}, "group_vars": {"all", *chosen.groups}}):
        if (size := size + os.path.getsize(path)) > MAX_BYTES:
            raise CodeError(f"the folder {FOLDER} holds more than {MAX_BYTES >> 20} MiB")
        with open(path, "rb") as file:
            files[os.path.relpath(path, top)] = [
                os.stat(path).st_mode & 0o777,
                base64.b64encode(file.read()).decode(),
            ]
    if chosen.playbook not in files:
        raise CodeError(f"the environment has no {FOLDER}/{chosen.playbook}")
    document = {
        "name": chosen.playbook,
        "groups": chosen.groups,
        "variables": chosen.parameters,
        "files": files,
    }
    return Bundle(document, documents.digest(documents.encode(document)))


def _files(folder: str, root: str, owners: dict[str, set[str]], above: tuple[str, ...] = ()) -> Iterator[str]:
    allowed = owners.get(os.path.basename(folder))
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        owner = name.rpartition(".")[0] if name.endswith((".yml", ".yaml", ".json")) else name
        if name.startswith(".") or (allowed is not None and owner not in allowed):
            continue
        path = os.path.join(folder, name)
        # Whoever can push a branch could otherwise link to the CA's key.
        if not (real := os.path.realpath(path)).startswith(os.path.join(root, "")):
            raise CodeError(f"{os.path.relpath(path, root)} leads out of the environment")
        if os.path.isfile(path):
            yield path
        elif real not in above:
            yield from _files(path, root, owners, (*above, real))
