"""Marshal, for the one use that modules make of it: `Marshal.load(Marshal.dump(value))` as a deep copy."""

from __future__ import annotations

from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import Proc, RArray, RHash, RObject, RString, Symbol, Value

MARSHAL = Methods()
DUMP = Methods()


class Dump(RObject):
    """Not a String, so it cannot be stored or compared as if it were Ruby's format."""

    class_name = "Marshal::Dump"

    def __init__(self, value: Value) -> None:
        self.value = value


@DUMP.method("method_missing", "to_s", "to_str", "==")
def _refuse(rt: Runtime, self: Dump, *args: Value) -> Value:
    raise rt.unsupported("any use of Marshal.dump but to give its result to Marshal.load")


def _deep_copy(rt: Runtime, value: Value, copies: dict[int, Value]) -> Value:
    if not isinstance(value, RObject) or isinstance(value, Symbol | RModule):
        return value
    if isinstance(value, Proc):
        raise rt.error("TypeError", "no _dump_data is defined for class Proc")
    if isinstance(value, RHash) and value.default_proc:
        raise rt.error("TypeError", "can't dump hash with default proc")
    if id(value) not in copies:
        copy = copies[id(value)] = value.duplicate()
        copy.frozen = type(value).frozen
        if isinstance(copy, RArray):
            copy[:] = [_deep_copy(rt, item, copies) for item in copy]
        elif isinstance(copy, RHash):
            copy.table = {key: _deep_copy(rt, item, copies) for key, item in copy.table.items()}
        elif not isinstance(copy, RString) and rt.is_a(copy, "Struct"):
            for index, item in enumerate(rt.send(copy, "to_a")):
                rt.send(copy, "[]=", index, _deep_copy(rt, item, copies))
        if value.ivars is not None:
            copy.ivars = {name: _deep_copy(rt, item, copies) for name, item in value.ivars.items()}
    return copies[id(value)]


@MARSHAL.function("dump")
def _dump(rt: Runtime, self: Value, value: Value, *others: Value) -> Dump:
    if others:
        raise rt.unsupported("Marshal.dump to a stream or with a limit")
    return Dump(_deep_copy(rt, value, {}))


@MARSHAL.singleton("load", "restore")
def _load(rt: Runtime, self: Value, dump: Value) -> Value:
    if not isinstance(dump, Dump):
        raise rt.unsupported("Marshal.load of anything but the result of Marshal.dump")
    return _deep_copy(rt, dump.value, {})
