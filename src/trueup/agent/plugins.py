"""Keep a copy of the modules' plugins: their facts, types, providers and deferred functions."""

import hashlib
import os
import shutil

from trueup.agent.connection import ServerError
from trueup.agent.routes import Routes, Versioned
from trueup.agent.state import AgentState
from trueup.host import file_metadata
from trueup.model.files import FileMetadata, FileQuery

# The copy is laid out as one module.
FOLDER = "plugins"
_MOUNTS = {"plugins": "lib", "pluginfacts": "facts.d"}
_QUERY = FileQuery(
    links="follow",
    source_permissions="use",  # external facts may be programs
    recurse=True,
    ignore=(".svn", "CVS", ".git", ".hg", "__pycache__"),
    max_files=-1,
)


def sync_plugins(state: AgentState, routes: Routes, environment: str) -> bool:
    """False, and nothing is touched, if the server has no such environment."""
    for mount, folder in _MOUNTS.items():
        record = f"{mount}.json"
        kept = state.read_json(record)
        known = Versioned(kept["listing"], kept.get("etag")) if "listing" in kept else None
        listing = routes.listing(environment, mount, _QUERY, known)
        if listing is None:
            return mount != "plugins"
        _Mirror(state, routes, environment, mount, f"{FOLDER}/{folder}").match(listing)
        if listing is not known:
            state.write_json(record, {"listing": listing.document, "etag": listing.etag})
    return True


class _Mirror:
    def __init__(self, state: AgentState, routes: Routes, environment: str, mount: str, folder: str) -> None:
        self._state = state
        self._routes = routes
        self._environment = environment
        self._mount = mount
        self._folder = folder

    def match(self, listing: Versioned) -> None:
        wanted = {_checked_path(entry): entry for entry in map(FileMetadata.from_wire, listing.document)}
        root = self._state.path(self._folder)
        os.makedirs(root, mode=0o700, exist_ok=True)
        present = {}
        # Children come before their parents, so nothing is removed twice.
        for entry in reversed(file_metadata.walk(root, _QUERY._replace(links="manage")) or []):
            name = entry.relative_path or "."
            if name == "." or (name in wanted and wanted[name].type == entry.type):
                present[name] = entry
            else:
                (shutil.rmtree if entry.type == "directory" else os.unlink)(os.path.join(root, name))
        for name, entry in wanted.items():
            have = present.get(name)
            if entry.type == "file" and not (
                have and (have.checksum, have.mode) == (entry.checksum, _mode(entry))
            ):
                self._fetch(name, entry)

    def _fetch(self, name: str, entry: FileMetadata) -> None:
        content = b"".join(self._routes.content(self._environment, f"{self._mount}/{name}"))
        if hashlib.sha256(content).hexdigest() != entry.checksum:
            raise ServerError(f"the plugin {name} changed on the server while it was fetched")
        self._state.write(f"{self._folder}/{name}", content, _mode(entry))


def _mode(entry: FileMetadata) -> int:
    return 0o700 if entry.mode & 0o111 else 0o600


def _checked_path(entry: FileMetadata) -> str:
    name = entry.relative_path or "."
    if name.startswith("/") or ".." in name.split("/") or "\0" in name:
        raise ServerError(f"the server lists a plugin outside the plugins' folder: {name!r}")
    return name
