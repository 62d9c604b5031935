"""Find the files behind `puppet://` URLs: in modules, among their plugins, and in named mounts."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator, Mapping

from trueup.host import file_metadata
from trueup.model.diagnostics import TrueupError
from trueup.model.files import PLUGIN_MOUNTS, FileMetadata, FileQuery

# These mounts lay one folder of every module over each other; the first module wins.
_MERGED_MOUNTS = {**PLUGIN_MOUNTS, "locales": "locales"}
# These take a module's name as the first part of the path.
_MODULE_MOUNTS = {"modules": "files", "scripts": "scripts", "tasks": "tasks"}
BUILT_IN_MOUNTS = (*_MODULE_MOUNTS, *_MERGED_MOUNTS)


class ForbiddenPathError(TrueupError):
    """The path, or a link on it, leads out of what its mount serves."""


class Mounts:
    """A `FileServer` over local folders. Each method takes a `puppet://` URL or a bare `MOUNT/PATH`.

    A server must be `confined`: it then follows no link out of a module or named mount, or whoever can
    push a branch could link to the CA's key and fetch it from a node.
    """

    def __init__(
        self, modules: Mapping[str, str], named: Mapping[str, str] | None = None, *, confined: bool = True
    ) -> None:
        self._modules = modules
        self._named = named or {}
        self._confined = confined

    def metadata(self, url: str, query: FileQuery) -> FileMetadata | None:
        for boundary, path in self._candidates(url):
            if _exists(path):
                self._confine(url, boundary, path, follow=query.links == "follow")
                return file_metadata.describe(path, query)
        return None

    def listing(self, url: str, query: FileQuery) -> list[FileMetadata] | None:
        merged: dict[str | None, FileMetadata] = {}
        follow = query.links == "follow"
        for boundary, root in self._candidates(url):
            self._confine(url, boundary, root, follow=follow)
            for entry in file_metadata.walk(root, query) or ():
                if follow:
                    self._confine(url, boundary, os.path.join(root, entry.relative_path or ""), follow=True)
                merged.setdefault(entry.relative_path, entry)
        if not merged and mount_path(url).strip("/") in _MERGED_MOUNTS:
            # Agents take "not found" here to mean that the whole environment is missing.
            return [FileMetadata("/", ".", "directory", 0, 0, 0o755, "none", "", links=query.links)]
        return list(merged.values()) or None

    def content(self, url: str) -> Iterator[bytes]:
        path = self.locate(url)
        if path is None:
            raise TrueupError(f"there is no file at {url}")
        return file_metadata.chunks(path)

    def locate(self, url: str) -> str | None:
        """The path of the regular file that the URL names, if there is one."""
        for boundary, path in self._candidates(url):
            if os.path.isfile(path):
                self._confine(url, boundary, path, follow=True)
                return path
        return None

    def places(self, url: str) -> tuple[str, ...]:
        """Every path at which the file is looked for, whether or not it is there."""
        return tuple(path for _, path in self._candidates(url))

    def _candidates(self, url: str) -> list[tuple[str, str]]:
        """Where the file may be, best first, each with the folder that it must not leave."""
        mount, *parts = [part for part in mount_path(url).split("/") if part not in ("", ".")] or [""]
        if ".." in parts or "\0" in url:
            raise ForbiddenPathError(f"{url!r} is not a valid path on a mount")
        if mount in _MERGED_MOUNTS:
            folder = _MERGED_MOUNTS[mount]
            return [(module, os.path.join(module, folder, *parts)) for module in self._modules.values()]
        if mount in _MODULE_MOUNTS:
            module = self._modules.get(parts[0]) if parts else None
            return [(module, os.path.join(module, _MODULE_MOUNTS[mount], *parts[1:]))] if module else []
        if mount in self._named:
            # The trailing slash makes a mount that is itself a link stand for its folder.
            return [(self._named[mount], os.path.join(self._named[mount], *(parts or [""])))]
        return []

    def _confine(self, url: str, boundary: str, path: str, *, follow: bool) -> None:
        if not self._confined:
            return
        real_boundary = os.path.realpath(boundary)
        real = os.path.realpath(path if follow else os.path.dirname(path))
        if os.path.commonpath([real_boundary, real]) != real_boundary:
            raise ForbiddenPathError(f"{url} holds a link that leads out of its module or mount")


def mount_path(url: str) -> str:
    """`MOUNT/PATH` of `puppet://SERVER/MOUNT/PATH`."""
    return url.removeprefix("puppet://").partition("/")[2] if url.startswith("puppet://") else url


def _exists(path: str) -> bool:
    """`lexists` says no on any error, and the node would then take its next source."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            return False
        raise
    return True
