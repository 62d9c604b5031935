"""Global variables, with those that Ruby itself maintains."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from trueup.ruby.values import RArray, RString, Value, frozen_string

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

# The long names are those of the English library.
_ALIASES = {
    "$:": "$LOAD_PATH",
    '$"': "$LOADED_FEATURES",
    "$>": "$stdout",
    "$PROGRAM_NAME": "$0",
    "$ARGV": "$*",
    "$CHILD_STATUS": "$?",
    "$DEFAULT_OUTPUT": "$stdout",
    "$ERROR_INFO": "$!",
    "$ERROR_POSITION": "$@",
    "$INPUT_RECORD_SEPARATOR": "$/",
    "$LAST_MATCH_INFO": "$~",
    "$LAST_PAREN_MATCH": "$+",
    "$MATCH": "$&",
    "$PID": "$$",
    "$POSTMATCH": "$'",
    "$PREMATCH": "$`",
    "$PROCESS_ID": "$$",
    "$RS": "$/",
}
_SEPARATORS = ("$/", "$,", "$;", "$\\")


def _of_match(method: str, *args: Value) -> Callable[[Runtime], Value]:
    return lambda rt: rt.last_match and rt.send(rt.last_match, method, *args)


def _last_group(rt: Runtime) -> Value:
    groups = _of_match("captures")(rt) or ()
    return next((group for group in reversed(groups) if group is not None), None)


_COMPUTED: dict[str, Callable[[Runtime], Value]] = {
    "$~": lambda rt: rt.last_match,
    "$&": _of_match("[]", 0),
    "$`": _of_match("pre_match"),
    "$'": _of_match("post_match"),
    "$+": _last_group,
    "$!": lambda rt: rt.current_exception,
    "$@": lambda rt: rt.current_exception and rt.send(rt.current_exception, "backtrace"),
    "$$": lambda rt: rt.world.identity("pid"),
}
_INITIAL: dict[str, Callable[[Runtime], Value]] = {
    "$stdin": lambda rt: rt.object_class.find_constant("STDIN"),
    "$stdout": lambda rt: rt.object_class.find_constant("STDOUT"),
    "$stderr": lambda rt: rt.object_class.find_constant("STDERR"),
    "$/": lambda rt: frozen_string("\n"),
    "$0": lambda rt: RString("trueup"),
    "$*": lambda rt: RArray(),
    "$LOADED_FEATURES": lambda rt: RArray(),
    "$VERBOSE": lambda rt: False,
    "$DEBUG": lambda rt: False,
}


def _original(rt: Runtime, name: str) -> str:
    return rt.state.get(("global alias", name)) or _ALIASES.get(name, name)


def _is_group(name: str) -> bool:
    return name[1:].isdigit() and name != "$0"


def get_global(rt: Runtime, name: str) -> Value:
    if _is_group(name):
        return rt.last_match and rt.send(rt.last_match, "[]", int(name[1:]))
    name = _original(rt, name)
    if name in _COMPUTED:
        return _COMPUTED[name](rt)
    if name not in rt.globals and name in _INITIAL:
        rt.globals[name] = _INITIAL[name](rt)
    return rt.globals.get(name)


def set_global(rt: Runtime, name: str, value: Value) -> None:
    original = _original(rt, name)
    if original == "$~":
        if value is not None and not rt.is_a(value, "MatchData"):
            raise rt.error("TypeError", f"wrong argument type {rt.class_name(value)} (expected MatchData)")
        rt.last_match = value
    elif original in _COMPUTED or original in ("$?", "$LOAD_PATH", "$LOADED_FEATURES") or _is_group(name):
        raise rt.error("NameError", f"{name} is a read-only variable")
    elif original in _SEPARATORS and not rt.equal(value, get_global(rt, name)):
        raise rt.unsupported(f"changing the separator {name}")
    else:
        rt.globals[original] = value


def has_global(rt: Runtime, name: str) -> bool:
    original = _original(rt, name)
    if _is_group(name) or original in ("$&", "$`", "$'", "$+"):
        return get_global(rt, name) is not None
    return original in rt.globals or original in _COMPUTED or original in _INITIAL or original == "$?"


def alias_global(rt: Runtime, new: str, old: str) -> None:
    rt.state["global alias", new] = _original(rt, old)
