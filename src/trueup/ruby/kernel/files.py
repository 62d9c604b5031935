"""Opening, reading, writing and changing files."""

from __future__ import annotations

import codecs
import errno
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from trueup.ruby.kernel import streams
from trueup.ruby.kernel.file_names import located
from trueup.ruby.kernel.loading import path_text
from trueup.ruby.kernel.open_files import FileStream, removing, renaming
from trueup.ruby.kernel.system_errors import system_call
from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import BINARY, UNSET, Proc, RArray, RHash, RString, Value, symbol

if TYPE_CHECKING:
    from trueup.ruby.interpreter import Interpreter

IO = Methods()
FILE = Methods()

_MODES = {
    "r": os.O_RDONLY,
    "w": os.O_WRONLY | os.O_CREAT | os.O_TRUNC,
    "a": os.O_WRONLY | os.O_CREAT | os.O_APPEND,
}
_OPTIONS = {
    "mode",
    "perm",
    "flags",
    "encoding",
    "external_encoding",
    "internal_encoding",
    "binmode",
    "textmode",
    "chomp",
}


def open_flags(rt: Runtime, mode: Value) -> int:
    if type(mode) is int:
        return mode
    letters = rt.text(mode).partition(":")[0]
    if letters[:1] not in _MODES or letters[1:].strip("+btx"):
        raise rt.error("ArgumentError", f"invalid access mode {rt.text(mode)}")
    flags = _MODES[letters[0]] | (os.O_EXCL if "x" in letters else 0)
    return flags & ~os.O_ACCMODE | os.O_RDWR if "+" in letters else flags


@IO.singleton("allocate")
def _refuse_descriptor(rt: Runtime, self: RModule) -> Value:
    raise rt.unsupported("making an IO of a file descriptor")


FILE.allocates(FileStream)


@FILE.method("initialize", private=True)
def _initialize(
    rt: Interpreter,
    self: FileStream,
    path: Value,
    mode: Value = None,
    permissions: Value = None,
    *,
    keywords: RHash | None = None,
) -> FileStream:
    options = {rt.name(key): value for key, value in (keywords or RHash()).pairs()}
    if unknown := options.keys() - _OPTIONS:
        raise rt.unsupported(f"opening a file with the option :{min(unknown)}")
    mode = options.get("mode", RString("r")) if mode is None else mode
    flags = open_flags(rt, mode) | rt.integer(options.get("flags", 0))
    self.name, self.flags = path_text(rt, path), flags & (os.O_APPEND | os.O_NOFOLLOW)
    self.attach(rt, located(rt, path))
    self.is_readable, self.is_writable = (
        flags & os.O_ACCMODE != os.O_WRONLY,
        flags & os.O_ACCMODE != os.O_RDONLY,
    )
    self.was_writable = self.is_writable
    permissions = options.get("perm", 0o666) if permissions is None else permissions
    with system_call(rt, self.name, "rb_sysopen"):
        if self.is_writable or flags & os.O_CREAT:
            rt.world.write(self.path(rt), b"", flags & ~os.O_ACCMODE, rt.integer(permissions))
        elif not rt.world.access(self.path(rt), os.R_OK):
            rt.world.stat(self.path(rt))
            raise OSError(errno.EACCES, "")
    _choose_encoding(rt, self, "" if type(mode) is int else rt.text(mode), options)
    return self


def _choose_encoding(rt: Runtime, self: FileStream, mode: str, options: dict[str, Value]) -> None:
    letters, _, encoding = mode.partition(":")
    if "b" in letters or options.get("binmode"):
        self.encoding = BINARY
    self.mends_newlines = "t" in letters or bool(options.get("textmode"))
    named = RString(encoding) if encoding else options.get("encoding", options.get("external_encoding"))
    internal = options.get("internal_encoding")
    streams.set_encoding(rt, self, RString(self.encoding) if internal and named is None else named, internal)
    may_have_mark = self.is_readable and rt.to_s(named).upper().startswith("BOM|")
    if may_have_mark and self.part(rt, 3) == codecs.BOM_UTF8:
        self.position = len(codecs.BOM_UTF8)


def _opened(rt: Interpreter, path: Value, mode: str, keywords: RHash | None) -> FileStream:
    given = keywords and keywords.option("mode")
    return _initialize(rt, FileStream(), path, RString(mode) if given is None else given, keywords=keywords)


@IO.singleton("read")
def _read(
    rt: Interpreter,
    self: Value,
    path: Value,
    length: Value = None,
    offset: Value = None,
    *,
    keywords: RHash | None = None,
) -> Value:
    stream = _opened(rt, path, "r", keywords)
    stream.position += rt.integer(offset or 0)
    return streams.read(rt, stream, length)


@IO.singleton("binread")
def _binread(rt: Interpreter, self: Value, path: Value, length: Value = None, offset: Value = None) -> Value:
    return _read(rt, self, path, length, offset, keywords=RHash({symbol("binmode"): True}))


@IO.singleton("foreach")
def _foreach(
    rt: Interpreter,
    self: Value,
    path: Value,
    separator: Value = UNSET,
    *,
    keywords: RHash | None = None,
    block: Proc | None = None,
) -> Value:
    if block is None:
        return rt.send(_readlines(rt, self, path, separator, keywords=keywords), "each")
    chomp = keywords and keywords.option("chomp")
    streams.each_line(rt, _opened(rt, path, "r", keywords), separator, chomp=chomp, block=block)
    return None


