"""nil, true and false."""

from __future__ import annotations

from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import RArray, RHash, RString, Value, frozen_string, truthy

NIL = Methods()
BOOLEAN = Methods()

NIL.method("to_s")(lambda rt, self: frozen_string(""))
NIL.method("to_a")(lambda rt, self: RArray())
NIL.method("to_h")(lambda rt, self: RHash())
NIL.method("to_i")(lambda rt, self: 0)
NIL.method("to_f")(lambda rt, self: 0.0)
NIL.method("inspect")(lambda rt, self: RString("nil"))
NIL.method("=~")(lambda rt, self, other: None)


@BOOLEAN.method("to_s", "inspect")
def _to_s(rt: Runtime, self: bool) -> RString:
    return frozen_string("true" if self else "false")


@NIL.method("&")
@BOOLEAN.method("&")
def _and(rt: Runtime, self: bool | None, other: Value) -> bool:
    return bool(self) and truthy(other)


@NIL.method("|")
@BOOLEAN.method("|")
def _or(rt: Runtime, self: bool | None, other: Value) -> bool:
    return bool(self) or truthy(other)


@NIL.method("^")
@BOOLEAN.method("^")
def _xor(rt: Runtime, self: bool | None, other: Value) -> bool:
    return bool(self) != truthy(other)
