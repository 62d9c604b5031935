"""The operators `+ - * / % << >>`, on numbers, collections, times, URIs and binaries."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable

from trueup.model.diagnostics import TrueupError
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.keys import Hash, fingerprint, make_hash, merge_hashes, pairs_of, same
from trueup.puppet.types.text import literal
from trueup.puppet.types.values import MAX_INTEGER, MIN_INTEGER, RichValue, Value, is_number

# Told when a string is used as a number. Under `strict = error` it raises.
OnCoercion = Callable[[str], None]
Operator = Callable[[Value, Value, OnCoercion], Value]

_NUMBER = r"(?:::)?[ \t]*([-+]?)[ \t]*(?:(0[xX][0-9A-Fa-f]+)|([0-9]+)((?:\.[0-9]+)?(?:[eE]-?[0-9]+)?))[ \t]*"


def parse_number(text: str) -> int | float | None:
    """A string that is written as a Puppet number, as that number."""
    found = re.fullmatch(_NUMBER, text)
    if found is None:
        return None
    sign, hexadecimal, whole, fraction = found.groups()
    try:
        number: int | float = (
            int(hexadecimal, 16) if hexadecimal else int(whole, 8 if whole[0] == "0" else 10)
        )
    except ValueError:
        return None
    if fraction:
        if number == 0 and re.match(r"\.?0*[eE]", fraction):
            return None
        number = float(whole + fraction)
    return None if number == math.inf else -number if sign == "-" else number


def to_number(value: Value, on_coercion: OnCoercion) -> int | float:
    if is_number(value):
        return value
    if not isinstance(value, str):
        raise TrueupError(f"a number is needed here, got {type_name(value)}")
    number = parse_number(value)
    if number is None:
        raise TrueupError(f"a number is needed here, and the string {literal(value)} is not one")
    on_coercion(f"the string {literal(value)} is used as a number: convert it with Integer() or Numeric()")
    return number


def negate(value: Value, on_coercion: OnCoercion) -> Value:
    if isinstance(value, RichValue):
        return _rich("*", value, -1, on_coercion)
    return -to_number(value, on_coercion)


def _numeric(symbol: str, calculate: Callable[[Value, Value], Value]) -> Operator:
    def apply(left: Value, right: Value, on_coercion: OnCoercion) -> Value:
        if type(left) is not int or type(right) is not int:
            if isinstance(left, RichValue) or isinstance(right, RichValue):
                return _rich(symbol, left, right, on_coercion)
            left, right = to_number(left, on_coercion), to_number(right, on_coercion)
        try:
            result = calculate(left, right)
        except ZeroDivisionError:
            raise TrueupError("division by zero") from None
        if isinstance(result, float):
            if math.isinf(result):
                raise TrueupError(f"the result of {symbol} is too large for a Float")
        elif not MIN_INTEGER <= result <= MAX_INTEGER:
            raise TrueupError(f"the result of {symbol} does not fit in a 64-bit Integer")
        return result

    return apply


def _rich(symbol: str, left: Value, right: Value, on_coercion: OnCoercion) -> Value:
    reflected = not isinstance(left, RichValue)
    rich, other = (right, left) if reflected else (left, right)
    try:
        result = rich.calculate(symbol, other, reflected)
        if result is None and isinstance(other, str):
            result = rich.calculate(symbol, to_number(other, on_coercion), reflected)
    except ZeroDivisionError:
        raise TrueupError("division by zero") from None
    if result is None:
        raise TrueupError(f"the operator {symbol} does not apply to {type_name(left)} and {type_name(right)}")
    return result


def _divide(left: float, right: float) -> float:
    return left // right if isinstance(left, int) and isinstance(right, int) else left / right


def _modulo(left: float, right: float) -> float:
    if isinstance(left, float) or isinstance(right, float):
        raise TrueupError("the operator % does not apply to a Float")
    return left % right


def _shift(number: float, places: float) -> int:
    if isinstance(number, float):
        raise TrueupError("a Float cannot be shifted")
    # Any more places to the left overflow just as surely, and would take memory to show it.
    return int(number) << min(int(places), 128) if places >= 0 else int(number) >> -int(places)


_add_numbers = _numeric("+", operator.add)
_subtract_numbers = _numeric("-", operator.sub)
_shift_left = _numeric("<<", _shift)


def _as_items(value: Value) -> list[Value]:
    if isinstance(value, list):
        return value
    return pairs_of(value) if isinstance(value, dict) else [value]


def add(left: Value, right: Value, on_coercion: OnCoercion) -> Value:
    if isinstance(left, list):
        return [*left, *_as_items(right)]
    if isinstance(left, dict):
        return merge_hashes(left, _as_hash(right))
    if isinstance(left, bytes):
        if not isinstance(right, bytes):
            raise TrueupError(f"only a Binary can be added to a Binary, got {type_name(right)}")
        return left + right
    return _add_numbers(left, right, on_coercion)


def _as_hash(value: Value) -> Hash:
    if isinstance(value, dict):
        return value
    if not isinstance(value, list):
        raise TrueupError(f"only a Hash or an Array can be added to a Hash, got {type_name(value)}")
    if not all(isinstance(item, list) for item in value):
        return hash_from_flat(value)
    if any(len(item) != 2 for item in value):
        raise TrueupError("each array that is added to a Hash must be one key and its value")
    return make_hash(value)


def hash_from_flat(items: list[Value]) -> Hash:
    """From keys and values in turn."""
    if len(items) % 2:
        raise TrueupError("a Hash cannot be made from an odd number of items")
    return make_hash(zip(items[::2], items[1::2], strict=True))


def _without(items: list[Value], removed: list[Value]) -> list[Value]:
    """Strings and numbers are found in a set, where they compare as they do in `same`."""
    plain = {item for item in removed if isinstance(item, str) or type(item) in (int, float)}
    not_text = [item for item in removed if not isinstance(item, str)]
    not_plain = [item for item in not_text if type(item) not in (int, float)]

    def is_removed(item: Value) -> bool:
        if isinstance(item, str):
            return item in plain
        if type(item) in (int, float):
            return item in plain or any(same(item, other) for other in not_plain)
        return any(same(item, other) for other in not_text)

    return [item for item in items if not is_removed(item)]


def subtract(left: Value, right: Value, on_coercion: OnCoercion) -> Value:
    if isinstance(left, list):
        return _without(left, _as_items(right))
    if isinstance(left, dict):
        keys = set(map(fingerprint, right if isinstance(right, (list, dict)) else [right]))
        return {key: value for key, value in left.items() if fingerprint(key) not in keys}
    return _subtract_numbers(left, right, on_coercion)


def append(left: Value, right: Value, on_coercion: OnCoercion) -> Value:
    return [*left, right] if isinstance(left, list) else _shift_left(left, right, on_coercion)


BINARY: dict[str, Operator] = {
    "+": add,
    "-": subtract,
    "*": _numeric("*", operator.mul),
    "/": _numeric("/", _divide),
    "%": _numeric("%", _modulo),
    "<<": append,
    ">>": _numeric(">>", lambda number, places: _shift(number, -places)),
}
