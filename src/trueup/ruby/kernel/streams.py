"""Reading and writing, for IO, File and StringIO alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from trueup.ruby.core.string import is_wide
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import (
    BINARY,
    UNSET,
    UTF_8,
    Proc,
    RArray,
    RObject,
    RString,
    Symbol,
    Value,
    truthy,
)

STREAM = Methods()

_WHENCE = {"SET": 0, "CUR": 1, "END": 2}


class Stream(RObject):
    """All of its content is at hand: a stream holds no descriptor, so none can outlive the interpreter."""

    class_name = "IO"
    encoding = UTF_8
    internal_encoding: str | None = None  # to which what is read is converted
    converts_writes = False  # as it does once it has been given an encoding
    mends_newlines = False  # text mode: CRLF and CR are read as a line feed
    is_readable = True
    is_writable = True
    line_number = 0
    position = 0

    def content(self, rt: Runtime) -> bytes:
        raise NotImplementedError

    def store(self, rt: Runtime, data: bytes) -> None:
        """Writes at the position, and moves it on."""
        raise NotImplementedError

    def part(self, rt: Runtime, length: int) -> bytes:
        return self.content(rt)[self.position : self.position + length]

    def finish(self, rt: Runtime) -> None:
        """Called when nothing more will be written."""

    def forget(self) -> None:
        """Drops what it has read ahead, since another writer may have been at work."""

    def decoded(self, rt: Runtime, data: bytes) -> RString:
        if self.mends_newlines:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        string = RString.from_bytes(data, self.encoding)
        return _converted(rt, string, self.internal_encoding) if self.internal_encoding else string

    @property
    def is_closed(self) -> bool:
        return not (self.is_readable or self.is_writable)


class StandardStream(Stream):
    """STDOUT, STDERR, or STDIN, which is always at its end."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.is_readable, self.is_writable = name == "stdin", name != "stdin"

    def content(self, rt: Runtime) -> bytes:
        return b""

    def store(self, rt: Runtime, data: bytes) -> None:
        rt.world.output(self._name, data)


def _converted(rt: Runtime, string: RString, encoding: str) -> RString:
    return rt.convert(rt.send(string, "encode", RString(encoding)), RString, "to_str")


def _check(rt: Runtime, stream: Stream, is_allowed: bool, action: str) -> None:
    if not is_allowed:
        closed = stream.is_closed and stream.class_name != "StringIO"
        raise rt.error("IOError", "closed stream" if closed else f"not opened for {action}")


def _unread(rt: Runtime, stream: Stream) -> bytes:
    """The content, of which the part from the position on is still to be read."""
    _check(rt, stream, stream.is_readable, "reading")
    return stream.content(rt)


@STREAM.method("write", "syswrite")
def write(rt: Runtime, self: Stream, *values: Value) -> int:
    _check(rt, self, self.is_writable, "writing")
    strings = [value if isinstance(value, RString) else RString(rt.to_s(value)) for value in values]
    if self.converts_writes:
        strings = [
            each if each.encoding == BINARY else _converted(rt, each, self.encoding) for each in strings
        ]
    data = b"".join([each.to_bytes() for each in strings])
    self.store(rt, data)
    return len(data)


@STREAM.method("<<")
def _append(rt: Runtime, self: Stream, value: Value) -> Stream:
    rt.send(self, "write", value)
    return self


@STREAM.method("print")
def _print(rt: Runtime, self: Stream, *values: Value) -> None:
    rt.send(self, "write", RString("".join(map(rt.to_s, values))))


@STREAM.method("printf")
def _printf(rt: Runtime, self: Stream, *args: Value) -> None:
    rt.send(self, "write", rt.send(self, "format", *args))


def _as_lines(rt: Runtime, values: Sequence[Value]) -> Iterator[str]:
    return (rt.to_s(value).removesuffix("\n") + "\n" for value in rt.send(RArray(values), "flatten"))


@STREAM.method("puts")
def _puts(rt: Runtime, self: Stream, *values: Value) -> None:
    rt.send(self, "write", RString("".join(_as_lines(rt, values)) if values else "\n"))


@STREAM.method("putc")
def _putc(rt: Runtime, self: Stream, value: Value) -> Value:
    is_text = isinstance(value, RString)
    rt.send(
        self,
        "write",
        RString(value.text[:1]) if is_text else RString.from_bytes(bytes([rt.integer(value) & 0xFF])),
    )
    return value


@STREAM.method("read")
def read(rt: Runtime, self: Stream, length: Value = None, buffer: Value = None) -> Value:
    _check(rt, self, self.is_readable, "reading")
    if length is not None and rt.integer(length) < 0:
        raise rt.error("ArgumentError", f"negative length {length} given")
    data = self.content(rt)[self.position :] if length is None else self.part(rt, rt.integer(length))
    self.position += len(data)
    string = self.decoded(rt, data) if length is None else RString.from_bytes(data)
    if buffer is not None:
        string = rt.send(buffer, "replace", string)
    return None if length and not data else string


def _not_at_end(rt: Runtime, value: Value) -> Value:
    if value is None:
        raise rt.error("EOFError", "end of file reached")
    return value


@STREAM.method("readpartial", "sysread")
def _readpartial(rt: Runtime, self: Stream, length: Value, buffer: Value = None) -> Value:
    return _not_at_end(rt, read(rt, self, length, buffer))


