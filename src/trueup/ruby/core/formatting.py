"""How sprintf sees Ruby's values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from trueup.ruby.core.arguments import rescuable
from trueup.ruby.core.hash import value_at
from trueup.ruby.core.kernel import to_integer, to_real
from trueup.ruby.formats.sprintf import Operands, sprintf
from trueup.ruby.values import RHash, RString, Value, symbol

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime


class _RubyOperands(Operands):
    def __init__(self, rt: Runtime) -> None:
        self._rt = rt

    def to_s(self, value: Value) -> str:
        return self._rt.to_s(value)

    def inspect(self, value: Value) -> str:
        return self._rt.inspect(value)

    def integer(self, value: Value) -> int:
        return int(to_integer(self._rt, None, value))

    def real(self, value: Value) -> float:
        return float(to_real(self._rt, None, value))

    def character(self, value: Value) -> str:
        return super().character(value.text if isinstance(value, RString) else self._rt.integer(value))

    def named(self, value: Value, name: str) -> object:
        if not isinstance(value, RHash):
            raise self._rt.error("ArgumentError", "one hash required")
        key = symbol(name)
        found = value_at(self._rt, value, key)
        if found is None and key not in value.table:
            raise self._rt.error("KeyError", f"key<{name}> not found", key=key, receiver=value)
        return found


def format_values(rt: Runtime, template: str, values: Sequence[Value]) -> str:
    return rescuable(rt, sprintf, template, values, _RubyOperands(rt))
