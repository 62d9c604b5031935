"""The module `get_url`."""

from __future__ import annotations

import gzip
import hashlib
import os
import re
import time
import urllib.parse
from http import HTTPStatus

from trueup.ansible.modules.arguments import Path, Str, flag, optional, required
from trueup.ansible.modules.files.copy import digest
from trueup.ansible.modules.files.placing import put
from trueup.ansible.modules.network.http import MakesRequests
from trueup.host import http
from trueup.host.http import without_credentials
from trueup.model.diagnostics import TrueupError
from trueup.resources.triggers import PathChanged
from trueup.resources.types.file.content import served_from


class GetUrl(MakesRequests):
    """Downloads a file. Check mode downloads it too, to tell whether it differs."""

    dest = required(Path)
    checksum = optional(Str)
    backup = flag()
    tmp_dest = optional(Path)

    def run(self) -> None:
        dest, started = self.dest, time.monotonic()
        self.result.update(
            url=without_credentials(self.url), dest=dest, checksum_src=None, checksum_dest=None
        )
        self.result.update(elapsed=0, msg="file already exists")
        self.task.watch(PathChanged(os.path.abspath(dest)))
        promised = self._promised()
        if promised and os.path.isfile(dest) and not self.force and digest(dest, promised[0]) == promised[1]:
            self.task.converge(self.access.file(dest, follow=True))
            return
        headers = self.headers_for(dest, fresh=self.force or bool(promised))
        with self.client.open(self.url, headers=headers) as response:
            status = self.result["status_code"] = http.status_of(response)
            if status == HTTPStatus.NOT_MODIFIED:
                self.task.converge(self.access.file(dest, follow=True))
            else:
                self._store(http.require_success(response), promised)
        self.result["elapsed"] = int(time.monotonic() - started)

    def _store(self, response: http.Response, promised: tuple[str, str] | None) -> None:
        dest = os.path.join(self.dest, http.name_of(response)) if os.path.isdir(self.dest) else self.dest
        body = gzip.GzipFile(fileobj=response) if self.is_compressed(response) else response
        with http.saved(body, self.tmp_dest) as path:
            if promised and (actual := digest(path, promised[0])) != promised[1]:
                raise TrueupError(f"the download's {promised[0]} checksum is {actual}, not {promised[1]}")
            content = served_from(path)
            self.result.update(
                dest=dest, checksum_src=content.checksum, msg=f"OK ({os.path.getsize(path)} bytes)"
            )
            self.result["checksum_dest"] = digest(dest) if os.path.isfile(dest) else None
            put(self.task, dest, content, self.access, follow=False, backup=self.backup)

    def _promised(self) -> tuple[str, str] | None:
        """The algorithm and the digest."""
        if not self.checksum:
            return None
        algorithm, _, value = self.checksum.partition(":")
        if "://" in value:
            name = os.path.basename(urllib.parse.urlsplit(self.url).path)
            with self.client.open(value, headers=self.headers) as response:
                value = listed_digest(
                    http.content_of(http.require_success(response)).decode(errors="replace"), name
                )
        value = re.sub(r"\W", "", value).lower()
        if algorithm not in hashlib.algorithms_available or not re.fullmatch("[0-9a-f]+", value):
            raise TrueupError("'checksum' must be an algorithm, a colon, and a digest or the URL of one")
        return algorithm, value


def listed_digest(listing: str, name: str) -> str:
    """From a file as sha256sum or BSD's sha256 writes it, or one with nothing but a digest."""
    file = rf"(?:\./)?{re.escape(name)}"
    for pattern in (r"\A\s*(\w+)\s*\Z", rf"^(\w+) +\*?{file}\s*$", rf"^\w+ ?\({file}\) ?= (\w+)"):
        if match := re.search(pattern, listing, re.MULTILINE):
            return match[1]
    raise TrueupError(f"the list of checksums has none for {name}")
