"""Dir: listing, globbing, and making and entering directories."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from typing import TYPE_CHECKING

from trueup.ruby.formats.braces import expand_braces
from trueup.ruby.kernel.environment import variables
from trueup.ruby.kernel.file_names import FNM_CASEFOLD, FNM_DOTMATCH, located, name_matches
from trueup.ruby.kernel.files import change
from trueup.ruby.kernel.loading import path_text
from trueup.ruby.kernel.system_errors import system_call
from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.values import Proc, RArray, RObject, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.interpreter import Interpreter

DIR = Methods()


class Listing(RObject):
    class_name = "Dir"

    def __init__(self, path: Value) -> None:
        self.path = path


@DIR.singleton("pwd", "getwd")
def _pwd(rt: Interpreter, self: Value) -> RString:
    return RString(os.path.normpath(rt.absolute(".")))


@DIR.singleton("chdir")
def _chdir(rt: Interpreter, self: Value, path: Value, *, block: Proc | None = None) -> Value:
    earlier = rt.state.get("directory")
    with system_call(rt, path_text(rt, path), "dir_chdir0"):
        rt.world.stat(located(rt, path) + "/")
        rt.state["directory"] = rt.world.realpath(located(rt, path))
    if block is None:
        return 0
    try:
        return block.call(RString(path_text(rt, path)))
    finally:
        rt.state["directory"] = earlier


@DIR.singleton("home")
def _home(rt: Interpreter, self: Value, user: Value = None) -> RString:
    name = rt.to_s(user)
    if not name and "HOME" in variables(rt):
        return RString(variables(rt)["HOME"])
    try:
        return RString(rt.world.user(name or rt.world.identity("uid")).pw_dir)
    except KeyError:
        raise rt.error("ArgumentError", f"user {name} doesn't exist") from None


@DIR.singleton("mkdir")
def _mkdir(rt: Interpreter, self: Value, path: Value, mode: Value = 0o777) -> int:
    return change(rt, "mkdir", [path], rt.integer(mode), function="dir_s_mkdir") - 1


@DIR.singleton("rmdir", "delete", "unlink")
def _rmdir(rt: Interpreter, self: Value, path: Value) -> int:
    return change(rt, "rmdir", [path], function="dir_s_rmdir") - 1


@DIR.singleton("exist?")
def _exists(rt: Interpreter, self: Value, path: Value) -> bool:
    return _is_directory(rt, located(rt, path))


@DIR.singleton("children")
def _children(rt: Interpreter, self: Value, path: Value, *, encoding: Value = None) -> RArray:
    with system_call(rt, path_text(rt, path), "dir_initialize"):
        return RArray(map(RString, rt.world.listdir(located(rt, path))))


@DIR.singleton("entries")
def _entries(rt: Interpreter, self: Value, path: Value, *, encoding: Value = None) -> RArray:
    return RArray([RString("."), RString(".."), *_children(rt, self, path)])


@DIR.singleton("empty?")
def _is_empty(rt: Interpreter, self: Value, path: Value) -> bool:
    return not rt.send(rt.builtin("File"), "file?", path) and not _children(rt, self, path)


@DIR.singleton("foreach")
def _foreach(rt: Interpreter, self: Value, path: Value, *, block: Proc | None = None) -> Value:
    enumerator = rt.send(_entries(rt, self, path), "each", block=block)
    return None if block else enumerator


@DIR.singleton("each_child")
def _each_child(rt: Interpreter, self: Value, path: Value, *, block: Proc | None = None) -> Value:
    enumerator = rt.send(_children(rt, self, path), "each", block=block)
    return None if block else enumerator


@DIR.constructor("open")
def _open(rt: Interpreter, self: RModule, path: Value, *, block: Proc | None = None) -> Value:
    _children(rt, self, path)
    return block.call(Listing(path)) if block else Listing(path)


DIR.method("path", "to_path")(lambda rt, self: RString(path_text(rt, self.path)))
DIR.method("children")(lambda rt, self: _children(rt, self, self.path))
DIR.method("each")(lambda rt, self, *, block=None: _foreach(rt, self, self.path, block=block) or self)
DIR.method("each_child")(
    lambda rt, self, *, block=None: _each_child(rt, self, self.path, block=block) or self
)
DIR.method("close")(lambda rt, self: None)


@DIR.singleton("tmpdir")
def _tmpdir(rt: Interpreter, self: Value) -> RString:
    named = (variables(rt).get(name, "") for name in ("TMPDIR", "TMP", "TEMP"))
    return RString(next((path for path in named if path and _is_directory(rt, rt.absolute(path))), "/tmp"))


@DIR.singleton("glob")
def _glob(
    rt: Interpreter,
    self: Value,
    patterns: Value,
    positional_flags: Value = 0,
    *,
    flags: Value = 0,
    base: Value = None,
    sort: Value = True,
    block: Proc | None = None,
) -> RArray | None:
    search = _Search(
        rt, "" if base is None else path_text(rt, base), rt.integer(positional_flags) | rt.integer(flags)
    )
    found = RArray(
        RString(path)
        for pattern in (patterns if isinstance(patterns, RArray) else [patterns])
        for expanded in expand_braces(path_text(rt, pattern), rt.tick)
        for path in search.matches(expanded)
    )
    if block:
        rt.send(found, "each", block=block)
    return None if block else found


@DIR.singleton("[]")
def _glob_all(
    rt: Interpreter, self: Value, *patterns: Value, base: Value = None, sort: Value = True
) -> Value:
    return _glob(rt, self, rt.send(RArray(patterns), "flatten"), base=base)


def _is_directory(rt: Interpreter, path: str, follow: bool = True) -> bool:
    try:
        return stat.S_ISDIR((rt.world.stat(path) if follow else rt.world.lstat(path)).st_mode)
    except OSError:
        return False


class _Search:
    def __init__(self, rt: Interpreter, base: str, flags: int) -> None:
        self._rt = rt
        self._base = base
        self._flags = flags & ~FNM_CASEFOLD  # which only `fnmatch` heeds

    def matches(self, pattern: str) -> list[str]:
        found = dict.fromkeys(self._walk("", pattern.split("/"), lists_dot=True)) if pattern else {}
        return sorted((path for path in found if path), key=lambda path: path.split("/"))

    def _located(self, path: str) -> str:
        return self._rt.absolute(os.path.join(self._base, path) or ".")

    def _names(self, folder: str, pattern: str) -> list[str]:
        try:
            names = self._rt.world.listdir(self._located(folder))
        except OSError:
            return []
        return [name for name in names if name_matches(pattern, name, self._flags)]

    def _walk(self, folder: str, segments: list[str], *, lists_dot: bool = False) -> Iterator[str]:
        """`folder` is empty or ends with a slash. Ruby lists "." only where no wildcard has led."""
        self._rt.tick()
        segment, *rest = segments
        if segment == "**" and rest:
            yield from self._walk(folder, rest, lists_dot=lists_dot and bool(self._flags & FNM_DOTMATCH))
            for name in self._names(folder, "*"):
                if _is_directory(self._rt, self._located(folder + name), follow=False):
                    yield from self._walk(f"{folder}{name}/", segments)
            return
        is_literal = not re.search(r"[*?\[]", re.sub(r"\\.", "", segment))
        names = [re.sub(r"\\(.)", r"\1", segment)] if is_literal else self._names(folder, segment)
        if lists_dot and not (is_literal or rest) and name_matches(segment, ".", self._flags):
            names.append(".")
        for name in names:
            if rest:
                yield from self._walk(f"{folder}{name}/", rest, lists_dot=lists_dot and is_literal)
            elif not is_literal or self._exists(folder + name):
                yield folder + name

    def _exists(self, path: str) -> bool:
        try:
            self._rt.world.lstat(self._located(path))
        except OSError:
            return False
        return True
