"""Zlib's checksums, and its compression of whole strings."""

from __future__ import annotations

import zlib

from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.stdlib.digests import bytes_of
from trueup.ruby.values import RString, Value

ZLIB = Methods()
DEFLATE = Methods()
INFLATE = Methods()

ZLIB.constant("BEST_SPEED", lambda rt: zlib.Z_BEST_SPEED)
ZLIB.constant("BEST_COMPRESSION", lambda rt: zlib.Z_BEST_COMPRESSION)
ZLIB.constant("DEFAULT_COMPRESSION", lambda rt: zlib.Z_DEFAULT_COMPRESSION)


@DEFLATE.constructor()
@INFLATE.constructor()
def _new(rt: Runtime, self: Value, *args: Value) -> Value:
    raise rt.unsupported(f"the method {rt.inspect(self)}.new")


@ZLIB.function("crc32")
def _crc32(rt: Runtime, self: Value, data: Value = None, start: Value = 0) -> int:
    return zlib.crc32(b"" if data is None else bytes_of(rt, data), rt.integer(start))


@ZLIB.function("adler32")
def _adler32(rt: Runtime, self: Value, data: Value = None, start: Value = 1) -> int:
    return zlib.adler32(b"" if data is None else bytes_of(rt, data), rt.integer(start))


@ZLIB.function("deflate")
@DEFLATE.singleton("deflate")
def _deflate(rt: Runtime, self: Value, data: Value, level: Value = -1) -> RString:
    if not -1 <= rt.integer(level) <= 9:
        raise rt.error("Zlib::StreamError", "stream error")
    return RString.from_bytes(zlib.compress(bytes_of(rt, data), rt.integer(level)))


@ZLIB.function("inflate")
@INFLATE.singleton("inflate")
def _inflate(rt: Runtime, self: Value, data: Value) -> RString:
    inflater = zlib.decompressobj()
    try:
        plain = inflater.decompress(bytes_of(rt, data), rt.limits.size + 1)
    except zlib.error as error:
        raise rt.error("Zlib::DataError", str(error).rpartition(": ")[2]) from None
    rt.reserve(len(plain))
    if not inflater.eof:
        raise rt.error("Zlib::Error", "buffer error")
    return RString.from_bytes(plain)
