"""The module `uri`."""

from __future__ import annotations

import contextlib
import gzip
import json
import os
import time
import urllib.parse
from http import HTTPStatus
from http.cookies import SimpleCookie

from trueup.ansible.modules.arguments import (
    Int,
    Path,
    Raw,
    Str,
    choice,
    default,
    flag,
    list_of,
    optional,
    refused,
)
from trueup.ansible.modules.files.placing import put
from trueup.ansible.modules.network.http import MakesRequests
from trueup.host import http
from trueup.host.files import read_file
from trueup.host.http import without_credentials
from trueup.model.diagnostics import TrueupError, UnsupportedError

_CONTENT_TYPES = {"json": "application/json", "form-urlencoded": "application/x-www-form-urlencoded"}


class Uri(MakesRequests):
    """Makes an HTTP request, and gives the answer. `src` must be on the host."""

    method = default(Str, "GET")
    body = optional(Raw)
    body_format = default(choice("raw", "json", "form-urlencoded"), "raw")
    src = optional(Path)
    remote_src = flag()
    dest = optional(Path)
    status_code = default(list_of(Int), [200])
    return_content = flag()
    follow_redirects = default(choice("all", "no", "none", "safe", "urllib2", "yes"), "safe")
    timeout = default(Int, 30)
    ca_path = optional(Path)
    creates = optional(Path)
    removes = optional(Path)
    unix_socket = refused("only TCP is built in")
    exclusive = (("body", "src"),)
    checks = False

    def run(self) -> None:
        if (self.creates and os.path.exists(self.creates)) or (
            self.removes and not os.path.exists(self.removes)
        ):
            self.result["stdout"] = "skipped, because of 'creates' or 'removes'"
            return
        headers = self.headers_for(self.dest, fresh=self.force)
        if self.body_format in _CONTENT_TYPES and "content-type" not in map(str.lower, headers):
            headers = {**headers, "Content-Type": _CONTENT_TYPES[self.body_format]}
        started = time.monotonic()
        self.result.update(url=without_credentials(self.url), redirected=False)
        try:
            with self.client.open(self.url, self.method.upper(), headers, self._body()) as response:
                self._take(response)
        except http.NoAnswer as error:
            self.result.update(
                status=-1, msg=error.message, **({"content": ""} if self.return_content else {})
            )
        self.result["elapsed"] = int(time.monotonic() - started)
        if self.result["status"] not in self.status_code:
            raise TrueupError(
                f"the status is {self.result['status']}, not {self.status_code}: {self.result['msg']}"
            )

    def _body(self) -> bytes | None:
        if self.src:
            if not self.remote_src:
                raise UnsupportedError(
                    "'src' is supported only with remote_src", hint="use 'body' and a lookup"
                )
            if (content := read_file(self.src)) is None:
                raise TrueupError(f"{self.src} does not exist")
            return content
        if self.body is None or isinstance(self.body, str):
            return None if self.body is None else self.body.encode(errors="surrogateescape")
        if self.body_format == "form-urlencoded":
            pairs = self.body.items() if isinstance(self.body, dict) else self.body
            fields = [(name, value) for name, value in pairs if value is not None]
            return urllib.parse.urlencode(fields, doseq=True).encode()
        return json.dumps(self.body).encode()

    def _take(self, response: http.Response) -> None:
        headers, status, content = response.headers, http.status_of(response), http.content_of(response)
        content = gzip.decompress(content) if self.is_compressed(response) else content
        said = {name.lower().replace("-", "_"): ", ".join(headers.get_all(name)) for name in headers}
        # A server must not decide a task's status, or set facts.
        reserved = ("changed", "failed", "skipped", "unreachable", "warnings", "path", "dest", "rc")
        self.result.update((k, v) for k, v in said.items() if k not in reserved and "ansible_" not in k)
        cookies = {
            n: c.value for line in headers.get_all("Set-Cookie", ()) for n, c in SimpleCookie(line).items()
        }
        self.result.update(cookies=cookies, cookies_string="; ".join(map("=".join, cookies.items())))
        self.result.update(
            status=status, url=response.url, redirected=response.url != without_credentials(self.url)
        )
        self.result["msg"] = (
            f"OK ({len(content)} bytes)" if status < 300 else f"HTTP Error {status}: {response.reason}"
        )
        if "location" in said:
            self.result["location"] = urllib.parse.urljoin(response.url, said["location"])
        self._decode(content, headers.get_content_charset("utf-8"), headers.get_content_subtype())
        if self.dest:
            path = os.path.join(self.dest, http.name_of(response)) if os.path.isdir(self.dest) else self.dest
            self.result["path"] = path
            if status in self.status_code and status != HTTPStatus.NOT_MODIFIED:
                put(self.task, path, content, self.access, follow=False)
                self.result["changed"] = True

    def _decode(self, content: bytes, charset: str, subtype: str) -> None:
        try:
            text = content.decode(charset, "replace")
        except LookupError:
            text = content.decode(errors="replace")
        if self.return_content:
            self.result["content"] = text
        if subtype.rpartition("+")[2] in ("json", "javascript"):
            with contextlib.suppress(ValueError):
                self.result["json"] = json.loads(text)
