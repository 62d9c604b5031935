"""String: its bytes and its encoding. Few programs call these, so what they need is imported late."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.ruby.core.string import is_wide, replace
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RHash, RRange, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

BYTES = Methods()


@BYTES.method("bytesize")
def bytesize(rt: Runtime, self: RString) -> int:
    return len(self.text if self.text.isascii() else self.to_bytes())


@BYTES.method("b")
def binary(rt: Runtime, self: RString) -> RString:
    return RString.from_bytes(self.to_bytes())


@BYTES.method("getbyte")
def getbyte(rt: Runtime, self: RString, index: Value) -> int | None:
    data, position = self.to_bytes(), rt.integer(index)
    return data[position] if -len(data) <= position < len(data) else None


@BYTES.method("setbyte")
def setbyte(rt: Runtime, self: RString, index: Value, byte: Value) -> Value:
    if getbyte(rt, self, index) is None:
        raise rt.error("IndexError", f"index {rt.integer(index)} out of string")
    data = bytearray(self.to_bytes())
    data[rt.integer(index)] = rt.integer(byte) & 0xFF
    replace(rt, self, RString.from_bytes(bytes(data), self.encoding))
    return byte


@BYTES.method("byteslice")
def byteslice(rt: Runtime, self: RString, index: Value, count: Value = UNSET) -> RString | None:
    place = index if isinstance(index, RRange) else rt.integer(index)
    part = rt.send(binary(rt, self), "[]", place, *([] if count is UNSET else [count]))
    return None if part is None else RString.from_bytes(part.to_bytes(), self.encoding)


@BYTES.method("sum")
def checksum(rt: Runtime, self: RString, bits: Value = 16) -> int:
    total, width = sum(self.to_bytes()), rt.integer(bits)
    return total % (1 << width) if 0 < width < 64 else total


@BYTES.method("ascii_only?")
def is_ascii(rt: Runtime, self: RString) -> bool:
    return self.text.isascii() and not is_wide(self.encoding)


@BYTES.method("encoding")
def encoding(rt: Runtime, self: RString) -> Value:
    from trueup.ruby.core.encoding import encoding_named

    return encoding_named(rt, self.encoding)


@BYTES.method("force_encoding")
def force_encoding(rt: Runtime, self: RString, encoding: Value) -> RString:
    from trueup.ruby.core.encoding import encoding_name

    return replace(rt, self, RString.from_bytes(self.to_bytes(), encoding_name(rt, encoding)))


@BYTES.method("valid_encoding?")
def has_valid_encoding(rt: Runtime, self: RString) -> bool:
    from trueup.ruby.core.transcoding import is_valid

    return is_valid(rt, self)


@BYTES.method("encode")
def encode(
    rt: Runtime, self: RString, target: Value = UNSET, source: Value = UNSET, *, keywords: RHash | None = None
) -> RString:
    from trueup.ruby.core.encoding import encoding_name
    from trueup.ruby.core.transcoding import transcoded

    source, target = [
        self.encoding if given is UNSET else encoding_name(rt, given, "Encoding::ConverterNotFoundError")
        for given in (source, target)
    ]
    return transcoded(rt, self.to_bytes(), source, target, keywords or RHash())


@BYTES.method("encode!")
def encode_in_place(
    rt: Runtime, self: RString, target: Value = UNSET, source: Value = UNSET, *, keywords: RHash | None = None
) -> RString:
    return replace(rt, self, encode(rt, self, target, source, keywords=keywords))


@BYTES.method("unpack")
def unpack(
    rt: Runtime, self: RString, template: Value, *, offset: Value = 0, block: Proc | None = None
) -> Value:
    from trueup.ruby.core.packing import Unpacker

    values = Unpacker(rt, self.to_bytes(), rt.integer(offset)).unpack(rt.text(template))
    if block is None:
        return values
    rt.send(values, "each", block=block)
    return None


@BYTES.method("unpack1")
def unpack_one(rt: Runtime, self: RString, template: Value, *, offset: Value = 0) -> Value:
    return next(iter(unpack(rt, self, template, offset=offset)), None)


@BYTES.method("crypt")
def crypt(rt: Runtime, self: RString, salt: Value) -> RString:
    from trueup.ruby.core.arguments import rescuable
    from trueup.ruby.formats.passwords import crypt

    return RString.from_bytes(rescuable(rt, crypt, self.to_bytes(), RString(rt.text(salt)).to_bytes()))
