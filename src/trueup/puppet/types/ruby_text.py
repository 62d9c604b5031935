"""Values as Ruby would print them, which shows through in `join`, `sprintf` and `fail`."""

from __future__ import annotations

from trueup.model.values import Sensitive
from trueup.puppet.types.text import interpolate
from trueup.puppet.types.values import Regexp, RichValue, Value
from trueup.ruby.formats import inspection
from trueup.ruby.formats.sprintf import Operands


def to_s(value: Value) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, (list, dict)):
        return inspect(value)
    return value.pattern.embedded() if isinstance(value, Regexp) else interpolate(value)


def inspect(value: Value) -> str:
    return inspection.inspect(value, _inspect_rich)


def _inspect_rich(value: Value) -> str:
    if isinstance(value, Sensitive):
        return f"#<{value}>"
    return value.inspect() if isinstance(value, RichValue) else interpolate(value)


class PuppetOperands(Operands):
    """Lets sprintf take any of Puppet's values."""

    def to_s(self, value: Value) -> str:
        return to_s(value)

    def inspect(self, value: Value) -> str:
        return inspect(value)

    def integer(self, value: Value) -> int:
        return int(value) if hasattr(value, "nanoseconds") else super().integer(value)

    def real(self, value: Value) -> float:
        return float(value) if hasattr(value, "nanoseconds") else super().real(value)


OPERANDS = PuppetOperands()
