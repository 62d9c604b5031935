"""The agent's copy of playbooks, cookbooks and data bags. A part is fetched when a run first needs it.

Files are stored by content, and laid out from there for each run. So a noop run of new code leaves those of
the last good catalog in place.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence

from trueup.agent.connection import ServerError
from trueup.agent.mirror import Wanted, mirror
from trueup.agent.routes import Routes
from trueup.agent.state import BUNDLE, AgentState
from trueup.model.bundles import Listed

OBJECTS, _TREE = f"{BUNDLE}/objects", f"{BUNDLE}/tree"
_BATCH_BYTES, _BATCH_FILES = 8 << 20, 1000


class BundleCopy:
    def __init__(self, state: AgentState, routes: Routes, parts: Mapping[str, str]) -> None:
        self._state = state
        self._routes = routes
        self.parts = parts
        self._used: set[str] = set()
        self.interrupted = False  # whether some part could not be had

    def path(self, name: str) -> str:
        return self._state.path(f"{_TREE}/{name}")

    def offer(self, folder: str) -> list[str]:
        """Names the parts in the folder. Each gets a place, unfetched, and all else there is removed."""
        names = [part.removeprefix(f"{folder}/") for part in self.parts if part.startswith(f"{folder}/")]
        for stale in set(self._state.names(f"{_TREE}/{folder}")) - set(names):
            shutil.rmtree(self.path(f"{folder}/{stale}"))
        for name in names:
            os.makedirs(self.path(f"{folder}/{name}"), 0o700, exist_ok=True)
        return names

    def fetch(self, part: str) -> str:
        """Returns its folder."""
        if part not in self._used:
            try:
                self._lay_out(part)
            except ServerError:
                self.interrupted = True
                raise
            self._used.add(part)
        return self.path(part)

    def forget_others(self) -> None:
        """Removes all that is not of these parts, such as a data bag that the node is no longer given."""
        needed = set(self.parts.values())
        for listing in filter(None, map(self._stored, self.parts.values())):
            needed.update(Listed.from_wire(file).checksum for file in json.loads(listing))
        for name in set(self._state.names(OBJECTS)) - needed:
            self._state.remove(f"{OBJECTS}/{name}")
        for top in set(self._state.names(_TREE)) - self._used:
            for name in self._state.names(f"{_TREE}/{top}"):
                if f"{top}/{name}" not in self._used:
                    path = self.path(f"{top}/{name}")
                    (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)

    def _lay_out(self, part: str) -> None:
        checksum = self.parts[part]
        listing = self._stored(checksum) or self._store(checksum, self._routes.bundle_listing(part, checksum))
        files = {file.path: file for file in map(Listed.from_wire, json.loads(listing))}
        missing = {
            each.checksum: each
            for each in files.values()
            if not self._state.has(f"{OBJECTS}/{each.checksum}")
        }
        for batch in _batches(list(missing.values())):
            self._download(part, batch)

        def content(path: str) -> bytes:
            stored = self._stored(files[path].checksum)
            return self._download(part, [files[path]])[0] if stored is None else stored

        wanted = {path: Wanted(file.checksum, file.mode | 0o400) for path, file in files.items()}
        mirror(self._state, f"{_TREE}/{part}", wanted, content)

    def _download(self, part: str, files: Sequence[Listed]) -> list[bytes]:
        joined = self._routes.bundle_files(part, self.parts[part], [file.path for file in files])
        contents, start = [], 0
        for file in files:
            contents.append(self._store(file.checksum, joined[start : start + file.size]))
            start += file.size
        return contents

    def _stored(self, checksum: str) -> bytes | None:
        content = self._state.read(f"{OBJECTS}/{checksum}")
        return content if content is not None and hashlib.sha256(content).hexdigest() == checksum else None

    def _store(self, checksum: str, content: bytes) -> bytes:
        if hashlib.sha256(content).hexdigest() != checksum:
            raise ServerError("the server sent a file that does not have its checksum")
        self._state.write(f"{OBJECTS}/{checksum}", content)
        return content


def _batches(files: Sequence[Listed]) -> Iterator[list[Listed]]:
    batch: list[Listed] = []
    size = 0
    for file in files:
        if batch and (size + file.size > _BATCH_BYTES or len(batch) == _BATCH_FILES):
            yield batch
            batch, size = [], 0
        batch.append(file)
        size += file.size
    if batch:
        yield batch
