"""ENV. Changes stay in the interpreter, and reach only the commands that it runs."""

from __future__ import annotations

from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import Proc, RHash, RString, Value, frozen_string, symbol

ENV = Methods()

_READERS = (
    "each each_pair each_key each_value keys values values_at size length empty? to_a to_h to_hash select "
    "filter reject slice except invert key value? has_value? assoc inspect"
)
_FILTERS = ("delete_if", "reject!", "keep_if", "select!", "filter!")
_WRITERS = ("clear", "replace", "update", "merge!", *_FILTERS)


def variables(rt: Runtime) -> dict[str, str]:
    if "environment" not in rt.state:
        rt.state["environment"] = dict(rt.world.environment())
    current: dict[str, str] = rt.state["environment"]
    return current


def _as_hash(rt: Runtime) -> RHash:
    return RHash({name: frozen_string(value) for name, value in variables(rt).items()})


def _declare_reader(name: str) -> None:
    ENV.method(name)(lambda rt, self, *args, block=None: rt.send(_as_hash(rt), name, *args, block=block))


def _declare_writer(name: str) -> None:
    @ENV.method(name)
    def change(rt: Runtime, self: Value, *args: Value, block: Proc | None = None) -> Value:
        if block is None and name in _FILTERS:
            return rt.send(self, "to_enum", symbol(name))
        changed = _as_hash(rt)
        result = rt.send(changed, name, *args, block=block)
        pairs = changed.pairs()
        rt.state["environment"] = {rt.text(key): rt.text(value) for key, value in pairs if value is not None}
        return self if result is changed else result


for _name in _READERS.split():
    _declare_reader(_name)
for _name in _WRITERS:
    _declare_writer(_name)


@ENV.method("[]")
def _get(rt: Runtime, self: Value, name: Value) -> RString | None:
    value = variables(rt).get(rt.text(name))
    return None if value is None else frozen_string(value)


@ENV.method("fetch")
def _fetch(rt: Runtime, self: Value, name: Value, *default: Value, block: Proc | None = None) -> Value:
    return _get(rt, self, name) or rt.send(RHash(), "fetch", name, *default, block=block)


@ENV.method("[]=", "store")
def _set(rt: Runtime, self: Value, name: Value, value: Value) -> Value:
    if value is None:
        variables(rt).pop(rt.text(name), None)
    else:
        variables(rt)[rt.text(name)] = rt.text(value)
    return value


@ENV.method("delete")
def _delete(rt: Runtime, self: Value, name: Value, *, block: Proc | None = None) -> Value:
    value = _get(rt, self, name)
    _set(rt, self, name, None)
    return block.call(name) if value is None and block else value


ENV.method("key?", "has_key?", "include?", "member?")(lambda rt, self, name: rt.text(name) in variables(rt))
ENV.method("to_s")(lambda rt, self: RString("ENV"))
