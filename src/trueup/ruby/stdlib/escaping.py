"""Text made safe for another language: Base64, Shellwords, CGI and ERB::Util."""

from __future__ import annotations

import re

from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import UTF_8, RArray, RHash, RString, Value, truthy

BASE64 = Methods()
SHELLWORDS = Methods()
CGI = Methods()
ERB_UTIL = Methods()

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;"}
_NAMED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_SHELL_TOKEN = r"""(\s+)|([^\s\\'"]+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.?)|(.)"""


def _packed(rt: Runtime, data: Value, form: str) -> Value:
    return rt.send(RArray([data]), "pack", RString(form))


def _unpacked(rt: Runtime, text: str, form: str) -> Value:
    return rt.send(RString(text), "unpack1", RString(form))


BASE64.function("encode64")(lambda rt, self, data: _packed(rt, data, "m"))
BASE64.function("strict_encode64")(lambda rt, self, data: _packed(rt, data, "m0"))
BASE64.function("decode64")(lambda rt, self, text: _unpacked(rt, rt.text(text), "m"))
BASE64.function("strict_decode64")(lambda rt, self, text: _unpacked(rt, rt.text(text), "m0"))


@BASE64.function("urlsafe_encode64")
def _urlsafe_encode(rt: Runtime, self: Value, data: Value, *, padding: Value = True) -> RString:
    text = _packed(rt, data, "m0").text.replace("+", "-").replace("/", "_")
    return RString(text if truthy(padding) else text.rstrip("="))


@BASE64.function("urlsafe_decode64")
def _urlsafe_decode(rt: Runtime, self: Value, encoded: Value) -> Value:
    text = rt.text(encoded).replace("-", "+").replace("_", "/")
    return _unpacked(rt, text if text.endswith("=") else text + "=" * (-len(text) % 4), "m0")


@SHELLWORDS.function("shellescape", "escape")
def _shell_escape(rt: Runtime, self: Value, word: Value) -> RString:
    escaped = re.sub(r"[^A-Za-z0-9_\-.,:+/@\n]", r"\\\g<0>", rt.to_s(word))
    return RString(escaped.replace("\n", "'\n'") or "''")


@SHELLWORDS.function("shelljoin", "join")
def _shell_join(rt: Runtime, self: Value, words: Value) -> RString:
    return RString(" ".join(_shell_escape(rt, self, word).text for word in rt.array(words)))


@SHELLWORDS.function("shellsplit", "shellwords", "split")
def _shell_split(rt: Runtime, self: Value, line: Value) -> RArray:
    words: list[list[str]] = [[]]
    for token in re.finditer(_SHELL_TOKEN, rt.text(line), re.DOTALL | re.ASCII):
        space, bare, single, double, escaped, stray = token.groups()
        if stray:
            raise rt.error("ArgumentError", f"Unmatched quote: {rt.inspect(line)}")
        if space:
            words.append([])
        elif double is not None:
            words[-1].append(re.sub(r'\\([$`"\\\n])', r"\1", double))
        elif escaped is not None:
            words[-1].append(token[0] if escaped in ("", "\n") else escaped)
        else:
            words[-1].append(bare or single)
    return RArray(RString("".join(pieces)) for pieces in words if pieces)


def _percent_encoded(text: str, unsafe: str) -> str:
    data = text.encode("utf-8", "surrogateescape")
    return re.sub(unsafe.encode(), lambda found: b"%%%02X" % found[0][0], data).decode()


def _percent_decoded(text: str) -> RString:
    data = text.encode("utf-8", "surrogateescape")
    return RString.from_bytes(
        re.sub(rb"%([0-9a-fA-F]{2})", lambda found: bytes([int(found[1], 16)]), data), UTF_8
    )


@CGI.singleton("escape")
def _escape(rt: Runtime, self: Value, text: Value) -> RString:
    return RString(_percent_encoded(rt.text(text), r"[^ \w.\-~]").replace(" ", "+"))


@CGI.singleton("escapeURIComponent", "escape_uri_component")
@ERB_UTIL.function("url_encode", "u")
def _url_encode(rt: Runtime, self: Value, text: Value) -> RString:
    return RString(_percent_encoded(rt.to_s(text), r"[^\w.\-~]"))


CGI.singleton("unescape")(lambda rt, self, text: _percent_decoded(rt.text(text).replace("+", " ")))
CGI.singleton("unescapeURIComponent", "unescape_uri_component")(
    lambda rt, self, text: _percent_decoded(rt.text(text))
)


@CGI.singleton("parse")
def _parse_query(rt: Runtime, self: Value, query: Value) -> RHash:
    fields = RHash()
    for field in filter(None, re.split("[&;]", rt.text(query).replace("+", " "))):
        name, *values = map(_percent_decoded, field.split("=", 1))
        fields.table.setdefault(name.text, RArray()).extend(values)
    fields.default = rt.send(RArray(), "freeze")
    return fields


@CGI.singleton("escapeHTML", "escape_html", "h")
@ERB_UTIL.function("html_escape", "h")
def _escape_html(rt: Runtime, self: Value, text: Value) -> RString:
    return RString(re.sub("[&<>\"']", lambda found: _ENTITIES[found[0]], rt.to_s(text)))


@CGI.singleton("unescapeHTML", "unescape_html")
def _unescape_html(rt: Runtime, self: Value, text: Value) -> RString:
    def character(found: re.Match[str]) -> str:
        if found[1]:
            return _NAMED[found[1]]
        code = int(found[2]) if found[2] else int(found[3], 16)
        return chr(code) if code < 0x110000 and not 0xD800 <= code < 0xE000 else found[0]

    return RString(
        re.sub(r"&(?:(amp|lt|gt|quot|apos)|#([0-9]{1,9})|#[xX]([0-9a-fA-F]+));", character, rt.text(text))
    )
