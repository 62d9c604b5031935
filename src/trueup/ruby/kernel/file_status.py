"""What can be asked of a file without opening it: File's tests, and File::Stat."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from typing import TYPE_CHECKING

from trueup.ruby.kernel.file_names import located
from trueup.ruby.kernel.loading import path_text
from trueup.ruby.kernel.system_errors import system_call
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import RObject, RString, Value, symbol

if TYPE_CHECKING:
    from trueup.ruby.interpreter import Interpreter

FILE_TEST = Methods()
STAT = Methods()

Question = Callable[["Interpreter", os.stat_result], Value]

_TYPES = {
    stat.S_IFREG: ("file", "file?"),
    stat.S_IFDIR: ("directory", "directory?"),
    stat.S_IFLNK: ("link", "symlink?"),
    stat.S_IFCHR: ("characterSpecial", "chardev?"),
    stat.S_IFBLK: ("blockSpecial", "blockdev?"),
    stat.S_IFIFO: ("fifo", "pipe?"),
    stat.S_IFSOCK: ("socket", "socket?"),
}
_ACCESS = {"readable": os.R_OK, "writable": os.W_OK, "executable": os.X_OK}


class Status(RObject):
    class_name = "File::Stat"

    def __init__(self, result: os.stat_result, path: str) -> None:
        self.result = result
        self.path = path


def status_of(rt: Interpreter, path: Value, function: str, follow: bool = True) -> Status:
    with system_call(rt, path_text(rt, path), function):
        name = located(rt, path)
        return Status(rt.world.stat(name) if follow else rt.world.lstat(name), name)


def _quietly(rt: Interpreter, path: Value, follow: bool = True) -> os.stat_result | None:
    try:
        return rt.world.stat(located(rt, path)) if follow else rt.world.lstat(located(rt, path))
    except OSError:
        return None


def _declare_test(name: str, question: Question, if_absent: Value = False) -> None:
    STAT.method(name)(lambda rt, self: question(rt, self.result))

    @FILE_TEST.singleton(name)
    def test(rt: Interpreter, self: Value, path: Value) -> Value:
        result = _quietly(rt, path, follow=name != "symlink?")
        return if_absent if result is None else question(rt, result)


def _declare_mode_test(name: str, question: Callable[[int], Value], if_absent: Value = False) -> None:
    _declare_test(name, lambda rt, result: question(rt.world.mode(result)), if_absent)


def _declare_type(kind: int) -> None:
    _declare_test(_TYPES[kind][1], lambda rt, result: stat.S_IFMT(result.st_mode) == kind)


def _declare_access(name: str) -> None:
    names, mode = (f"{name}?", f"{name}_real?"), _ACCESS[name]
    FILE_TEST.singleton(*names)(lambda rt, self, path: rt.world.access(located(rt, path), mode))
    STAT.method(*names)(lambda rt, self: rt.world.access(self.path, mode))


def _declare_field(name: str) -> None:
    STAT.method(name)(lambda rt, self: getattr(self.result, f"st_{name}"))


def _declare_time(name: str) -> None:
    @STAT.method(name)
    def of_status(rt: Runtime, self: Status) -> Value:
        seconds, nanoseconds = divmod(getattr(self.result, f"st_{name}_ns"), 10**9)
        return rt.send(rt.builtin("Time"), "at", seconds, nanoseconds, symbol("nsec"))

    FILE_TEST.singleton(name)(lambda rt, self, path: of_status(rt, status_of(rt, path, f"rb_file_s_{name}")))


@STAT.method("ftype")
def _type(rt: Runtime, self: Status) -> RString:
    return RString(_TYPES[stat.S_IFMT(self.result.st_mode)][0])


for _kind in _TYPES:
    _declare_type(_kind)
for _name in _ACCESS:
    _declare_access(_name)
for _name in ("uid", "gid", "size", "ino", "dev", "rdev", "nlink", "blksize", "blocks"):
    _declare_field(_name)
for _name in ("atime", "mtime", "ctime"):
    _declare_time(_name)

_declare_test("zero?", lambda rt, result: result.st_size == 0)
_declare_test("size?", lambda rt, result: result.st_size or None, None)
_declare_mode_test("setuid?", lambda mode: bool(mode & stat.S_ISUID))
_declare_mode_test("setgid?", lambda mode: bool(mode & stat.S_ISGID))
_declare_mode_test("sticky?", lambda mode: bool(mode & stat.S_ISVTX))
_declare_mode_test("world_readable?", lambda mode: mode & 0o777 if mode & 4 else None, None)
_declare_mode_test("world_writable?", lambda mode: mode & 0o777 if mode & 2 else None, None)
STAT.method("mode")(lambda rt, self: rt.world.mode(self.result))

FILE_TEST.singleton("exist?")(lambda rt, self, path: _quietly(rt, path) is not None)
FILE_TEST.singleton("empty?")(lambda rt, self, path: rt.send(self, "zero?", path))
FILE_TEST.singleton("size")(lambda rt, self, path: status_of(rt, path, "rb_file_s_size").result.st_size)
FILE_TEST.singleton("stat")(lambda rt, self, path: status_of(rt, path, "rb_file_s_stat"))
FILE_TEST.singleton("lstat")(lambda rt, self, path: status_of(rt, path, "rb_file_s_lstat", follow=False))
FILE_TEST.singleton("ftype")(lambda rt, self, path: _type(rt, status_of(rt, path, "rb_file_s_ftype", False)))
STAT.constructor()(lambda rt, self, path: status_of(rt, path, "rb_stat_init"))


@STAT.method("owned?")
def _is_owned(rt: Runtime, self: Status) -> bool:
    return self.result.st_uid == rt.world.identity("euid")


@FILE_TEST.singleton("owned?")
def _path_is_owned(rt: Interpreter, self: Value, path: Value) -> bool:
    result = _quietly(rt, path)
    return result is not None and result.st_uid == rt.world.identity("euid")


@FILE_TEST.singleton("identical?")
def _are_identical(rt: Interpreter, self: Value, first: Value, second: Value) -> bool:
    one, other = _quietly(rt, first), _quietly(rt, second)
    return bool(one and other and os.path.samestat(one, other))


@FILE_TEST.singleton("readlink")
def _readlink(rt: Interpreter, self: Value, path: Value) -> RString:
    with system_call(rt, path_text(rt, path), "rb_readlink"):
        return RString(rt.world.readlink(located(rt, path)))


@FILE_TEST.singleton("realpath")
def _realpath(rt: Interpreter, self: Value, path: Value, base: Value = None) -> RString:
    text = os.path.join("" if base is None else path_text(rt, base), path_text(rt, path))
    with system_call(rt, text, "rb_realpath_internal"):
        return RString(rt.world.realpath(rt.absolute(text)))
