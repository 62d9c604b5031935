"""Sources on HTTP and HTTPS servers, which are trusted by the system's certificate authorities."""

from __future__ import annotations

import base64
import contextlib
import email.utils
import os
import tempfile
import urllib.parse
from collections.abc import Iterator
from email.message import Message
from http import HTTPStatus

from trueup.host.http import Client, Response, chunks_of, require_success
from trueup.resources.types.file.content import Served, digest_of, format_time, stream_chunks

TIMEOUT_SECONDS = 120
_HEAD_REFUSED = (HTTPStatus.FORBIDDEN, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.NOT_IMPLEMENTED)


def describe(url: str, downloads: contextlib.ExitStack) -> Served | None:
    """Goes by a checksum header, else by Last-Modified, else by a download that `downloads` then holds."""
    with _request("HEAD", url) as response:
        if response.status == HTTPStatus.NOT_FOUND:
            return None
        checksum = None if response.status in _HEAD_REFUSED else _checksum(require_success(response).headers)
    return Served(*checksum, lambda: fetch(url)) if checksum else _download(url, downloads)


def fetch(url: str) -> Iterator[bytes]:
    with _request("GET", url) as response:
        yield from chunks_of(require_success(response))


def _checksum(headers: Message) -> tuple[str, str] | None:
    for checksum_type in ("sha256", "sha1", "md5"):
        if checksum := headers[f"X-Checksum-{checksum_type}"]:
            return checksum_type, checksum.lower()
    if checksum := headers["Content-MD5"]:
        return "md5", base64.b64decode(checksum).hex()
    if modified := email.utils.parsedate_tz(headers["Last-Modified"]):
        return "mtime", format_time(email.utils.mktime_tz(modified))
    return None


def _download(url: str, downloads: contextlib.ExitStack) -> Served | None:
    copy = downloads.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 (the stack closes it)
    with _request("GET", url) as response:
        if response.status == HTTPStatus.NOT_FOUND:
            return None
        copy.writelines(chunks_of(require_success(response)))

    def reread() -> Iterator[bytes]:
        copy.seek(0)
        return stream_chunks(copy)

    return Served("sha256", digest_of(reread(), "sha256"), reread)


def _request(method: str, url: str) -> contextlib.AbstractContextManager[Response]:
    address = urllib.parse.quote(url, safe="%/:?#[]@!$&'()*+,;=")
    return Client(os.environ, TIMEOUT_SECONDS, use_netrc=False).open(address, method)
