"""`Trueup::Node`: the connections behind Net::HTTP and TCPSocket, which only a node's Ruby may open."""

from __future__ import annotations

import contextlib
import errno
import socket
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from trueup.model.values import Value
from trueup.puppet.rubynode.interpreter import NodeRuby
from trueup.ruby.kernel.system_errors import system_call
from trueup.ruby.methods import Methods
from trueup.ruby.values import RArray, RString

if TYPE_CHECKING:
    from http.client import HTTPConnection

NETWORK = Methods()

_LARGEST_BODY_IN_MEBIBYTES = 256


@contextlib.contextmanager
def _as_ruby_errors(rt: NodeRuby, peer: str) -> Iterator[None]:
    import http.client
    import ssl

    with system_call(rt, peer):
        try:
            yield
        except socket.gaierror as error:
            raise rt.error("SocketError", f"cannot find {peer}: {error.strerror}") from None
        except ssl.SSLError as error:
            raise rt.error("OpenSSL::SSL::SSLError", f"{peer}: {error}") from None
        except (http.client.HTTPException, ValueError) as error:
            raise rt.error("IOError", f"the exchange with {peer} failed ({type(error).__name__})") from None
        except TimeoutError:
            rt.check_clock()
            raise OSError(errno.ETIMEDOUT, "") from None


def _patience(rt: NodeRuby, seconds: float) -> float:
    left = rt.seconds_left()
    return seconds if left is None else max(min(seconds, left), 0.001)


@NETWORK.singleton("knock")
def knock(rt: NodeRuby, self: Value, host: Value, port: Value, seconds: Value) -> None:
    """Connects and hangs up."""
    address = rt.to_s(host), rt.integer(port)
    with _as_ruby_errors(rt, "{}:{}".format(*address)):
        socket.create_connection(address, _patience(rt, seconds)).close()


@NETWORK.singleton("http")
def exchange(
    rt: NodeRuby, self: Value, link: Value, verb: Value, path: Value, headers: Value, body: Value
) -> Value:
    """One request on a connection of its own. Gives the status, its reason, the headers and the body."""
    settings = rt.to_puppet(link)
    target = rt.text(path)
    if settings["proxy"] and not settings["use_ssl"]:
        target = "http://{host}:{port}".format(**settings) + target
    limit = _LARGEST_BODY_IN_MEBIBYTES << 20
    with _as_ruby_errors(rt, "{host}:{port}".format(**settings)):
        with contextlib.closing(_connection(rt, settings)) as connection:
            connection.request(rt.text(verb), target, body and body.to_bytes(), rt.to_puppet(headers))
            response = connection.getresponse()
            content = response.read(limit + 1)
        if len(content) > limit:
            raise rt.limit_error(
                f"an answer passes the limit of {_LARGEST_BODY_IN_MEBIBYTES} MiB for Ruby code"
            )
        if response.length:
            raise ConnectionResetError(errno.ECONNRESET, "")  # the body was cut short
    fields = [list(pair) for pair in response.getheaders()]
    return RArray([*rt.to_ruby([str(response.status), response.reason, fields]), RString.from_bytes(content)])


def _connection(rt: NodeRuby, settings: Mapping[str, Value]) -> HTTPConnection:
    import http.client
    import ssl

    server, timeout = (settings["host"], settings["port"]), _patience(rt, settings["timeout"])
    host, port = settings["proxy"] or server
    if not settings["use_ssl"]:
        return http.client.HTTPConnection(host, port, timeout)
    tls = ssl.create_default_context(cafile=settings["ca_file"], capath=settings["ca_path"])
    if not settings["verify"]:
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    connection = http.client.HTTPSConnection(host, port, timeout=timeout, context=tls)
    if settings["proxy"]:
        connection.set_tunnel(*server)
    return connection
