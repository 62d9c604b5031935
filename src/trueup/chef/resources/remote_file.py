"""The resource `remote_file`."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from typing import TYPE_CHECKING

from trueup.chef.declarations import Prop
from trueup.chef.resources.adapter import flag, listed, refused
from trueup.chef.resources.files import FromSource
from trueup.host import files
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.file.content import Served, digest_of, local_chunks

if TYPE_CHECKING:
    from trueup.host.http import Client

_MEMO_FORMAT = 1
_TIMEOUT_SECONDS = 300
_WINDOWS = "It is for Windows shares."


class RemoteFile(FromSource):
    """A download. With a `checksum` that the file already has, nothing is asked of the server."""

    source = Prop(
        "String Array",
        "An http, https, ftp or file URL. Of several, the first that answers is used.",
        required=("create", "create_if_missing", "touch"),
    )
    headers = Prop("Hash", "More headers for the request.", default={}, secret=True)
    use_etag = Prop(
        "true false",
        "Whether the server may answer that its ETag is the same.",
        default=True,
        aliases=("use_etags",),
    )
    use_last_modified = flag("Whether the server may answer that its date is the same.", default=True)
    use_conditional_get = flag("If false, turns both of those off.", default=True)
    ssl_verify_mode = Prop("Symbol", "Whether to check the server.", equal_to=("verify_none", "verify_peer"))
    show_progress = flag("No effect: progress is never shown.")
    ftp_active_mode = refused("FTP is always passive.")
    http_options = refused("They are those of Ruby's HTTP library.")
    remote_user = refused(_WINDOWS)
    remote_domain = refused(_WINDOWS)
    remote_password = refused(_WINDOWS)
    authentication = refused(_WINDOWS)

    def wanted_content(self, resources: contextlib.ExitStack) -> Served:
        urls = listed(self.source)
        present = digest_of(local_chunks(self.path), "sha256") if os.path.isfile(self.path) else None
        if present and self.checksum and present == self.checksum.lower():
            return Served("sha256", present, lambda: self._chunks(urls[0]))
        faults = []
        for url in urls:
            try:
                return self._download(url, present, resources)
            except TrueupError as error:
                faults.append(error.message)
        raise TrueupError("; ".join(faults) or "'source' is empty")

    def _client(self, url: str) -> Client:
        from trueup.host.http import Client

        if not url.startswith(("http://", "https://", "ftp://", "file:")):
            raise TrueupError("'source' must be an http, https, ftp or file URL")
        return Client(
            self.variables_now(), _TIMEOUT_SECONDS, self.ssl_verify_mode != "verify_none", use_netrc=False
        )

    def _chunks(self, url: str) -> Iterator[bytes]:
        from trueup.host import http

        with self._client(url).open(url, headers=self.headers) as response:
            yield from http.chunks_of(http.require_success(response))

    def _download(self, url: str, present: str | None, resources: contextlib.ExitStack) -> Served:
        from trueup.host import http

        headers = {**self._conditions(url, present), **self.headers}
        with self._client(url).open(url, headers=headers) as response:
            if present and http.status_of(response) == HTTPStatus.NOT_MODIFIED:
                return Served("sha256", present, lambda: self._chunks(url))
            copy = resources.enter_context(http.saved(http.require_success(response)))
        checksum = digest_of(local_chunks(copy), "sha256")
        self._remember(url, checksum, response.headers["ETag"], response.headers["Last-Modified"])

        def fetch() -> Iterable[bytes]:
            """A repair comes when the copy is long gone."""
            return local_chunks(copy) if os.path.exists(copy) else self._chunks(url)

        return Served("sha256", checksum, fetch)

    def _memo_path(self, url: str) -> str:
        return os.path.join(self.job.rt.settings.state_dir, "downloads", digest_of([url.encode()], "sha256"))

    def _conditions(self, url: str, present: str | None) -> dict[str, str]:
        """Only while the file is what the server last gave. A memo of any other format is a miss."""
        try:
            memo = json.loads(files.read_file(self._memo_path(url)) or b"{}")
        except ValueError:
            return {}
        if not self.use_conditional_get or (memo.get("format"), memo.get("sha256")) != (
            _MEMO_FORMAT,
            present,
        ):
            return {}
        conditions = {
            "If-None-Match": self.use_etag and memo["etag"],
            "If-Modified-Since": self.use_last_modified and memo["modified"],
        }
        return {name: value for name, value in conditions.items() if value}

    def _remember(self, url: str, checksum: str, etag: str | None, modified: str | None) -> None:
        if url.startswith("http") and (etag or modified) and not self.job.noop:
            path = self._memo_path(url)
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            memo = {"format": _MEMO_FORMAT, "sha256": checksum, "etag": etag, "modified": modified}
            files.replace_file(path, json.dumps(memo).encode())
