"""Finds out what a file's `source` offers: a local path, a `puppet://` URL or a web address."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.files import FileMetadata, FileQuery, FileServer
from trueup.model.values import REDACTED, Value
from trueup.resources.context import Context
from trueup.resources.types.file.content import Served, local_chunks
from trueup.resources.types.file.declaration import File

_WEB = ("http://", "https://")


class Offer(NamedTuple):
    url: str
    metadata: FileMetadata


class _LocalFiles:
    """Absolute paths and `file:` URLs, behind a file server's interface."""

    def metadata(self, url: str, query: FileQuery) -> FileMetadata | None:
        from trueup.host.file_metadata import describe

        return describe(self._path(url), query)

    def listing(self, url: str, query: FileQuery) -> list[FileMetadata] | None:
        from trueup.host.file_metadata import walk

        return walk(self._path(url), query)

    def content(self, url: str) -> Iterable[bytes]:
        return local_chunks(self._path(url))

    @staticmethod
    def _path(url: str) -> str:
        return "/" + url.removeprefix("file:").removeprefix("//localhost/").lstrip("/")


class Sources:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._downloads = contextlib.ExitStack()
        self._trees: dict[str, dict[str, Offer]] = {}

    def close(self) -> None:
        self._downloads.close()

    def complete(self, file: File) -> File:
        """The file as its first existing source defines it."""
        if file.recurse != "false" and (tree := self._merge_trees(file)):
            self._trees = {file.path: tree}
            return self.as_offered(file, tree.pop("."))
        offered = self._from_first_source(file)
        if file.recurse != "false" and offered.ensure == "directory":  # `purge` would take it for empty
            raise TrueupError("its source is a directory that could not be listed")
        return offered

    def _from_first_source(self, file: File) -> File:
        inline = self._context.neighbours.catalog.metadata.get(file.title)
        if inline and inline.source:
            return self.as_offered(file, Offer(inline.source, inline))
        for url in file.source or ():
            if url.startswith(_WEB):
                if served := self._from_web(file, url):
                    return file.but(ensure="file", content=served, source=None)
            elif metadata := self._server(url).metadata(url, _query(file, recurse=False)):
                return self.as_offered(file, Offer(url, metadata))
        raise TrueupError(f"no source exists: {_shown_sources(file)}")

    def tree(self, file: File) -> dict[str, Offer]:
        """What is under the directory that was completed last, by relative path."""
        return self._trees.pop(file.path, {})

    def as_offered(self, file: File, offer: Offer) -> File:
        metadata = offer.metadata
        values: dict[str, Value] = {"ensure": metadata.type, "source": None}
        if metadata.type == "link":
            values["target"] = metadata.destination
        elif metadata.type == "file":
            server = self._server(offer.url)
            checksum = _pinned_checksum(file) or (metadata.checksum_type, metadata.checksum)
            values["content"] = Served(*checksum, lambda: server.content(offer.url))
        creating = file.source_permissions == "use_when_creating" and not os.path.lexists(file.path)
        if creating or file.source_permissions == "use":
            values["mode"] = file.mode or f"{metadata.mode:04o}"
            if os.geteuid() == 0:
                values.update(
                    owner=file.owner or str(metadata.owner), group=file.group or str(metadata.group)
                )
        return file.but(**values)

    def _merge_trees(self, file: File) -> dict[str, Offer]:
        described = self._context.neighbours.catalog.recursive_metadata.get(file.title, {})
        inline = {url.rstrip("/"): listing for url, listing in described.items()}  # as `source` is kept
        tree: dict[str, Offer] = {}
        for url in file.source or ():
            if url.startswith(_WEB):
                continue
            listing = (
                inline.get(url) if inline else self._server(url).listing(url, _query(file, recurse=True))
            )
            for metadata in listing or ():
                relative = _checked_relative_path(metadata)
                tree.setdefault(relative, Offer(url if relative == "." else f"{url}/{relative}", metadata))
            if tree and file.sourceselect == "first":
                break
        return tree

    def _from_web(self, file: File, url: str) -> Served | None:
        from trueup.resources.types.file import web

        self._downloads.close()  # the file that needed the last one is finished
        if checksum := _pinned_checksum(file):
            if len(file.source or ()) == 1 or web.describe(url, self._downloads):
                return Served(*checksum, lambda: web.fetch(url))
            return None
        return web.describe(url, self._downloads)

    def _server(self, url: str) -> FileServer | _LocalFiles:
        if not url.startswith("puppet:"):
            return _LocalFiles()
        if self._context.file_server is None:
            raise UnsupportedError(f"there is no file server here to ask for {url}")
        return self._context.file_server


def _query(file: File, *, recurse: bool) -> FileQuery:
    query = FileQuery(file.links, file.checksum, file.source_permissions)
    if not recurse:
        return query
    ignore = tuple(file.ignore or ())
    return query._replace(
        recurse=True, recurselimit=file.recurselimit, ignore=ignore, max_files=file.max_files
    )


def _pinned_checksum(file: File) -> tuple[str, str] | None:
    return (file.checksum, file.checksum_value.lower()) if file.checksum_value else None


def _checked_relative_path(metadata: FileMetadata) -> str:
    relative = metadata.relative_path or "."
    if relative.startswith("/") or ".." in relative.split("/"):
        raise TrueupError(f"the source lists {relative!r}, which is outside its own tree")
    return relative


def _shown_sources(file: File) -> str:
    if "source" in file.sensitive:
        return REDACTED
    from trueup.host.http import without_credentials

    return ", ".join(without_credentials(url) if url.startswith(_WEB) else url for url in file.source or ())
