"""HTTPS to the first server that answers, on one kept-alive connection."""

import gzip
import http.client
import io
import json
import random
import socket
import ssl
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from trueup import __version__
from trueup.agent.pacing import PacedResponse
from trueup.model.addresses import Address
from trueup.model.catalog import PUPPET_VERSION
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json

CONNECT_SECONDS = 10
REPLY_SECONDS = 300  # a compile may wait in a queue
MAX_REPLY_BYTES = 256 * 1024 * 1024
MAX_BUSY_SECONDS = 120  # of waiting, for one request, on servers that ask for patience

_RETRY_SECONDS = 30
_CHUNK_SIZE = 1 << 16
_BUSY = (429, 502, 503, 504)
_FOREIGN_ISSUER = (7, 18, 19, 20, 21)  # OpenSSL's verification codes
_HEADERS = {"X-Puppet-Version": PUPPET_VERSION, "X-Trueup-Version": __version__}
_NETWORK_ERRORS = (OSError, http.client.HTTPException, EOFError, zlib.error)


class ServerError(TrueupError):
    """No server gave the answer that the agent needs."""


class RefusedError(ServerError):
    def __init__(self, message: str, status: int = 0) -> None:  # the default lets it be unpickled
        super().__init__(message)
        self.status = status


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Json:
        try:
            return json.loads(self.body.decode(errors="surrogateescape"))
        except (ValueError, RecursionError) as error:
            raise ServerError(f"the server's reply is not JSON: {error}") from error

    def refusal(self, what: str) -> RefusedError:
        reason = self.body[:4000].decode(errors="replace").strip()
        with suppress(ServerError, KeyError, TypeError):
            reason = str(self.json()["message"])
        return RefusedError(f"the server answered {self.status} when asked for {what}: {reason}", self.status)