@STREAM.method("gets")
def _gets(rt: Runtime, self: Stream, separator: Value = UNSET, *, chomp: Value = False) -> RString | None:
    data = _unread(rt, self)
    if is_wide(self.encoding):
        raise rt.unsupported(f"reading lines in {self.encoding}")
    if self.position >= len(data):
        return None
    if type(separator) is int:
        raise rt.unsupported("reading a line with a limit of length")
    ending = (
        b"\n" if separator is UNSET else separator and (RString(rt.text(separator)).to_bytes() or b"\n\n")
    )
    found = data.find(ending, self.position) if ending else -1
    line = data[self.position : None if found < 0 else found + len(ending)]
    self.position, self.line_number = self.position + len(line), self.line_number + 1
    while isinstance(separator, RString) and not separator.text and data.startswith(b"\n", self.position):
        self.position += 1
    if truthy(chomp) and found >= 0:
        line = line.removesuffix(ending).removesuffix(b"\r" if ending == b"\n" else b"")
    return self.decoded(rt, line)


@STREAM.method("readline")
def _readline(rt: Runtime, self: Stream, separator: Value = UNSET, *, chomp: Value = False) -> Value:
    return _not_at_end(rt, _gets(rt, self, separator, chomp=chomp))


@STREAM.iterator("each_line", "each")
def each_line(
    rt: Runtime, self: Stream, separator: Value = UNSET, *, chomp: Value = False, block: Proc
) -> Stream:
    while (line := _gets(rt, self, separator, chomp=chomp)) is not None:
        block.call(line)
    return self


@STREAM.method("readlines")
def _readlines(rt: Runtime, self: Stream, separator: Value = UNSET, *, chomp: Value = False) -> RArray:
    lines = RArray()
    each_line(rt, self, separator, chomp=chomp, block=Proc(lines.append))
    return lines


@STREAM.method("getc")
def _getc(rt: Runtime, self: Stream) -> RString | None:
    longest = _unread(rt, self)[self.position : self.position + 4]
    character = RString.from_bytes(longest, self.encoding)
    character.text = character.text[:1]
    self.position += len(character.to_bytes())
    return character if character.text else None


@STREAM.method("readchar")
def _readchar(rt: Runtime, self: Stream) -> Value:
    return _not_at_end(rt, _getc(rt, self))


@STREAM.method("getbyte")
def _getbyte(rt: Runtime, self: Stream) -> int | None:
    byte = read(rt, self, 1)
    return None if byte is None else int(byte.to_bytes()[0])


@STREAM.iterator("each_char")
def _each_char(rt: Runtime, self: Stream, *, block: Proc) -> Stream:
    rt.send(read(rt, self), "each_char", block=block)
    return self


@STREAM.iterator("each_byte")
def _each_byte(rt: Runtime, self: Stream, *, block: Proc) -> Stream:
    rt.send(read(rt, self), "each_byte", block=block)
    return self


@STREAM.method("eof?", "eof")
def _is_at_end(rt: Runtime, self: Stream) -> bool:
    return self.position >= len(_unread(rt, self))


@STREAM.method("seek", "pos=")
def _seek(rt: Runtime, self: Stream, offset: Value, whence: Value = 0) -> int:
    self.forget()
    whence = rt.integer(_WHENCE.get(whence.name, whence) if isinstance(whence, Symbol) else whence)
    position = rt.integer(offset) + (len(self.content(rt)) if whence == 2 else self.position if whence else 0)
    if position < 0:
        raise rt.error("Errno::EINVAL", "Invalid argument")
    self.position = position
    return 0


@STREAM.method("rewind")
def _rewind(rt: Runtime, self: Stream) -> int:
    self.forget()
    self.position = self.line_number = 0
    return 0


@STREAM.method("close_write")
def _close_write(rt: Runtime, self: Stream) -> None:
    if not self.is_readable:
        close(rt, self)
    self.is_writable = False


@STREAM.method("close_read")
def _close_read(rt: Runtime, self: Stream) -> None:
    if not self.is_writable:
        close(rt, self)
    self.is_readable = False


@STREAM.method("close")
def close(rt: Runtime, self: Stream) -> None:
    if not self.is_closed:
        self.is_readable = self.is_writable = False
        self.finish(rt)


def closing_after(rt: Runtime, stream: Value, block: Proc | None) -> Value:
    if block is None:
        return stream
    try:
        return block.call(stream)
    finally:
        rt.send(stream, "close")


@STREAM.method("binmode")
def _binmode(rt: Runtime, self: Stream) -> Stream:
    self.encoding, self.internal_encoding, self.converts_writes = BINARY, None, False
    return self


@STREAM.method("set_encoding")
def set_encoding(rt: Runtime, self: Stream, encoding: Value, internal: Value = None) -> Stream:
    if encoding is not None:
        from trueup.ruby.core.encoding import encoding_name

        outer, _, inner = rt.to_s(encoding).upper().removeprefix("BOM|").partition(":")
        inner = rt.to_s(internal) or inner.strip("-")
        self.encoding = encoding_name(rt, RString(outer))
        self.internal_encoding = encoding_name(rt, RString(inner)) if inner else None
        self.converts_writes = self.encoding not in (UTF_8, BINARY)
    return self


@STREAM.singleton("open", forwards=True)
def _open(rt: Runtime, self: Value, *args: Value, block: Proc | None = None) -> Value:
    return closing_after(rt, rt.send(self, "new", *args), block)


STREAM.method("closed?")(lambda rt, self: self.is_closed)
STREAM.method("pos", "tell")(lambda rt, self: self.position)
STREAM.method("lineno")(lambda rt, self: self.line_number)
STREAM.method("tty?", "isatty")(lambda rt, self: False)
# Nothing is buffered, so there is nothing to flush.
STREAM.method("flush")(lambda rt, self: self)
STREAM.method("sync")(lambda rt, self: True)
STREAM.method("sync=")(lambda rt, self, value: value)
STREAM.constant("SEEK_SET", lambda rt: 0)
STREAM.constant("SEEK_CUR", lambda rt: 1)
STREAM.constant("SEEK_END", lambda rt: 2)
