"""Which parts of an environment one node may have."""

from __future__ import annotations

import asyncio
import base64
import os
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import NamedTuple

from trueup.model.bundles import (
    COOKBOOKS,
    DATA_BAGS,
    ENVIRONMENTS,
    PLAYBOOKS,
    ROLES,
    Manifest,
    PlaybookAssignment,
)
from trueup.model.values import Json
from trueup.puppet.environment import Environment
from trueup.server import documents
from trueup.server.bundles.folders import Folders, Part
from trueup.server.classification.groups import Classification
from trueup.server.errors import CodeError


class Bundle(NamedTuple):
    manifest: Manifest
    parts: Mapping[str, Part]
    digest: str  # of all that it is and holds

    def packed(self) -> dict[str, Json]:
        """With all its content, by checksum, for a node that is to try out code which it cannot fetch."""
        packed = {"bundle": self.manifest.to_wire()}
        for name, part in self.parts.items():
            contents = {file.checksum: part.content(file) for file in part.files}
            contents[part.checksum] = None if part.problem else documents.encode(part.files)
            packed[f"part:{name}"] = {
                checksum: [0o600, base64.b64encode(content).decode()]
                for checksum, content in contents.items()
                if content is not None
            }
        return packed


class Bundles:
    def __init__(self) -> None:
        self._folders = Folders()

    async def of(self, environment: Environment, node: str, chosen: Classification) -> Bundle | None:
        """None for a node that has neither a playbook nor a run list."""
        root, immutable = environment.root, environment.immutable
        if not (root and (chosen.playbook or chosen.chef)):
            return None
        return await asyncio.to_thread(self._assemble, root, immutable, node, chosen)

    def _assemble(self, root: str, immutable: bool, node: str, chosen: Classification) -> Bundle:
        names = _chef_parts(root, chosen) if chosen.chef else ()
        parts = {name: self._folders.part(root, name, immutable=immutable) for name in names}
        playbook = None
        if chosen.playbook:
            whole = self._folders.part(root, PLAYBOOKS, immutable=immutable)
            parts[PLAYBOOKS] = _own_playbooks(whole, node, chosen)
            playbook = PlaybookAssignment(chosen.playbook, chosen.groups, chosen.parameters)
        manifest = Manifest({name: part.checksum for name, part in parts.items()}, playbook, chosen.chef)
        return Bundle(manifest, parts, documents.digest(documents.encode(manifest.to_wire())))


def _chef_parts(root: str, chosen: Classification) -> Iterator[str]:
    """Every cookbook: which of them a run list needs is known only to code that must not run here."""
    yield from (ROLES, ENVIRONMENTS)
    for folder in COOKBOOKS:
        yield from (f"{folder}/{name}" for name in _subfolders(os.path.join(root, folder)))
    for bag in _subfolders(os.path.join(root, DATA_BAGS)):
        if any(fnmatchcase(bag, pattern) for pattern in chosen.data_bags):
            yield f"{DATA_BAGS}/{bag}"


def _subfolders(folder: str) -> list[str]:
    names = os.listdir(folder) if os.path.isdir(folder) else ()
    return sorted(name for name in names if name[0] != "." and os.path.isdir(os.path.join(folder, name)))


def _own_playbooks(whole: Part, node: str, chosen: Classification) -> Part:
    """Without the variables of other hosts and groups. What else a play needs shows only as it runs."""
    if whole.problem:
        raise CodeError(whole.problem)
    owners = {"host_vars": {node}, "group_vars": {"all", *chosen.groups}}

    def is_own(path: str) -> bool:
        steps = pairwise(path.split("/"))
        return all(_owner(name) in owners[folder] for folder, name in steps if folder in owners)

    files = [file for file in whole.files if "_vars/" not in file.path or is_own(file.path)]
    if not any(file.path == chosen.playbook for file in files):
        raise CodeError(f"the environment has no {PLAYBOOKS}/{chosen.playbook}")
    return Part.of(whole.folder, files)


def _owner(name: str) -> str:
    return name.rpartition(".")[0] if name.endswith((".yml", ".yaml", ".json")) else name
