"""The first code that runs on a host. It is sent as text, so it imports nothing of trueup's.

It makes sure that the node runtime is unpacked in a private folder, and hands over to it.
"""

from __future__ import annotations

import contextlib
import os
import sys

WANTED = b"trueup-send"
ARCHIVE = ".archive.zip"  # kept beside what it held, to be passed on to another user's process
_UNUSED_SECONDS = 30 * 86400


def start(digest: str) -> None:
    folder = cached(digest)
    if folder is None:
        os.write(1, WANTED + b"\n")
        size = int(sys.stdin.buffer.readline())
        try:
            folder = unpack(digest, sys.stdin.buffer.read(size))
        except OSError as error:
            sys.exit(f"trueup's runtime cannot be unpacked: {error.strerror}")
    sys.path.insert(0, folder)
    from trueup.push.node.serving import serve

    serve(folder)


def cached(digest: str) -> str | None:
    cache = _private_cache()
    if cache is None or not os.path.isdir(folder := os.path.join(cache, digest)):
        return None
    with contextlib.suppress(OSError):  # a disk that has gone read-only is a reason to push
        os.utime(folder)
    return folder


def unpack(digest: str, archive: bytes) -> str:
    """Into the cache or, if there is no safe home with room for it, a folder that goes with this process."""
    if cache := _private_cache():
        with contextlib.suppress(OSError):
            return _kept(_extracted(digest, archive, cache), cache)
    return _extracted(digest, archive, None)


def _extracted(digest: str, archive: bytes, parent: str | None) -> str:
    import atexit
    import io
    import shutil
    import tempfile
    import zipfile

    scratch = tempfile.mkdtemp(prefix="trueup-", dir=parent)
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    folder = os.path.join(scratch, digest)
    os.mkdir(folder, 0o700)
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        for entry in files.infolist():
            os.chmod(files.extract(entry, folder), entry.external_attr >> 16 & 0o700)
    with open(os.path.join(folder, ARCHIVE), "wb") as copy:
        copy.write(archive)
    return folder


def _kept(folder: str, cache: str) -> str:
    import shutil

    for other in os.scandir(cache):
        with contextlib.suppress(FileNotFoundError):  # another session may be tidying too
            if other.stat().st_mtime < os.stat(folder).st_mtime - _UNUSED_SECONDS:
                shutil.rmtree(other.path, ignore_errors=True)
    kept = os.path.join(cache, os.path.basename(folder))
    try:
        os.rename(folder, kept)
    except OSError:  # another session was quicker
        return folder
    return kept


def _private_cache() -> str | None:
    """None if anyone but this user and root could change what is in it."""
    folder = os.path.expanduser("~")
    for name in ("", ".cache", "trueup", "push"):
        folder = os.path.join(folder, name)
        try:
            if name and not os.path.isdir(folder):
                os.mkdir(folder, 0o700)
            status = os.stat(folder)
        except OSError:
            return None
        if status.st_uid not in (0, os.geteuid()) or status.st_mode & 0o022:
            return None
    return folder if status.st_uid == os.geteuid() else None
