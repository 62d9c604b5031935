"""Asking for, asserting and changing the type of a value."""

from __future__ import annotations

from trueup.model.diagnostics import UnsupportedError
from trueup.model.values import Sensitive, walk
from trueup.puppet.context import Context, Lambda
from trueup.puppet.functions.declaration import builtin
from trueup.puppet.types import conversions
from trueup.puppet.types.base import Type
from trueup.puppet.types.inference import infer, infer_detailed
from trueup.puppet.types.mismatch import assert_instance
from trueup.puppet.types.parser import parse_type
from trueup.puppet.types.values import Value


@builtin("Any, Enum[detailed, reduced, generalized]?")
def type_(value: Value, fidelity: str = "detailed") -> Type:
    """The type of a value: with a type for each item, one for all items, or also without sizes and ranges."""
    if fidelity == "detailed":
        return infer_detailed(value)
    return infer(value) if fidelity == "reduced" else infer(value).generalized()


@builtin("Variant[Type, String], Any, &2?")
def assert_type(ctx: Context, expected: Type | str, value: Value, *, block: Lambda | None = None) -> Value:
    """The value, if it has the type. Else fails, or calls the lambda with the expected and actual types."""
    if isinstance(expected, str):
        expected = parse_type(expected, ctx.resolve_type)
    if block is not None and not expected.is_instance(value):
        return block(expected, infer_detailed(value))
    assert_instance(expected, value, "assert_type()")
    return value


@builtin("Type, Any*, &?")
def new(ctx: Context, target: Type, *arguments: Value, block: Lambda | None = None) -> Value:
    """Makes an instance of a type. `Integer('7')` is short for `new(Integer, '7')`."""
    result = _convert(ctx, target, arguments)
    unchanged = len(arguments) == 1 and result is arguments[0]
    return result if block is None or unchanged else block(result)


@builtin("Any, Type, Any*, &1?")
def convert_to(
    ctx: Context, value: Value, target: Type, *arguments: Value, block: Lambda | None = None
) -> Value:
    """`new` with the value first, for chains of calls."""
    result = _convert(ctx, target, (value, *arguments))
    return block(result) if block else result


def _convert(ctx: Context, target: Type, arguments: tuple[Value, ...]) -> Value:
    result = conversions.new(target, arguments, ctx.resolve_type)
    if type(result).__name__ == "Timestamp":
        if not arguments:
            ctx.recorder.volatile("read the clock")
        elif any(isinstance(part, str) and "current" in part.lower() for part in walk(list(arguments))):
            ctx.recorder.volatile("read the time zone")
    return result


@builtin("Any, &?")
def unwrap(value: Value, *, block: Lambda | None = None) -> Value:
    """What a Sensitive value holds; any other value as it is. A lambda gets that instead."""
    clear = value.unwrap() if isinstance(value, Sensitive) else value
    return block(clear) if block else clear


@builtin("Any*, &?")
def annotate(*_: Value, block: Lambda | None = None) -> Value:
    """Not supported: it belongs to Puppet's experimental Annotation types."""
    raise UnsupportedError("the function annotate() is not supported")
