"""Reading and writing, for IO, File and StringIO alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import BINARY, UNSET, UTF_8, Proc, RArray, RObject, RString, Value, truthy

STREAM = Methods()


class Stream(RObject):
    """All of its content is at hand: a stream holds no descriptor, so none can outlive the interpreter."""

    class_name = "IO"
    encoding = UTF_8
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
    data = "".join(map(rt.to_s, values)).encode("utf-8", "surrogateescape")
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
    for value in values:
        if isinstance(value, RArray):
            yield from _as_lines(rt, value)
        else:
            yield rt.to_s(value).removesuffix("\n") + "\n"


@STREAM.method("puts")
def _puts(rt: Runtime, self: Stream, *values: Value) -> None:
    rt.send(self, "write", RString("".join(_as_lines(rt, values)) or "\n"))


@STREAM.method("read")
def read(rt: Runtime, self: Stream, length: Value = None, buffer: Value = None) -> Value:
    _check(rt, self, self.is_readable, "reading")
    if length is not None and rt.integer(length) < 0:
        raise rt.error("ArgumentError", f"negative length {length} given")
    data = self.content(rt)[self.position :] if length is None else self.part(rt, rt.integer(length))
    self.position += len(data)
    string = RString.from_bytes(data, self.encoding if length is None else BINARY)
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
    return RString.from_bytes(line, self.encoding)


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
    whence = whence if type(whence) is int else ("SET", "CUR", "END").index(rt.name(whence))
    position = rt.integer(offset) + (len(self.content(rt)) if whence == 2 else self.position if whence else 0)
    if position < 0:
        raise rt.error("Errno::EINVAL", "Invalid argument")
    self.position = position
    return 0


@STREAM.method("rewind")
def _rewind(rt: Runtime, self: Stream) -> int:
    self.position = self.line_number = 0
    return 0


@STREAM.method("close_write")
def _close_write(rt: Runtime, self: Stream) -> None:
    self.is_writable = False


@STREAM.method("close_read")
def _close_read(rt: Runtime, self: Stream) -> None:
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
    self.encoding = BINARY
    return self


@STREAM.method("set_encoding")
def set_encoding(rt: Runtime, self: Stream, encoding: Value) -> Stream:
    if encoding is not None:
        names = rt.to_s(encoding).upper().split(":")
        if len(set(names)) > 1:
            raise rt.unsupported(f"converting a stream's encoding ({rt.to_s(encoding)})")
        self.encoding = rt.send(RString(), "force_encoding", RString(names[0].removeprefix("BOM|"))).encoding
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
