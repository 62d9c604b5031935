"""`puppet://` sources, from the server."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress

from trueup.agent.routes import Routes
from trueup.agent.state import AgentState
from trueup.model.catalog import Catalog
from trueup.model.files import FileMetadata, FileQuery
from trueup.puppet.mounts import mount_path

MAX_KEPT_BYTES = 4 * 1024 * 1024  # of one file

_FOLDER = "sources"


class RemoteFiles:
    """A `FileServer` for one catalog.

    It keeps a copy of each small file that the catalog describes and that it had to download, so that
    the last good catalog can repair those with no server. Whatever host a URL names, the agent's own
    servers answer: sites write `puppet://puppet/...` for them, and must not lose failing over.
    """

    def __init__(self, state: AgentState, routes: Routes, catalog: Catalog) -> None:
        self._state = state
        self._routes = routes
        self._catalog = catalog
        self._described = {_path(entry.source or ""): entry for entry in catalog.metadata.values()}
        for trees in catalog.recursive_metadata.values():
            for source, tree in trees.items():
                self._described |= {_path(f"{source}/{entry.relative_path}"): entry for entry in tree}

    def metadata(self, url: str, query: FileQuery) -> FileMetadata | None:
        return self._routes.metadata(self._catalog.environment, _path(url), query)

    def listing(self, url: str, query: FileQuery) -> list[FileMetadata] | None:
        listing = self._routes.listing(self._catalog.environment, _path(url), query)
        return [FileMetadata.from_wire(entry) for entry in listing.document] if listing else None

    def content(self, url: str) -> Iterator[bytes]:
        entry = self._described.get(_path(url))
        name = entry and _copy_name(entry)
        if entry is None or name is None:
            yield from self._download(url, entry)
            return
        kept = self._state.read(f"{_FOLDER}/{name}")
        if kept is not None and hashlib.sha256(kept).hexdigest() == name:
            yield kept
            return
        start = bytearray()
        for chunk in self._download(url, entry):
            if len(start) <= MAX_KEPT_BYTES:
                start += chunk
            yield chunk
        if len(start) <= MAX_KEPT_BYTES and hashlib.sha256(start).hexdigest() == name:
            with suppress(OSError):  # the copy is a convenience, and the file's own disk may have room
                self._state.write(f"{_FOLDER}/{name}", bytes(start))

    def forget_others(self) -> None:
        """Remove the copies that this catalog does not use."""
        for name in set(self._state.names(_FOLDER)) - set(map(_copy_name, self._described.values())):
            self._state.remove(f"{_FOLDER}/{name}")

    def _download(self, url: str, entry: FileMetadata | None) -> Iterator[bytes]:
        environment, code_id = self._catalog.environment, self._catalog.code_id
        if entry and entry.content_uri and code_id:
            return self._routes.static_content(environment, _path(entry.content_uri), code_id)
        return self._routes.content(environment, _path(url))


def _path(url: str) -> str:
    return "/".join(part for part in mount_path(url).split("/") if part not in ("", "."))


def _copy_name(entry: FileMetadata) -> str | None:
    return entry.checksum if entry.checksum_type == "sha256" and entry.checksum.isalnum() else None
