"""Chef::HTTP. A noop run sends only requests that read."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from trueup.host import http
from trueup.ruby.errors import RubyError
from trueup.ruby.kernel.environment import variables
from trueup.ruby.methods import Methods
from trueup.ruby.values import UTF_8, RHash, RObject, RString, Value

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

HTTP = Methods()

_SECONDS = 300
_SILENCES = {"refused": "Errno::ECONNREFUSED", "timed out": "Net::ReadTimeout"}  # by a word of the message


@HTTP.method("initialize", private=True)
def _initialize(rt: ChefRuby, self: RObject, url: Value, options: Value = None) -> None:
    given = {} if options is None else rt.to_plain(options)
    if unknown := sorted(set(given) - {"headers", "keepalives"}):
        raise rt.unsupported(f"the option '{unknown[0]}' of Chef::HTTP")
    rt.send(self, "instance_variable_set", RString("@url"), url)
    rt.send(self, "instance_variable_set", RString("@headers"), rt.to_ruby(given.get("headers", {})))


def _kept(rt: ChefRuby, self: Value, name: str) -> Value:
    return rt.send(self, "instance_variable_get", RString(name))


@HTTP.method("request")
def _request(
    rt: ChefRuby, self: Value, verb: Value, path: Value, headers: Value = None, body: Value = None
) -> Value:
    method, url, base = rt.to_s(verb).upper(), rt.to_s(path), rt.to_s(_kept(rt, self, "@url"))
    if "://" not in url:
        url = f"{base.rstrip('/')}/{url.lstrip('/')}" if url else base
    if urlsplit(url).scheme not in ("http", "https"):
        raise rt.error("ArgumentError", "Chef::HTTP needs an http:// or https:// URL")
    if method not in ("GET", "HEAD") and rt.host.withholds(method.lower(), urlsplit(url).hostname or ""):
        return RString("")
    fields = {**rt.to_plain(_kept(rt, self, "@headers")), **rt.to_plain(headers or RHash())}
    speaks_json = rt.is_a(self, "Chef::HTTP::SimpleJSON")
    if speaks_json:
        fields = {"Accept": "application/json", "Content-Type": "application/json", **fields}
        body = body and rt.send(rt.builtin("JSON"), "generate", body)
    data = RString(rt.to_s(body)).to_bytes() if body else None
    reply = RString.from_bytes(_send(rt, method, url, fields, data), UTF_8)
    return rt.send(rt.builtin("Chef::JSONCompat"), "parse", reply) if speaks_json and reply.text else reply


def _send(rt: ChefRuby, method: str, url: str, fields: dict[str, object], data: bytes | None) -> bytes:
    client = http.Client(variables(rt), _SECONDS, use_netrc=False, follow_redirects="safe")
    try:
        with client.open(url, method, fields, data) as response:
            if (status := http.status_of(response)) >= 300:
                raise failure(rt, status, f'{status} "{response.reason}" from {urlsplit(url).hostname}')
            return http.content_of(response)
    except http.NoAnswer as error:
        kind = next((kind for word, kind in _SILENCES.items() if word in error.message), "SocketError")
        raise rt.error(rt.evaluate(kind), error.message) from None
    except ValueError:  # whose message would quote what may be a secret
        problem = "the request cannot be sent: its URL or a header is malformed"
        raise rt.error("ArgumentError", problem) from None


def failure(rt: ChefRuby, status: int, message: str) -> RubyError:
    """The error by which Chef tells of a reply, also from its own server. Cookbooks rescue it by name."""
    response = rt.send(rt.evaluate("Net::HTTPResponse"), "of", *rt.to_ruby([str(status), message, [], ""]))
    error = rt.error(rt.send(response, "error_type"), message)
    rt.send(error.exception, "instance_variable_set", RString("@response"), response)
    return error


def _declare_verb(verb: str, has_body: bool) -> None:
    def with_body(rt: ChefRuby, self: Value, path: Value, body: Value, headers: Value = None) -> Value:
        return _request(rt, self, RString(verb), path, headers, body)

    def without(rt: ChefRuby, self: Value, path: Value, headers: Value = None) -> Value:
        return _request(rt, self, RString(verb), path, headers)

    HTTP.method(verb)(with_body if has_body else without)


for _verb in ("get", "head", "delete", "post", "put"):
    _declare_verb(_verb, has_body=_verb in ("post", "put"))

HTTP.method("url")(lambda rt, self: _kept(rt, self, "@url"))
