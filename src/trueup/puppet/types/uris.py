"""URIs, as RFC 3986 has them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from trueup.model.diagnostics import TrueupError
from trueup.puppet.types.base import Type
from trueup.puppet.types.operators import constraint_covers, option_matches
from trueup.puppet.types.text import quote
from trueup.puppet.types.values import Member, RichValue, Value

PARTS = ("scheme", "userinfo", "host", "port", "path", "query", "fragment", "opaque")

_DEFAULT_PORTS = {"http": 80, "https": 443, "ftp": 21, "ldap": 389, "ldaps": 636, "ws": 80, "wss": 443}
_CHARACTER = r"%[0-9A-Fa-f]{2}|[-\w.~!$&'()*+,;=]"
_URI = rf"""(?ax)
    (?: (?P<scheme> [A-Za-z][-+.A-Za-z0-9]* ) : | (?! [^/?\#]*: ) )
    (?: // (?: (?P<userinfo> (?:{_CHARACTER}|:)* ) @ )?
           (?P<host> \[[0-9A-Fa-f:.]+\] | (?:{_CHARACTER})* )
           (?: : (?P<port> [0-9]{{0,9}} ) )? (?=[/?\#]|\Z) | (?!//) )
    (?P<path> (?:{_CHARACTER}|[:@/])* )
    (?: \? (?P<query> [^\#\x80-\U0010ffff]* ) )?
    (?: \# (?P<fragment> (?:{_CHARACTER}|[:@/?])* ) )?
"""


def _escaped_query(query: str) -> str:
    query = re.sub(r"[\t\r\n]", "", query)
    if re.search(r"%[^0-9A-Fa-f]{2}", query):
        raise TrueupError("a % in the query of a URI must be followed by two hexadecimal digits")
    return re.sub(r"""[\x00-\x20"'<>`\x7f]""", lambda found: f"%{ord(found[0]):02X}", query)


def _resolved_path(base: str, relative: str) -> str:
    """Empty segments stay, which urljoin would drop."""
    path = relative or base
    if not path:
        return ""
    if relative and not relative.startswith("/"):
        path = f"{base.rpartition('/')[0]}/{relative}"
    segments = path.split("/")[1:]
    kept: list[str] = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if path.endswith(("/.", "/..")) else kept)


class URI(RichValue):
    __slots__ = ("parts",)

    def __init__(self, parts: dict[str, Value]) -> None:
        self.parts: dict[str, Value] = {name: parts.get(name) for name in PARTS}
        if parts.get("scheme"):
            self.parts["scheme"] = parts["scheme"].lower()
        if self.parts["port"] is None:
            self.parts["port"] = _DEFAULT_PORTS.get(self.parts["scheme"])
        if self.parts["opaque"] is None:
            self.parts["path"] = self.parts["path"] or ""

    @classmethod
    def parse(cls, text: str) -> URI:
        found = re.fullmatch(_URI, text)
        if found is None:
            raise TrueupError(f"{quote(text)} is not a URI")
        parts: dict[str, Value] = found.groupdict()
        parts["port"] = int(parts["port"]) if parts["port"] else None
        if parts["scheme"] and parts["host"] is None and parts["path"][:1] not in ("", "/"):
            query = parts.pop("query")
            parts["opaque"] = parts.pop("path") + ("" if query is None else f"?{query}")
        elif parts["query"]:
            parts["query"] = _escaped_query(parts["query"])
        return cls(parts)

    @classmethod
    def from_parts(cls, parts: dict[str, Value]) -> URI:
        if "host" in parts and not parts.get("path", "/").startswith("/"):
            raise TrueupError("the path of a URI that has a host must start with a slash")
        return cls.parse(str(cls(parts)))

    def member(self, name: str) -> Member | None:
        return (lambda _: self.parts[name]) if name in PARTS else None

    def infer(self) -> Type:
        known = {name: part for name, part in self.parts.items() if part not in (None, "")}
        if "host" in known:
            known["host"] = known["host"].lower()
        port = known.pop("port", None)
        if port is not None and (known.get("scheme"), port) not in (("http", 80), ("https", 443)):
            known["port"] = str(port)
        return URIType({name: known[name] for name in PARTS if name in known})

    def calculate(self, operator: str, other: Value, reflected: bool) -> Value:
        if operator != "+" or reflected or not isinstance(other, (str, URI)):
            return None
        relative = URI.parse(str(other))
        if relative.parts["scheme"]:
            return relative
        scheme = self.parts["scheme"]
        if scheme is None or self.parts["opaque"]:
            raise TrueupError("a relative URI can be added only to one that has a scheme and a path")
        if relative.parts["host"] is not None:
            return URI.parse(f"{scheme}:{relative}")
        path, query, fragment = (relative.parts[name] for name in ("path", "query", "fragment"))
        if not path and query is None:
            return self if fragment is None else URI({**self.parts, "fragment": fragment})
        path = _resolved_path(self.parts["path"], path)
        return URI({**self.parts, "path": path, "query": query, "fragment": fragment})

    def literal(self) -> str:
        return f"URI({quote(str(self))})"

    def __str__(self) -> str:
        scheme, userinfo, host, port, path, query, fragment, opaque = self.parts.values()
        text = f"{scheme}:" if scheme else ""
        if host is not None or scheme in ("file", "postgres"):
            text += f"//{'' if userinfo is None else userinfo + '@'}{host or ''}"
            text += "" if port == _DEFAULT_PORTS.get(scheme) else f":{port}"
        text += opaque or path + ("" if query is None else f"?{query}")
        return text if fragment is None else f"{text}#{fragment}"

    def _normal_form(self) -> tuple[Value, ...]:
        host, path = self.parts["host"], self.parts["path"]
        return tuple({**self.parts, "host": host and host.lower(), "path": path or "/"}.values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, URI) and self._normal_form() == other._normal_form()

    def __hash__(self) -> int:
        return hash(self._normal_form())


class URIType(Type):
    """Each of its constraints matches one part of the URI, as an option of a case would."""

    __slots__ = ("constraints",)

    def __init__(self, constraints: dict[str, Value] | None = None) -> None:
        self.constraints = constraints or {}

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, URI) and all(
            option_matches(value.parts[name], wanted) for name, wanted in self.constraints.items()
        )

    def accepts_single(self, other: Type) -> bool:
        return isinstance(other, URIType) and all(
            name in other.constraints and constraint_covers(wanted, other.constraints[name])
            for name, wanted in self.constraints.items()
        )

    def parameters(self) -> Sequence[Value]:
        return [self.constraints] if self.constraints else []

    def generalized(self) -> Type:
        return URI_TYPE

    def narrowed(self, arguments: list[Value]) -> Type:
        match arguments:
            case [str(text)]:
                return URI.parse(text).infer()
            case [dict(constraints)] if all(name in PARTS for name in constraints):
                return URIType(constraints)
        raise TrueupError(
            f"URI[] takes a URI as a string, or a hash with some of the keys {', '.join(PARTS)}"
        )


URI_TYPE = URIType()
