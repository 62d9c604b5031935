"""The methods that libraries add to the core classes. Each only hands over, so no library loads early."""

from __future__ import annotations

from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import Proc, RString, Value

OBJECT = Methods()
STRING = Methods()
ARRAY = Methods()
DIR = Methods()

OBJECT.constant("YAML", lambda rt: rt.builtin("Psych"))


def _hand_over_receiver(table: Methods, name: str, library: str, function: str) -> None:
    @table.method(name, forwards=True)
    def method(rt: Runtime, self: Value, *args: Value, block: Proc | None = None) -> Value:
        return rt.send(rt.builtin(library), function, self, *args, block=block)


def _hand_over_arguments(name: str, library: str, function: str) -> None:
    OBJECT.method(name, private=True)(lambda rt, self, *args: rt.send(rt.builtin(library), function, *args))


_hand_over_receiver(OBJECT, "to_yaml", "Psych", "dump")
_hand_over_receiver(STRING, "shellescape", "Shellwords", "escape")
_hand_over_receiver(STRING, "shellsplit", "Shellwords", "split")
_hand_over_receiver(ARRAY, "shelljoin", "Shellwords", "join")
_hand_over_arguments("DelegateClass", "Delegator", "class_for")
_hand_over_arguments("JSON", "JSON", "[]")
_hand_over_arguments("Pathname", "Pathname", "new")
_hand_over_arguments("URI", "URI", "coerce")


@OBJECT.method("to_json")
def _to_json(rt: Runtime, self: Value, state: Value = None, *others: Value) -> Value:
    from trueup.ruby.stdlib.json import to_json

    return to_json(rt, self, state)


@OBJECT.method("pretty_inspect")
def _pretty_inspect(rt: Runtime, self: Value) -> Value:
    return rt.send(rt.builtin("PP"), "pp", self, RString())


@DIR.singleton("mktmpdir")
def _mktmpdir(rt: Runtime, self: Value, *args: Value, block: Proc | None = None) -> Value:
    return rt.send(rt.builtin("Tempfile"), "directory", *args, block=block)
