"""Describe local files and trees in the file server's terms."""

from __future__ import annotations

import hashlib
import os
import re
import stat
import time
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from trueup.model.diagnostics import LimitError, TrueupError, UnsupportedError
from trueup.model.files import FileMetadata, FileQuery

CHUNK_SIZE = 1 << 16
_DIGESTS = ("md5", "sha1", "sha224", "sha256", "sha384", "sha512")
_LITE_SIZE = 512  # the "lite" checksums read only this much


def describe(path: str, query: FileQuery) -> FileMetadata | None:
    """None if nothing is there."""
    return _entry(path, None, path, query)


def walk(root: str, query: FileQuery) -> list[FileMetadata] | None:
    """The root and, if the query recurses, what is under it: parents first, siblings by name."""
    top = _entry(root, ".", root, query)
    if top is None:
        return None
    entries = [top]
    if query.recurse and top.type == "directory":
        for entry in _descend(root, "", query, (os.path.realpath(root),)):
            if 0 < query.max_files < len(entries):  # the root does not count
                raise LimitError(f"{root} holds more than max_files ({query.max_files}) entries")
            entries.append(entry)
    return entries


def is_ignored(name: str, patterns: Iterable[str]) -> bool:
    """As in a shell, a wildcard does not match a leading dot."""
    hidden = name.startswith(".")
    return fits_any(name, (each for each in patterns if not hidden or each.startswith((".", "\\."))))


def fits_any(name: str, patterns: Iterable[str]) -> bool:
    """Shell patterns as Ruby reads them: `[^a]` is any letter but `a`, and a backslash escapes."""
    return any(fnmatchcase(name, re.sub(r"\\(.)|\[(\^?)([^]]*)]", _for_python, each)) for each in patterns)


def _for_python(match: re.Match[str]) -> str:
    escaped, negated, members = match.groups()
    if escaped:
        return f"[{escaped}]" if escaped in "*?[" else escaped
    return f"[!{members}]" if negated else match[0]


def chunks(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while chunk := file.read(CHUNK_SIZE):
            yield chunk


def _descend(root: str, relative: str, query: FileQuery, parents: tuple[str, ...]) -> Iterator[FileMetadata]:
    if query.recurselimit is not None and len(parents) > query.recurselimit:
        return
    for name in sorted(os.listdir(os.path.join(root, relative))):
        if is_ignored(name, query.ignore):
            continue
        child = os.path.join(relative, name)
        path = os.path.join(root, child)
        entry = _entry(root, child, path, query)
        if entry is None:
            if os.path.islink(path):  # were it left out, `purge` would remove the copy of what it led to
                raise TrueupError(f"{path} is a link that leads nowhere")
            continue
        yield entry
        if entry.type == "directory":
            real = os.path.realpath(path)
            if real in parents:
                raise TrueupError(f"{path} is a link to a directory that holds it")
            yield from _descend(root, child, query, (*parents, real))


def _entry(root: str, relative: str | None, path: str, query: FileQuery) -> FileMetadata | None:
    try:
        status = os.stat(path, follow_symlinks=query.links == "follow")
    except (FileNotFoundError, NotADirectoryError):
        return None
    destination = None
    if stat.S_ISREG(status.st_mode):
        kind, checksum_type = "file", query.checksum_type
    elif stat.S_ISDIR(status.st_mode):
        kind, checksum_type = "directory", "ctime"
    elif stat.S_ISLNK(status.st_mode):
        kind, checksum_type, destination = "link", "none", os.readlink(path)
    else:
        raise TrueupError(f"{path} is not a file, a directory or a link, so it cannot be a source")
    if query.source_permissions == "ignore":
        owner, group, mode = os.geteuid(), os.getegid(), 0o644
    else:
        owner, group, mode = status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)
    checksum = _checksum(path, status, checksum_type)
    return FileMetadata(
        root, relative, kind, owner, group, mode, checksum_type, checksum, destination, query.links
    )


def _checksum(path: str, status: os.stat_result, checksum_type: str) -> str:
    if checksum_type == "none":
        return ""
    if checksum_type in ("mtime", "ctime"):
        seconds = status.st_mtime if checksum_type == "mtime" else status.st_ctime
        return time.strftime("%Y-%m-%d %H:%M:%S +0000", time.gmtime(seconds))
    return digest_of(chunks(path), checksum_type)


def digest_of(content: Iterable[bytes], checksum_type: str) -> str:
    algorithm = checksum_type.removesuffix("lite")
    if algorithm not in _DIGESTS:
        raise UnsupportedError(f"there is no checksum type {checksum_type!r}")
    digest = hashlib.new(algorithm, usedforsecurity=False)
    for chunk in content:
        if algorithm != checksum_type:
            digest.update(chunk[:_LITE_SIZE])
            break
        digest.update(chunk)
    return digest.hexdigest()
