"""Sources on HTTP and HTTPS servers, which are trusted by the system's certificate authorities."""

from __future__ import annotations

import base64
import contextlib
import email.utils
import http.client
import tempfile
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from email.message import Message
from http import HTTPStatus

from trueup import __version__
from trueup.host.http import without_credentials
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.file.content import Served, digest_of, format_time, stream_chunks

TIMEOUT_SECONDS = 120
_HEAD_REFUSED = (HTTPStatus.FORBIDDEN, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.NOT_IMPLEMENTED)


class _Refused(TrueupError):
    def __init__(self, url: str, status: int, reason: str) -> None:
        super().__init__(f"{without_credentials(url)} answered {status} {reason}")
        self.status = status


def describe(url: str, downloads: contextlib.ExitStack) -> Served | None:
    """Goes by a checksum header, else by Last-Modified, else by a download that `downloads` then holds."""
    try:
        return _from_headers(url) or _download(url, downloads)
    except _Refused as refusal:
        if refusal.status == HTTPStatus.NOT_FOUND:
            return None
        raise


def fetch(url: str) -> Iterator[bytes]:
    with _request("GET", url) as response:
        yield from stream_chunks(response)
        if response.length:
            raise TrueupError(f"{without_credentials(url)} ended {response.length} bytes early")


def _from_headers(url: str) -> Served | None:
    try:
        with _request("HEAD", url) as response:
            checksum = _checksum(response.headers)
    except _Refused as refusal:
        if refusal.status in _HEAD_REFUSED:
            return None
        raise
    return Served(*checksum, lambda: fetch(url)) if checksum else None


def _checksum(headers: Message) -> tuple[str, str] | None:
    for checksum_type in ("sha256", "sha1", "md5"):
        if checksum := headers[f"X-Checksum-{checksum_type}"]:
            return checksum_type, checksum.lower()
    if checksum := headers["Content-MD5"]:
        return "md5", base64.b64decode(checksum).hex()
    if modified := email.utils.parsedate_tz(headers["Last-Modified"]):
        return "mtime", format_time(email.utils.mktime_tz(modified))
    return None


def _download(url: str, downloads: contextlib.ExitStack) -> Served:
    copy = downloads.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 (the stack closes it)
    copy.writelines(fetch(url))

    def reread() -> Iterator[bytes]:
        copy.seek(0)
        return stream_chunks(copy)

    return Served("sha256", digest_of(reread(), "sha256"), reread)


@contextlib.contextmanager
def _request(method: str, url: str) -> Iterator[http.client.HTTPResponse]:
    address = urllib.parse.quote(without_credentials(url), safe="%/:?#[]@!$&'()*+,;=")
    request = urllib.request.Request(address, headers={"User-Agent": f"trueup/{__version__}"}, method=method)
    if credentials := urllib.parse.urlsplit(url).netloc.rpartition("@")[0]:
        token = base64.b64encode(urllib.parse.unquote_to_bytes(credentials)).decode()
        request.add_unredirected_header("Authorization", f"Basic {token}")
    try:
        with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            yield response
    except urllib.error.HTTPError as error:
        error.close()
        raise _Refused(url, error.code, error.reason) from None
    except (OSError, http.client.HTTPException) as error:
        reason = error.reason if isinstance(error, urllib.error.URLError) else error
        raise TrueupError(f"could not get {without_credentials(url)}: {reason}") from None
