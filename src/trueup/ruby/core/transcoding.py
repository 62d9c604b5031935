"""Converting a string from one encoding to another, and mending invalid bytes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from trueup.ruby.formats.inspection import dump_string
from trueup.ruby.values import BINARY, US_ASCII, UTF_8, Proc, RHash, RString, Value, from_key, symbol, truthy

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

_NEWLINES = {"universal_newline": "\n", "crlf_newline": "\r\n", "cr_newline": "\r"}
_OPTIONS = ("invalid", "undef", "replace", *_NEWLINES)
_WINDOW = 4096  # each error copies the bytes being decoded, so they are taken a few at a time


def _codec(encoding: str) -> str:
    return "ascii" if encoding == BINARY else encoding


def _decoded(rt: Runtime, data: bytes, encoding: str) -> Iterator[str | bytes]:
    """Runs of text, and between them each sequence of bytes that is no character."""
    start, window = 0, len(data)
    while start < len(data):
        rt.tick()
        piece = data[start : start + window]
        try:
            yield piece.decode(_codec(encoding))
            start += len(piece)
        except UnicodeDecodeError as error:
            yield piece[: error.start].decode(_codec(encoding))
            cut_short = error.start and error.end == len(piece) and start + len(piece) < len(data)
            if not cut_short:
                yield piece[error.start : error.end]
            start, window = start + (error.start if cut_short else error.end), _WINDOW


def is_valid(rt: Runtime, string: RString) -> bool:
    if not string.encoding.startswith(("UTF", US_ASCII)):
        return True
    return all(isinstance(run, str) for run in _decoded(rt, string.to_bytes(), string.encoding))


def scrubbed(rt: Runtime, string: RString, replacement: Value, block: Proc | None) -> RString:
    if is_valid(rt, string):
        return RString.from_bytes(string.to_bytes(), string.encoding)

    def mended(run: bytes) -> str:
        if block and replacement is None:
            return rt.text(block.call(RString.from_bytes(run, string.encoding)))
        return _default_replacement(string.encoding) if replacement is None else rt.text(replacement)

    runs = _decoded(rt, string.to_bytes(), string.encoding)
    text = "".join([run if isinstance(run, str) else mended(run) for run in runs])
    return RString.from_bytes(text.encode(_codec(string.encoding), "replace"), string.encoding)


def _default_replacement(encoding: str) -> str:
    return "\ufffd" if encoding.startswith("UTF") else "?"


def transcoded(rt: Runtime, data: bytes, source: str, target: str, options: RHash) -> RString:
    for key in map(from_key, options.table):
        if rt.to_s(key) not in _OPTIONS:
            raise rt.unsupported(f"the option {rt.inspect(key)} of String#encode")
    for name, problem in (("invalid", "invalid"), ("undef", "undefined")):
        if options.option(name) is not None and options.option(name) is not symbol("replace"):
            raise rt.error("ArgumentError", f"unknown value for {problem} character option")
    conversion = _Conversion(rt, source, target, options)
    if source == target and not any(truthy(options.option(name)) for name in _NEWLINES):
        string = RString.from_bytes(data, source)
        return (
            scrubbed(rt, string, options.option("replace"), None) if conversion.mends("invalid") else string
        )
    return RString.from_bytes(conversion.encode(conversion.decode(data)), target)


class _Conversion:
    def __init__(self, rt: Runtime, source: str, target: str, options: RHash) -> None:
        self._rt = rt
        self._source = source
        self._target = target
        self._options = options
        chosen = options.option("replace")
        self._replacement = _default_replacement(target) if chosen is None else rt.text(chosen)

    def mends(self, problem: str) -> bool:
        return self._options.option(problem) is symbol("replace")

    def decode(self, data: bytes) -> str:
        runs = _decoded(self._rt, data, self._source)
        text = "".join([run if isinstance(run, str) else self._undecodable(run) for run in runs])
        for name, newline in _NEWLINES.items():
            if truthy(self._options.option(name)):
                text = re.sub("\r\n?" if newline == "\n" else "\n", newline, text)
        return text

    def _undecodable(self, run: bytes) -> str:
        # In an encoding of single bytes, every byte is valid; it may only lack a meaning.
        invalid = self._source.startswith(("UTF", US_ASCII))
        if self.mends("invalid" if invalid else "undef"):
            return self._replacement
        shown = dump_string(RString.from_bytes(run).text)
        if invalid:
            raise self._rt.error("Encoding::InvalidByteSequenceError", f"{shown} on {self._source}")
        raise self._rt.error("Encoding::UndefinedConversionError", f"{shown} from {self._source} to {UTF_8}")

    def encode(self, text: str) -> bytes:
        if self._target in ("UTF-16", "UTF-32"):
            return f"\ufeff{text}".encode(self._target + "BE") if text else b""
        codec = _codec(self._target)
        lacking = [character for character in dict.fromkeys(text) if not character.encode(codec, "ignore")]
        if lacking and not self.mends("undef"):
            problem = f"U+{ord(lacking[0]):04X} from {UTF_8} to {self._target}"
            raise self._rt.error("Encoding::UndefinedConversionError", problem)
        return text.translate(dict.fromkeys(map(ord, lacking), self._replacement)).encode(codec, "replace")
