"""Which files a node may have: those of its own environment, and of the named mounts that allow it."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from trueup.model.diagnostics import TrueupError
from trueup.model.files import PLUGIN_MOUNTS, PLUGIN_QUERY, FileQuery
from trueup.puppet.environment import Environment
from trueup.puppet.file_cache import FileCache
from trueup.puppet.modules import Modules
from trueup.puppet.mounts import BUILT_IN_MOUNTS, Mounts
from trueup.puppet.node import Node
from trueup.puppet.recorder import Recorder
from trueup.server.ca.trust import Named, Peer
from trueup.server.classification.classifier import Classifier
from trueup.server.code.source import CodeSource
from trueup.server.errors import ForbiddenError
from trueup.server.files.descriptions import Description, Descriptions, Subject
from trueup.server.files.inline import Inlined, Source, describe_sources
from trueup.server.files.reach import Reach
from trueup.server.settings import Mount
from trueup.server.store import nodes
from trueup.server.store.store import Store

# A run fetches these before its catalog, so they come from the code that is due, not the last catalog's.
_PLUGIN_MOUNTS = (*PLUGIN_MOUNTS, "locales")


class FileService:
    def __init__(
        self,
        store: Store,
        classifier: Classifier,
        code: CodeSource,
        named: Mapping[str, Mount],
        private: Path,
    ) -> None:
        if taken := sorted(named.keys() & BUILT_IN_MOUNTS):
            raise TrueupError(f"the mount {taken[0]!r} is built in; give yours another name")
        self._store = store
        self._classifier = classifier
        self._code = code
        self._named = named
        # Apart, or a module that is a link could lead into a named mount, past its allow-list.
        self._code_reach = Reach(code.folders, private)
        self._named_reach = Reach([mount.path for mount in named.values()], private)
        self._descriptions = Descriptions(self._reach_of)

    async def describe(
        self, peer: Peer, environment: str | None, path: str, query: FileQuery, *, listing: bool
    ) -> Description:
        code = await self._code_for(peer, environment, path)
        subject = Subject(path, query, listing, _unchanging(code))
        return await self._descriptions.describe(self._mounts(peer, code), subject)

    async def locate(self, peer: Peer, environment: str | None, path: str) -> str | None:
        code = await self._code_for(peer, environment, path)

        def locate() -> str | None:
            found = self._mounts(peer, code).locate(path)
            self._reach_of(path).check([found] if found else [])
            return found

        return await asyncio.to_thread(locate)

    async def inline(self, peer: Named, code: Environment, sources: Sequence[Source]) -> list[Inlined]:
        if not sources:
            return []
        mounts = self._mounts(peer, code)

        async def describe(path: str, query: FileQuery) -> Description:
            self._check_allowed(peer, _mount_name(path))
            return await self._descriptions.describe(
                mounts, Subject(path, query, query.recurse, _unchanging(code))
            )

        return await describe_sources(sources, describe)

    async def plugins_digest(self, peer: Named, code: Environment) -> str:
        """Changes when plugin sync would bring something else."""
        subjects = (Subject(mount, PLUGIN_QUERY, True, _unchanging(code)) for mount in _PLUGIN_MOUNTS)
        found = [await self._descriptions.describe(self._mounts(peer, code), subject) for subject in subjects]
        return " ".join(description.digest for description in found)

    async def _code_for(self, peer: Peer, requested: str | None, path: str) -> Environment | None:
        mount = _mount_name(path)
        if mount not in BUILT_IN_MOUNTS:
            self._check_allowed(peer, mount)
            return None
        chosen = await self._classifier.environment_of(peer, requested)
        if mount in _PLUGIN_MOUNTS:
            return (await self._code.checkout(chosen, node=peer.name)).environment
        # Another environment's file of the same name would be the wrong content for the node's catalog.
        if requested not in (None, chosen):
            raise ForbiddenError(
                f"{peer.name} is in the environment {chosen}, and gets no files from another"
            )
        pin = await self._store.read(nodes.pin, peer.name)
        code_id = pin.code_id if pin.environment == chosen else None
        return (await self._code.checkout(chosen, code_id, node=peer.name)).environment

    def _reach_of(self, path: str) -> Reach:
        return self._named_reach if _mount_name(path) in self._named else self._code_reach

    def _check_allowed(self, peer: Named, name: str) -> None:
        if name in self._named and not _allows(self._named[name], peer):
            raise ForbiddenError(f"the mount {name} does not allow {peer.name}")

    def _mounts(self, peer: Named, code: Environment | None) -> Mounts:
        modules = Modules(code, Recorder(Node(""), code.name, FileCache())).all() if code else []
        named = {name: mount.path for name, mount in self._named.items() if _allows(mount, peer)}
        return Mounts(dict(modules), named)


def _unchanging(code: Environment | None) -> str | None:
    return code.root if code and code.immutable else None


def _mount_name(path: str) -> str:
    return next((part for part in path.split("/") if part not in ("", ".")), "")


def _allows(mount: Mount, peer: Named) -> bool:
    for rule in mount.allow:
        extension, _, pattern = rule.rpartition("=")
        value = peer.trusted["extensions"].get(extension) if extension else peer.name
        if value is not None and fnmatchcase(value, pattern):
            return True
    return False
