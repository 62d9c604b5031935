"""Content that is not held in memory: what a source serves, and what is on the disk."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from trueup.host import files
from trueup.host.paths import Entry, locate
from trueup.model.diagnostics import TrueupError

TIME_CHECKSUMS = ("mtime", "ctime")


def format_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S +0000", time.gmtime(seconds))


def digest_of(chunks: Iterable[bytes], checksum_type: str) -> str:
    from trueup.host import file_metadata  # it loads hashlib, which a run without sources does not need

    return file_metadata.digest_of(chunks, checksum_type)


class Served:
    """A source's content, known by its checksum and fetched only when it must be written or shown."""

    def __init__(self, checksum_type: str, checksum: str, fetch: Callable[[], Iterable[bytes]]) -> None:
        self.checksum_type = checksum_type
        self.checksum = checksum
        self.fetch = fetch

    def __repr__(self) -> str:
        return f"{{{self.checksum_type}}}{self.checksum}"

    def is_in(self, entry: Entry, status: os.stat_result) -> bool:
        if self.checksum_type in TIME_CHECKSUMS:
            from datetime import datetime

            changed = datetime.strptime(self.checksum.replace("UTC", "+0000"), "%Y-%m-%d %H:%M:%S %z")
            return (
                status.st_mtime if self.checksum_type == "mtime" else status.st_ctime
            ) >= changed.timestamp()
        return digest_of(files.read_chunks(entry), self.checksum_type) == self.checksum

    def verified_chunks(self) -> Iterator[bytes]:
        """Raises after the last chunk if they are not what the checksum promised."""
        if self.checksum_type in TIME_CHECKSUMS or self.checksum_type.endswith("lite"):
            yield from self.fetch()
            return
        import hashlib

        digest = hashlib.new(self.checksum_type, usedforsecurity=False)
        for chunk in self.fetch():
            digest.update(chunk)
            yield chunk
        if digest.hexdigest() != self.checksum:
            raise TrueupError(f"the source gave {{{self.checksum_type}}}{digest.hexdigest()}, not {self}")


class Stored:
    """What a file holds now. Its checksum is worked out only if someone asks to see it."""

    def __init__(self, path: str, checksum_type: str) -> None:
        self._path = path
        self._checksum_type = checksum_type

    def __repr__(self) -> str:
        checksum_type = "sha256" if self._checksum_type in (*TIME_CHECKSUMS, "none") else self._checksum_type
        return f"{{{checksum_type}}}{digest_of(local_chunks(self._path), checksum_type)}"


def local_chunks(path: str) -> Iterator[bytes]:
    with locate(path, follow=True) as entry:
        yield from files.read_chunks(entry)


def served_from(path: str, checksum_type: str = "sha1") -> Served:
    return Served(checksum_type, digest_of(local_chunks(path), checksum_type), lambda: local_chunks(path))


def stream_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    while chunk := stream.read(files.CHUNK_SIZE):
        yield chunk


def head(chunks: Iterable[bytes], size: int) -> bytes:
    """All of the content, or else a little more than `size` bytes of it."""
    start = bytearray()
    for chunk in chunks:
        start += chunk
        if len(start) > size:
            break
    return bytes(start)
