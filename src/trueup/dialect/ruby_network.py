"""`Trueup::Network`: the connections behind Net::HTTP and TCPSocket, which only a node's Ruby may open."""

from __future__ import annotations

import contextlib
import errno
import socket
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from trueup.dialect.ruby_world import NodeWorld
from trueup.ruby.conversion import to_python, to_ruby
from trueup.ruby.kernel.system_errors import system_call
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import RArray, RString, Value

if TYPE_CHECKING:
    from http.client import HTTPConnection

NETWORK = Methods()

_LARGEST_BODY_IN_MEBIBYTES = 256


@contextlib.contextmanager
def _as_ruby_errors(rt: Runtime, peer: str) -> Iterator[None]:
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


def _patience(rt: Runtime, seconds: float) -> float:
    left = rt.seconds_left()
    return seconds if left is None else max(min(seconds, left), 0.001)


@NETWORK.singleton("unsupported")
def unsupported(rt: Runtime, self: Value, what: Value) -> None:
    raise rt.unsupported(rt.to_s(what))


@NETWORK.method("method_missing", private=True)
def lack(rt: Runtime, self: Value, name: Value, *arguments: Value) -> None:
    """For the classes that include it, which have only some of Ruby's methods."""
    raise rt.unsupported(f"the method {rt.class_name(self)}#{rt.name(name)}")


@NETWORK.singleton("knock")
def knock(rt: Runtime, self: Value, host: Value, port: Value, seconds: Value) -> None:
    """Connects and hangs up."""
    address = rt.to_s(host), rt.integer(port)
    with _as_ruby_errors(rt, "{}:{}".format(*address)):
        rt.world.observe(
            "port", "", lambda: socket.create_connection(address, _patience(rt, seconds))
        ).close()


@NETWORK.singleton("http")
def exchange(
    rt: Runtime, self: Value, link: Value, verb: Value, path: Value, headers: Value, body: Value
) -> Value:
    """One request on a connection of its own. Gives the status, its reason, the headers and the body."""
    settings = to_python(link)
    method, target = rt.text(verb), rt.text(path)
    assert isinstance(rt.world, NodeWorld)
    if method not in ("GET", "HEAD") and rt.world.withholds(method.lower(), settings["host"]):
        return to_ruby(["200", "OK", [], ""])
    if settings["proxy"] and not settings["use_ssl"]:
        target = "http://{host}:{port}".format(**settings) + target
    limit = _LARGEST_BODY_IN_MEBIBYTES << 20
    with _as_ruby_errors(rt, "{host}:{port}".format(**settings)):
        with contextlib.closing(_connection(rt, settings)) as connection:
            connection.request(method, target, body and body.to_bytes(), to_python(headers))
            response = connection.getresponse()
            content = response.read(limit + 1)
        if len(content) > limit:
            raise rt.limit_error(
                f"an answer passes the limit of {_LARGEST_BODY_IN_MEBIBYTES} MiB for Ruby code"
            )
        if response.length:
            raise ConnectionResetError(errno.ECONNRESET, "")  # the body was cut short
    fields = [list(pair) for pair in response.getheaders()]
    return RArray([*to_ruby([str(response.status), response.reason, fields]), RString.from_bytes(content)])


def _connection(rt: Runtime, settings: Mapping[str, Value]) -> HTTPConnection:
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