class Connection:
    """Servers are tried in order. Once all have failed, requests fail at once for a while.

    Every request that the agent makes may be repeated, which is what makes failing over safe.
    """

    def __init__(
        self, addresses: Sequence[Address], context: ssl.SSLContext, reply_seconds: float = REPLY_SECONDS
    ) -> None:
        self._candidates = list(addresses)
        self._context = context
        self._reply_seconds = reply_seconds
        self._busy_seconds = MAX_BUSY_SECONDS
        self._is_asking = False
        self._failures: dict[Address, BaseException] = {}
        self._link: http.client.HTTPSConnection | None = None
        self._failed_at = 0.0
        self._aborted = False
        self.server_used: Address | None = None
        self.speaks_trueup = False
        self.unanswered_at = 0.0  # when a request last failed because the servers were away or busy

    @property
    def distrusted(self) -> bool:
        """Whether a server's certificate did not hold against the agent's CA and revocation list."""
        return any(isinstance(error, ssl.SSLCertVerificationError) for error in self._failures.values())

    @property
    def lost(self) -> bool:
        """Whether every server has failed."""
        return not self._candidates

    def close(self) -> None:
        if self._link:
            self._link.close()
            self._link = None

    def abort(self) -> None:
        """From another thread: fail the request that is under way, and all later ones."""
        self._aborted = True
        self._cut()

    def hurry(self) -> None:
        """From a signal handler: stop waiting for a reply, and be brief from now on. A download goes on."""
        self._reply_seconds, self._busy_seconds = CONNECT_SECONDS, 0
        if self._is_asking:
            self._cut()
        elif self._link and self._link.sock:
            self._link.sock.settimeout(self._reply_seconds)

    def request(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> Reply:
        headers = {**headers, "Accept-Encoding": "gzip"}
        self._is_asking = True
        try:
            while True:
                response = self._send_patiently(method, target, headers, body)
                try:
                    return self._read(response)
                except _NETWORK_ERRORS as error:
                    self._give_up_on_server(error)
        finally:
            self._is_asking = False

    def download(self, target: str, what: str) -> Iterator[bytes]:
        response = self._send_patiently("GET", target, {"Accept": "application/octet-stream"}, None)
        try:
            if response.status != 200:
                raise self._read(response).refusal(what)
            while chunk := response.read(_CHUNK_SIZE):
                yield chunk
            if response.length:
                raise http.client.IncompleteRead(b"", response.length)
        except _NETWORK_ERRORS as error:
            self._give_up_on_server(error)
            self.unanswered_at = time.time()
            raise ServerError(f"the connection broke while fetching {what}: {_cause(error)}") from error
        finally:
            if not response.isclosed():
                self.close()

    def _cut(self) -> None:
        if (link := self._link) and (sock := link.sock):
            with suppress(OSError):  # beneath TLS, whose state is not ours to touch
                socket.socket.shutdown(sock, socket.SHUT_RDWR)

    def _send_patiently(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes | None
    ) -> http.client.HTTPResponse:
        """Ask each server in turn while they are all busy, and wait between rounds as they ask."""
        started, asked = time.monotonic(), 0
        while True:
            response = self._send(method, target, headers, body)
            if response.status not in _BUSY:
                return response
            asked += 1
            if asked >= len(self._candidates):
                pause = _retry_after(response)
                if pause is None or time.monotonic() + pause > started + self._busy_seconds:
                    self.unanswered_at = time.time()
                    return response
                time.sleep(pause)
                asked = 0
            self.close()
            self._candidates.append(self._candidates.pop(0))

    def _send(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes | None
    ) -> http.client.HTTPResponse:
        if not self._candidates and time.monotonic() > self._failed_at + _RETRY_SECONDS:
            self._candidates, self._failures = list(self._failures), {}
        while self._candidates and not self._aborted:
            reused = self._link is not None and self._link.sock is not None
            try:
                link = self._link if self._link and reused else self._connect(self._candidates[0])
                if self._aborted:
                    break
                link.request(method, target, body, {**_HEADERS, **headers})
                response = link.getresponse()
            except _NETWORK_ERRORS as error:
                if reused and not isinstance(error, TimeoutError):
                    self.close()  # a server may close an idle connection at any time
                else:
                    self._give_up_on_server(error)
                continue
            self.server_used = self._candidates[0]
            self.speaks_trueup = "X-Trueup-Version" in response.headers
            return response
        self.unanswered_at = time.time()
        raise self._unreachable()

    def _connect(self, address: Address) -> http.client.HTTPSConnection:
        self._link = http.client.HTTPSConnection(*address, timeout=CONNECT_SECONDS, context=self._context)
        self._link.response_class = PacedResponse
        self._link.connect()
        self._link.sock.settimeout(self._reply_seconds)
        return self._link

    def _read(self, response: http.client.HTTPResponse) -> Reply:
        body = response.read(MAX_REPLY_BYTES + 1)
        if len(body) <= MAX_REPLY_BYTES:
            if response.length:
                raise http.client.IncompleteRead(body, response.length)
            if body and response.headers.get("Content-Encoding") == "gzip":
                body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_REPLY_BYTES + 1)
        if len(body) > MAX_REPLY_BYTES:
            self.close()
            raise ServerError(f"the server's reply is over the limit of {MAX_REPLY_BYTES >> 20} MiB")
        return Reply(response.status, response.headers, body)

    def _give_up_on_server(self, error: BaseException) -> None:
        self.close()
        self._failures[self._candidates.pop(0)] = error
        self._failed_at = time.monotonic()

    def _unreachable(self) -> ServerError:
        causes = "; ".join(f"{address}: {_cause(error)}" for address, error in self._failures.items())
        if self.distrusted:
            hint = "check the clock, and that the server's certificate has this name (`trueup server --name`)"
            if any(getattr(each, "verify_code", 0) in _FOREIGN_ISSUER for each in self._failures.values()):
                hint = "it has another CA than this node pinned. If it was rebuilt, restore its backup"
            return ServerError(f"cannot trust {causes}", hint=hint)
        return ServerError(f"cannot reach {causes or 'any server'}")


def _retry_after(response: http.client.HTTPResponse) -> float | None:
    seconds = response.headers.get("Retry-After", "")
    # The jitter keeps a fleet that was turned away together from coming back together.
    return max(float(seconds), 1) * random.uniform(1, 1.5) if seconds.isdecimal() else None


def _cause(error: BaseException) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return error.verify_message
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
