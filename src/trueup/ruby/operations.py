"""The small operations that compiled code calls: splats, variables, literals, rescues and patterns."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from types import CellType
from typing import TYPE_CHECKING

from trueup.ruby.errors import RubyError
from trueup.ruby.modules import RModule
from trueup.ruby.values import RArray, RException, RHash, RObject, RRange, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime


class TemplateBuffer(RString):
    """A template's `_erbout`: a String that is joined only when read."""

    def __init__(self, rt: Runtime) -> None:
        self._rt = rt
        self._parts: list[str] = []
        self._room = rt.limits.size

    def write(self, text: str) -> None:
        self._parts.append(text)
        self._room -= len(text)
        if self._room < 0:
            self._rt.reserve(self._rt.limits.size - self._room)

    @property
    def text(self) -> str:
        return "".join(self._parts)

    @text.setter
    def text(self, text: str) -> None:
        self._parts, self._room = [text], self._rt.limits.size - len(text)

    def duplicate(self) -> RString:
        return RString(self.text)


def joined(rt: Runtime, *pieces: str) -> str:
    text = "".join(pieces)
    if len(text) > rt.limits.size:
        rt.reserve(len(text))
    return text


def regexp_literal(rt: Runtime, source: str, options: int) -> Value:
    key = ("regexp", source, options)
    if key not in rt.state:
        from trueup.ruby.core.regexp import new_regexp

        regexp = rt.state[key] = new_regexp(rt, source, options)
        regexp.frozen = True
    return rt.state[key]


def new_range(rt: Runtime, begin: Value, end: Value, exclusive: bool) -> RRange:
    is_checked = begin is None or end is None or type(begin) is type(end) is int
    if not is_checked and rt.send(begin, "<=>", end) is None:
        raise rt.error("ArgumentError", "bad value for range")
    return RRange(begin, end, exclusive)


def splat(rt: Runtime, value: Value) -> Sequence[Value]:
    items = value if type(value) is RArray else rt.try_convert(value, RArray, "to_a")
    if items is None:
        return (value,)
    rt.reserve(len(items))
    return items


def destructure(rt: Runtime, value: Value, count: int, rest: int | None) -> Sequence[Value]:
    """Exactly `count` values. The one at the index `rest` is an Array of all that are left over."""
    items: Sequence[Value] | None = (
        value if type(value) is RArray else rt.try_convert(value, RArray, "to_ary")
    )
    if items is None:
        items = (value,)
    if rest is None:
        return items if len(items) == count else [*items[:count], *[None] * (count - len(items))]
    items = [*items, *[None] * (count - 1 - len(items))]
    end = len(items) - (count - 1 - rest)
    return [*items[:rest], RArray(items[rest:end]), *items[end:]]


def store(cell: CellType, value: Value) -> Value:
    cell.cell_contents = value
    return value


def get_ivar(receiver: Value, name: str) -> Value:
    ivars = getattr(receiver, "ivars", None)
    return None if ivars is None else ivars.get(name)


def set_ivar(rt: Runtime, receiver: Value, name: str, value: Value) -> None:
    if getattr(receiver, "frozen", True):
        rt.check_frozen(receiver)
    if receiver.ivars is None:
        receiver.ivars = {}
    receiver.ivars[name] = value


def has_ivar(rt: Runtime, receiver: Value, name: str) -> bool:
    return isinstance(receiver, RObject) and receiver.ivars is not None and name in receiver.ivars


def any_matches(rt: Runtime, patterns: Sequence[Value], value: Value) -> bool:
    return any(rt.case_equal(pattern, value) for pattern in patterns)


def rescues(rt: Runtime, exception: RException, classes: Sequence[Value] | None) -> bool:
    if classes is None:
        return rt.is_a(exception, "StandardError")
    for cls in classes:
        if not isinstance(cls, RModule):
            raise rt.error("TypeError", "class or module required for rescue clause")
        if rt.case_equal(cls, exception):
            return True
    return False


class Unwinding:
    """An error on its way through an `ensure` clause, which may end a Ruby exception but no other error."""

    def __init__(self, rt: Runtime, error: Exception) -> None:
        self._rt = rt
        self._error = error
        self._earlier = rt.current_exception
        if isinstance(error, RubyError):
            rt.current_exception = error.exception

    def resume(self) -> None:
        self._rt.current_exception = self._earlier
        if not isinstance(self._error, RubyError):
            raise self._error


def deconstruct(rt: Runtime, value: Value) -> RArray | None:
    if type(value) is RArray:
        return value
    return rt.array(rt.send(value, "deconstruct")) if rt.responds_to(value, "deconstruct") else None


def deconstruct_keys(rt: Runtime, value: Value, keys: RArray | None) -> dict[Hashable, Value] | None:
    if type(value) is RHash:
        return value.table
    if not rt.responds_to(value, "deconstruct_keys"):
        return None
    return rt.hash(rt.send(value, "deconstruct_keys", keys)).table


def hash_without(table: dict[Hashable, Value], keys: Sequence[Hashable]) -> RHash:
    return RHash({key: value for key, value in table.items() if key not in keys})


def no_match(rt: Runtime, value: Value) -> Value:
    raise rt.error("NoMatchingPatternError", rt.inspect(value))