@IO.singleton("readlines")
def _readlines(
    rt: Interpreter, self: Value, path: Value, separator: Value = UNSET, *, keywords: RHash | None = None
) -> RArray:
    lines = RArray()
    _foreach(rt, self, path, separator, keywords=keywords, block=Proc(lines.append))
    return lines


@IO.singleton("write", "binwrite")
def _write(
    rt: Interpreter,
    self: Value,
    path: Value,
    content: Value,
    offset: Value = None,
    *,
    keywords: RHash | None = None,
) -> int:
    if offset is None:
        stream = _opened(rt, path, "w", keywords)
    else:
        stream = _initialize(rt, FileStream(), path, os.O_WRONLY | os.O_CREAT, keywords=keywords)
        stream.position = rt.integer(offset)
    count = streams.write(rt, stream, content)
    streams.close(rt, stream)
    return count


@IO.singleton("copy_stream")
def _copy_stream(rt: Interpreter, self: Value, source: Value, target: Value) -> Value:
    data = _binread(rt, self, source) if isinstance(source, RString) else rt.send(source, "read")
    return _write(rt, self, target, data) if isinstance(target, RString) else rt.send(target, "write", data)


def change(
    rt: Interpreter, action: str, paths: Sequence[Value], *args: object, function: str = "apply2files"
) -> int:
    for path in paths:
        with system_call(rt, path_text(rt, path), function):
            rt.world.change(action, located(rt, path), *args)
    return len(paths)


def _identifier(rt: Runtime, value: Value) -> int:
    return -1 if value is None else rt.integer(value)


def _declare_ownership(action: str) -> None:
    @FILE.singleton(action)
    def set_owner(rt: Interpreter, self: Value, user: Value, group: Value, *paths: Value) -> int:
        return change(rt, action, paths, _identifier(rt, user), _identifier(rt, group))


_declare_ownership("chown")
_declare_ownership("lchown")
FILE.singleton("chmod")(lambda rt, self, mode, *paths: change(rt, "chmod", paths, rt.integer(mode)))
FILE.singleton("truncate")(lambda rt, self, path, size: change(rt, "truncate", [path], rt.integer(size)) - 1)


@FILE.singleton("delete", "unlink")
def _unlink(rt: Interpreter, self: Value, *paths: Value) -> int:
    for path in paths:
        with removing(rt, located(rt, path)):
            change(rt, "unlink", [path])
    return len(paths)


@FILE.singleton("utime")
def _utime(rt: Interpreter, self: Value, accessed: Value, modified: Value, *paths: Value) -> int:
    times = tuple(
        rt.world.now() / 1e9 if each is None else rt.send(each, "to_f") for each in (accessed, modified)
    )
    return change(rt, "utime", paths, times)


def _change_names(rt: Runtime, action: str, old: Value, new: Value, *paths: str) -> int:
    with system_call(rt, f"({path_text(rt, old)}, {path_text(rt, new)})", f"rb_file_s_{action}"):
        rt.world.change(action, *paths)
    return 0


@FILE.singleton("rename")
def _rename(rt: Interpreter, self: Value, old: Value, new: Value) -> int:
    paths = located(rt, old), located(rt, new)
    with renaming(rt, *paths):
        return _change_names(rt, "rename", old, new, *paths)


@FILE.singleton("symlink")
def _symlink(rt: Interpreter, self: Value, old: Value, new: Value) -> int:
    return _change_names(rt, "symlink", old, new, located(rt, new), path_text(rt, old))


@FILE.singleton("link")
def _link(rt: Interpreter, self: Value, old: Value, new: Value) -> int:
    return _change_names(rt, "link", old, new, located(rt, new), located(rt, old))


@FILE.singleton("umask")
def _umask(rt: Runtime, self: Value, mask: Value = None) -> int:
    return rt.world.umask(None if mask is None else rt.integer(mask))


def _declare_by_name(name: str) -> None:
    FILE.method(name)(lambda rt, self: rt.send(rt.builtin("File"), name, RString(self.path(rt))))


for _name in ("stat", "lstat", "size", "mtime", "atime", "ctime"):
    _declare_by_name(_name)

FILE.method("path", "to_path")(lambda rt, self: RString(self.name))
FILE.method("inspect")(
    lambda rt, self: RString(f"#<File:{self.name}{' (closed)' if self.is_closed else ''}>")
)
FILE.method("chmod")(
    lambda rt, self, mode: change(rt, "chmod", [RString(self.path(rt))], rt.integer(mode)) - 1
)


@FILE.method("chown")
def _chown(rt: Interpreter, self: FileStream, user: Value, group: Value) -> int:
    return change(rt, "chown", [RString(self.path(rt))], _identifier(rt, user), _identifier(rt, group)) - 1


@FILE.method("truncate")
def _truncate(rt: Interpreter, self: FileStream, size: Value) -> int:
    if not self.is_writable:
        raise rt.error("IOError", "closed stream" if self.is_closed else "not opened for writing")
    self.forget()
    return change(rt, "truncate", [RString(self.path(rt))], rt.integer(size)) - 1


@FILE.method("__temporary__", private=True)
def _temporary(rt: Runtime, self: FileStream) -> None:
    """For Tempfile, whose file must not outlast the interpreter."""
    rt.world.remove_after(rt, self.path(rt))


@FILE.method("fsync", "fdatasync")
def _fsync(rt: Runtime, self: FileStream) -> int:
    with system_call(rt, self.name, "rb_io_fsync"):
        rt.world.sync(self.path(rt))
    return 0
