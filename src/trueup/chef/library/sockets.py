"""As much of TCPSocket as it takes to ask whether a port is open."""

from __future__ import annotations

import errno
import socket
from typing import TYPE_CHECKING

from trueup.ruby.methods import Methods
from trueup.ruby.values import Proc, RObject, Value

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

TCP_SOCKET = Methods()

_SECONDS = 30


@TCP_SOCKET.singleton("new", "open")
def _connect(rt: ChefRuby, self: Value, host: Value, port: Value, *, block: Proc | None = None) -> Value:
    """Nothing can be sent or read, so the connection is closed at once."""
    rt.host.on_read("")
    address = f"{rt.to_s(host)} port {rt.to_s(port)}"
    try:
        socket.create_connection((rt.to_s(host), rt.to_plain(port)), _SECONDS).close()
    except (socket.gaierror, UnicodeError) as error:
        raise rt.error("SocketError", f"cannot find {address}: {error}") from None
    except OSError as error:
        name = errno.errorcode[error.errno or errno.ETIMEDOUT]
        raise rt.error(f"Errno::{name}", f"cannot connect to {address}: {error.strerror or error}") from None
    connection = RObject()
    connection.cls = self
    return block.call(connection) if block else connection


@TCP_SOCKET.method("method_missing", "puts", "print", "gets", "send", "printf", "readline", "readlines")
def _refuse(rt: ChefRuby, self: Value, *arguments: Value) -> None:
    raise rt.unsupported("any method of a TCPSocket but `close`")


TCP_SOCKET.method("close")(lambda rt, self: None)
