"""Etc, and the little of Socket that needs no network."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from trueup.ruby.conversion import to_ruby
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import Proc, RHash, RString, Value, symbol

ETC = Methods()
SOCKET = Methods()

_RECORDS = {
    "user": ("Passwd", ("name", "passwd", "uid", "gid", "gecos", "dir", "shell")),
    "group": ("Group", ("name", "passwd", "gid", "mem")),
}


def _record(rt: Runtime, kind: str, fields: Sequence[object]) -> Value:
    return rt.send(rt.builtin("Etc").find_constant(_RECORDS[kind][0]), "new", *map(to_ruby, fields))


def _declare_database(kind: str, abbreviation: str, identifier: str, listing: str) -> None:
    class_name, members = _RECORDS[kind]

    def make_class(rt: Runtime) -> Value:
        cls = rt.send(rt.builtin("Struct"), "new", *map(symbol, members))
        cls.name = f"Etc::{class_name}"
        return cls

    def find(rt: Runtime, key: str | int) -> Value:
        lookup: Callable[[str | int], Sequence[object]] = getattr(rt.world, kind)
        try:
            return _record(rt, kind, lookup(key))
        except KeyError:
            raise rt.error("ArgumentError", f"can't find {kind} for {key}") from None

    @ETC.function(f"get{abbreviation}{identifier}")
    def by_number(rt: Runtime, self: Value, number: Value = None) -> Value:
        return find(rt, rt.world.identity(identifier) if number is None else rt.integer(number))

    @ETC.function(f"set{abbreviation}ent", f"end{abbreviation}ent")
    def restart(rt: Runtime, self: Value) -> None:
        rt.state.pop(("Etc", kind), None)

    @ETC.function(f"get{abbreviation}ent")
    def following(rt: Runtime, self: Value) -> Value:
        if ("Etc", kind) not in rt.state:
            rt.state["Etc", kind] = iter(getattr(rt.world, f"{kind}s")())
        fields = next(rt.state["Etc", kind], None)
        return fields and _record(rt, kind, fields)

    @ETC.function(listing)
    def each(rt: Runtime, self: Value, *, block: Proc | None = None) -> Value:
        if block is None:
            return following(rt, self)
        for fields in getattr(rt.world, f"{kind}s")():
            block.call(_record(rt, kind, fields))
        return None

    ETC.constant(class_name, make_class)
    ETC.function(f"get{abbreviation}nam")(lambda rt, self, name: find(rt, rt.text(name)))


_declare_database("user", "pw", "uid", "passwd")
_declare_database("group", "gr", "gid", "group")

ETC.function("getlogin")(lambda rt, self: RString(rt.world.user(rt.world.identity("uid")).pw_name))
ETC.function("sysconfdir")(lambda rt, self: RString("/etc"))
ETC.function("systmpdir")(lambda rt, self: RString("/tmp"))
ETC.function("nprocessors")(lambda rt, self: rt.world.processors())


@ETC.function("uname")
def _uname(rt: Runtime, self: Value) -> RHash:
    names = ("sysname", "nodename", "release", "version", "machine")
    return RHash({symbol(name): RString(value) for name, value in zip(names, rt.world.uname(), strict=True)})


SOCKET.singleton("gethostname")(lambda rt, self: RString(rt.world.uname().nodename))
SOCKET.constant("AF_UNSPEC", lambda rt: 0)
SOCKET.constant("AF_INET", lambda rt: 2)
SOCKET.constant("AF_INET6", lambda rt: 10)
