"""StringIO."""

from __future__ import annotations

import os

from trueup.ruby.core.arguments import amount
from trueup.ruby.core.string import append
from trueup.ruby.kernel.files import open_flags
from trueup.ruby.kernel.streams import Stream
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import UNSET, RString, Value

STRING_IO = Methods()


class StringStream(Stream):
    class_name = "StringIO"
    appends = False

    def __init__(self) -> None:
        self.string = RString()
        self._encoded = ("", b"")

    def content(self, rt: Runtime) -> bytes:
        if self._encoded[0] is not self.string.text:
            self._encoded = (self.string.text, self.string.to_bytes())
        return self._encoded[1]

    def store(self, rt: Runtime, data: bytes) -> None:
        if data.isascii() and self.string.text.isascii() and self.position == len(self.string.text):
            append(rt, self.string, RString(data.decode()))  # without copying all that is there
            self.position += len(data)
            return
        old = self.content(rt)
        start = len(old) if self.appends else self.position
        self.position = start + len(data)
        rt.reserve(self.position)
        self.replace(old[:start].ljust(start, b"\0") + data + old[self.position :])

    def replace(self, data: bytes) -> None:
        self.string.text = RString.from_bytes(data, self.string.encoding).text
        self._encoded = (self.string.text, data)


STRING_IO.allocates(StringStream)


@STRING_IO.method("initialize", private=True)
@STRING_IO.method("string=")
def _initialize(rt: Runtime, self: StringStream, string: Value = UNSET, mode: Value = None) -> None:
    self.string = RString() if string is UNSET else rt.convert(string, RString, "to_str")
    flags = open_flags(rt, mode) if mode is not None else os.O_RDONLY if self.string.frozen else os.O_RDWR
    self.is_readable, self.is_writable = (
        flags & os.O_ACCMODE != os.O_WRONLY,
        flags & os.O_ACCMODE != os.O_RDONLY,
    )
    if self.is_writable and self.string.frozen:
        raise rt.error("Errno::EACCES", "Permission denied")
    self.appends, self.position, self.encoding = bool(flags & os.O_APPEND), 0, self.string.encoding
    if flags & os.O_TRUNC:
        self.replace(b"")


@STRING_IO.method("truncate")
def _truncate(rt: Runtime, self: StringStream, size: Value) -> int:
    rt.check_frozen(self.string)
    size = amount(rt, size, "negative length")
    rt.reserve(size)
    self.replace(self.content(rt)[:size].ljust(size, b"\0"))
    return 0


STRING_IO.method("string")(lambda rt, self: self.string)
STRING_IO.method("size", "length")(lambda rt, self: len(self.content(rt)))
