"""File's methods that only work on names, and its constants."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from trueup.ruby.formats.braces import expand_braces
from trueup.ruby.kernel.loading import path_text
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import UNSET, RArray, RString, Value, frozen_string

if TYPE_CHECKING:
    from trueup.ruby.interpreter import Interpreter

FILE_NAMES = Methods()
FILE_CONSTANTS = Methods()

FNM_NOESCAPE, FNM_PATHNAME, FNM_DOTMATCH, FNM_CASEFOLD, FNM_EXTGLOB = 1, 2, 4, 8, 16

_OPEN_FLAGS = "RDONLY WRONLY RDWR APPEND CREAT EXCL TRUNC NOFOLLOW NONBLOCK SYNC NOCTTY"
_NUMBERS = {
    **{name: getattr(os, f"O_{name}") for name in _OPEN_FLAGS.split()},
    "BINARY": 0,
    "FNM_SYSCASE": 0,
    "FNM_NOESCAPE": FNM_NOESCAPE,
    "FNM_PATHNAME": FNM_PATHNAME,
    "FNM_DOTMATCH": FNM_DOTMATCH,
    "FNM_CASEFOLD": FNM_CASEFOLD,
    "FNM_EXTGLOB": FNM_EXTGLOB,
}


def _declare_number(name: str) -> None:
    FILE_CONSTANTS.constant(name, lambda rt: _NUMBERS[name])


for _name in _NUMBERS:
    _declare_number(_name)
FILE_CONSTANTS.constant("NULL", lambda rt: frozen_string(os.devnull))
FILE_NAMES.constant("SEPARATOR", lambda rt: frozen_string("/"))
FILE_NAMES.constant("Separator", lambda rt: frozen_string("/"))
FILE_NAMES.constant("ALT_SEPARATOR", lambda rt: None)
FILE_NAMES.constant("PATH_SEPARATOR", lambda rt: frozen_string(":"))


def located(rt: Interpreter, value: Value) -> str:
    """The absolute path that an argument names, for the World."""
    return rt.absolute(path_text(rt, value))


@FILE_NAMES.singleton("path")
def _path(rt: Runtime, self: Value, path: Value) -> RString:
    return RString(path_text(rt, path))


@FILE_NAMES.singleton("join")
def _join(rt: Runtime, self: Value, *parts: Value) -> RString:
    rt.tick()
    texts = [
        _join(rt, self, *part).text if isinstance(part, RArray) else path_text(rt, part) for part in parts
    ]
    joined = texts[0] if texts else ""
    for text in texts[1:]:
        if text.startswith("/"):
            joined = joined.rstrip("/") + text
        else:
            joined += text if joined.endswith("/") else f"/{text}"
    return RString(joined)


@FILE_NAMES.singleton("basename")
def _basename(rt: Runtime, self: Value, path: Value, suffix: Value = UNSET) -> RString:
    text = path_text(rt, path)
    name = text.rstrip("/").rpartition("/")[2] or text[:1]
    ending = "" if suffix is UNSET else rt.text(suffix)
    if ending == ".*":
        ending = _extname(rt, self, RString(name)).text
    return RString(name.removesuffix(ending) or name)


@FILE_NAMES.singleton("dirname")
def _dirname(rt: Runtime, self: Value, path: Value, levels: Value = 1) -> RString:
    text = re.sub("^/+", "/", path_text(rt, path))
    for _ in range(min(rt.integer(levels), len(text) + 1)):
        text = text.rstrip("/").rpartition("/")[0].rstrip("/") or ("/" if text.startswith("/") else ".")
    return RString(text)


@FILE_NAMES.singleton("extname")
def _extname(rt: Runtime, self: Value, path: Value) -> RString:
    _, dot, extension = path_text(rt, path).rstrip("/").rpartition("/")[2].lstrip(".").rpartition(".")
    return RString(dot and dot + extension)


@FILE_NAMES.singleton("split")
def _split(rt: Runtime, self: Value, path: Value) -> RArray:
    return RArray([_dirname(rt, self, path), _basename(rt, self, path)])


@FILE_NAMES.singleton("absolute_path?")
def _is_absolute(rt: Runtime, self: Value, path: Value) -> bool:
    return path_text(rt, path).startswith("/")


@FILE_NAMES.singleton("absolute_path")
def _absolute_path(rt: Interpreter, self: Value, path: Value, base: Value = None) -> RString:
    text = os.path.join("" if base is None else path_text(rt, base), path_text(rt, path))
    return RString(os.path.normpath(rt.absolute(text or ".")))


@FILE_NAMES.singleton("expand_path")
def _expand_path(rt: Interpreter, self: Value, path: Value, base: Value = None) -> RString:
    text = path_text(rt, path)
    if text.startswith("~"):
        user, slash, rest = text[1:].partition("/")
        text = rt.text(rt.send(rt.builtin("Dir"), "home", RString(user))) + slash + rest
    relative = base is not None and not text.startswith("/")
    return _absolute_path(rt, self, RString(text), _expand_path(rt, self, base) if relative else None)


def name_matches(pattern: str, name: str, flags: int) -> bool:
    from trueup.ruby.formats import regexps

    by_segment = flags & FNM_PATHNAME
    any_character, no_dot = "[^/]" if by_segment else ".", "" if flags & FNM_DOTMATCH else r"(?!\.)"
    escape = "" if flags & FNM_NOESCAPE else r"\\.|"
    source, at_start = "", True
    for token in re.findall(rf"{escape}\*\*/|\*+|\[[!^]?(?:\\.|[^\]])+\]|.", pattern, re.DOTALL):
        guard = no_dot if at_start else ""
        if token == "**/" and by_segment and at_start:
            source += f"(?:{no_dot}[^/]+/)*"
        elif token[0] in "*?":
            source += (
                guard + any_character + ("*" if token[0] == "*" else "") + ("/" if token[-1] == "/" else "")
            )
        elif token[0] == "[" and len(token) > 1:
            members = re.sub(
                r"\\?(.)", lambda m: m[0] if m[0] == "-" else regexps.escape(m[1]), token[1:-1].lstrip("!^")
            )
            source += f"{guard}(?={any_character})[{'^' if token[1] in '!^' else ''}{members}]"
        else:
            source += regexps.escape(token[-1])
        at_start = bool(by_segment) and token[-1] == "/"
    options = regexps.MULTILINE | (regexps.IGNORECASE if flags & FNM_CASEFOLD else 0)
    return regexps.pattern(source + r"\z", options).match(name) is not None


@FILE_NAMES.singleton("fnmatch", "fnmatch?")
def _fnmatch(rt: Runtime, self: Value, pattern: Value, path: Value, flags: Value = 0) -> bool:
    text = rt.text(pattern)
    patterns = expand_braces(text, rt.tick) if rt.integer(flags) & FNM_EXTGLOB else [text]
    return any(name_matches(each, path_text(rt, path), rt.integer(flags)) for each in patterns)
