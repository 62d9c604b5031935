"""The operators' API from the calling side. It uses only the standard library, so commands start quickly."""

from __future__ import annotations

import contextlib
import http.client
import json
import socket
from collections.abc import Callable
from urllib.parse import quote, urlencode

from trueup.model.addresses import Address
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json
from trueup.server.errors import UnavailableError
from trueup.server.layout import Layout

MAX_PAGE_SIZE = 10_000
_TIMEOUT_SECONDS = 120


class ApiClient:
    def __init__(self, connect: Callable[[], http.client.HTTPConnection], token: str | None = None) -> None:
        self._connect = connect
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    @classmethod
    def local(cls, state_dir: str) -> ApiClient:
        """The server that runs with this state folder. It needs no token."""
        return cls(lambda: _connect_locally(Layout(state_dir)))

    @classmethod
    def remote(cls, address: str, token: str, ca_file: str | None) -> ApiClient:
        if not (token.strip().isascii() and token.strip().isprintable()):
            raise TrueupError("this is not an operator's token")
        return cls(lambda: _connect_remotely(address, ca_file), token.strip())

    def call(self, method: str, *path: str, **fields: Json) -> Json:
        """`path` follows /api/v1. Fields that are None are left out."""
        target = "/".join(["/api/v1", *(quote(part, safe="", errors="surrogateescape") for part in path)])
        given, body = {name: value for name, value in fields.items() if value is not None}, None
        if method != "GET":
            body = json.dumps(given)
        elif given:
            target += f"?{urlencode(given, errors='surrogateescape')}"
        with contextlib.closing(self._connect()) as connection:
            try:
                connection.request(
                    method, target, body, {"Content-Type": "application/json", **self._headers}
                )
                response = connection.getresponse()
                reply = json.loads(response.read())
            except (OSError, http.client.HTTPException, ValueError) as error:
                raise UnavailableError(f"the server gave no answer that makes sense: {error}") from error
        if response.status == 200:
            return reply
        failure = reply if isinstance(reply, dict) else {}
        kind = UnavailableError if response.status in (429, 502, 503, 504) else TrueupError
        raise kind(failure.get("message", f"the server answered {response.status}"), hint=failure.get("hint"))

    def items(self, name: str, *, limit: int | None = None, **filters: Json) -> list[Json]:
        """The first items of a list, or else all of them."""
        found: list[Json] = []
        cursor = None
        while True:
            size = MAX_PAGE_SIZE if limit is None else min(limit - len(found), MAX_PAGE_SIZE)
            page = self.call("GET", name, limit=size, cursor=cursor, **filters)
            found += page["items"]
            cursor = page["next"]
            if cursor is None or len(found) == limit:
                return found


def _connect_locally(layout: Layout) -> http.client.HTTPConnection:
    connection = http.client.HTTPConnection("localhost")
    connection.sock = socket.socket(socket.AF_UNIX)
    connection.sock.settimeout(_TIMEOUT_SECONDS)
    try:
        with layout.control_address() as address:
            connection.sock.connect(address)
    except OSError as error:
        connection.close()
        if isinstance(error, PermissionError):
            raise TrueupError(
                f"only root and the server's own user may use {layout.control_socket}"
            ) from error
        raise UnavailableError(
            f"no server is running with the state folder {layout.root.parent}",
            hint="start `trueup server`, or name its --state-dir, or reach another host's with --api",
        ) from error
    return connection


def _connect_remotely(address: str, ca_file: str | None) -> http.client.HTTPConnection:
    import ssl

    try:
        host, port = Address.parse(address)
        context = ssl.create_default_context(cafile=ca_file)
        connection = http.client.HTTPSConnection(host, port, timeout=_TIMEOUT_SECONDS, context=context)
        connection.connect()
    except ssl.SSLCertVerificationError as error:
        hint = "--api-ca names the CA's certificate, which is server/ca.pem in the server's state folder"
        raise TrueupError(f"cannot trust {address}: {error.verify_message}", hint=hint) from error
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"cannot reach {address}: {getattr(error, 'strerror', None) or error}"
        ) from error
    return connection
