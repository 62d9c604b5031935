"""Enumerator."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from trueup.ruby.core.iteration import elements, packed, take
from trueup.ruby.errors import RubyError
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RHash, RObject, RRange, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

ENUMERATOR = Methods()
YIELDER = Methods()

# Native methods that yield once for each element of their receiver.
_ONCE_PER_ELEMENT = (
    " each each_with_index each_with_object with_index with_object each_index each_entry reverse_each map"
    " collect flat_map select filter find_all filter_map reject each_pair each_key each_value each_char"
    " group_by partition sort_by min_by max_by map! select! reject! delete_if keep_if transform_values "
)
_FINITE_OR_PURE = (int, float, RString, RArray, RHash, RRange)


class REnumerator(RObject):
    class_name = "Enumerator"
    is_repeatable = False  # running it twice runs no Ruby code twice
    cursor: Iterator[Value] | None = None  # where `next` is
    peeked: Value = UNSET

    def __init__(
        self,
        run: Callable[[Proc], Value],
        describe: Callable[[], str],
        size: Callable[[], Value] = lambda: None,
    ) -> None:
        self.run = run
        self.describe = describe
        self.size = size


class RLazy(REnumerator):
    class_name = "Enumerator::Lazy"


class RYielder(RObject):
    class_name = "Enumerator::Yielder"

    def __init__(self, block: Proc) -> None:
        self.block = block


def over_method(
    rt: Runtime, receiver: Value, name: str, args: Sequence[Value], size: Proc | None
) -> REnumerator:
    def describe() -> str:
        listed = f"({', '.join(map(rt.inspect, args))})" if args else ""
        return f"{rt.inspect(receiver)}:{name}{listed}"

    def count() -> Value:
        return size.call(*args) if size else _native_size(rt, made, receiver, name, args)

    kind = RLazy if isinstance(receiver, RLazy) else REnumerator
    made = kind(lambda block: rt.send(receiver, name, *args, block=block), describe, count)
    method = rt.dispatch_class(receiver).find_method(name)
    pure = receiver.is_repeatable if isinstance(receiver, REnumerator) else type(receiver) in _FINITE_OR_PURE
    made.is_repeatable = pure and bool(method and not method.signature) and not name.endswith(("!", "_if"))
    return made


def _native_size(rt: Runtime, self: REnumerator, receiver: Value, name: str, args: Sequence[Value]) -> Value:
    if name == "loop" or (name == "cycle" and not args and rt.send(receiver, "size") != 0):
        return math.inf
    if f" {name} " in _ONCE_PER_ELEMENT and isinstance(receiver, (REnumerator, *_FINITE_OR_PURE)):
        return rt.send(receiver, "size")
    unknown = name.startswith(
        ("find", "detect", "each_line", "gsub", "scan", "take_while", "drop_while", "index")
    )
    return len(elements(rt, self)) if self.is_repeatable and not unknown else None


def generated(rt: Runtime, produce: Callable[[Proc], Value], like: Value = None) -> REnumerator:
    """An enumerator of what `produce` yields; lazy if `like` is."""
    return (RLazy if isinstance(like, RLazy) else REnumerator)(
        produce, lambda: "#<Enumerator::Generator>:each"
    )


@ENUMERATOR.constructor()
def new(rt: Runtime, cls: RModule, size: Value = None, *, block: Proc | None = None) -> REnumerator:
    if block is None:
        raise rt.error("ArgumentError", "no block given")
    made = generated(rt, lambda out: block.call(RYielder(out)))
    made.size = size.call if isinstance(size, Proc) else lambda: size
    made.cls = None if cls.builtin_name else cls
    return made


@ENUMERATOR.singleton("produce")
def produce(rt: Runtime, cls: RModule, first: Value = UNSET, *, block: Proc) -> REnumerator:
    def run(out: Proc) -> Value:
        value = block.call() if first is UNSET else first
        while True:
            out.call(value)
            try:
                value = block.call(value)
            except RubyError as error:
                if rt.is_a(error.exception, "StopIteration"):
                    return value
                raise

    return REnumerator(run, lambda: "#<Enumerator::Producer>:each", lambda: math.inf)


@ENUMERATOR.method("+")
def chained(rt: Runtime, self: Value, *others: Value) -> REnumerator:
    def run(out: Proc) -> Value:
        for source in (self, *others):
            rt.send(source, "each", block=out)
        return made

    def size() -> Value:
        sizes = [rt.send(source, "size") for source in (self, *others)]
        return None if any(each is None for each in sizes) else sum(sizes)

    made = REnumerator(run, lambda: rt.inspect(RArray((self, *others))), size)
    made.cls = rt.builtin("Enumerator::Chain")
    return made


@ENUMERATOR.method("each")
def each(rt: Runtime, self: REnumerator, *, block: Proc | None = None) -> Value:
    return self.run(block) if block else self


@ENUMERATOR.iterator("with_index")
def with_index(rt: Runtime, self: REnumerator, offset: Value = None, *, block: Proc) -> Value:
    positions = itertools.count(0 if offset is None else rt.integer(offset))
    return self.run(Proc(lambda *values: block.call(packed(values), next(positions))))


@ENUMERATOR.iterator("each_with_index")
def each_with_index(rt: Runtime, self: REnumerator, *, block: Proc) -> Value:
    return with_index(rt, self, block=block)


@ENUMERATOR.iterator("with_object", "each_with_object")
def with_object(rt: Runtime, self: REnumerator, memo: Value, *, block: Proc) -> Value:
    self.run(Proc(lambda *values: block.call(packed(values), memo)))
    return memo


@ENUMERATOR.method("size")
def size(rt: Runtime, self: REnumerator) -> Value:
    return self.size()


@ENUMERATOR.method("inspect")
def inspect(rt: Runtime, self: REnumerator) -> RString:
    return RString(f"#<{rt.class_name(self)}: {self.describe()}>")


def _replayed(rt: Runtime, source: REnumerator) -> Iterator[Value]:
    """One element at a time without a thread: runs the source again, twice as far, whenever it needs more."""
    given = 0
    while batch := take(rt, source, 2 * given + 16)[given:]:
        yield from batch
        given += len(batch)


@ENUMERATOR.method("peek")
def peek(rt: Runtime, self: REnumerator) -> Value:
    from trueup.ruby.core.suspension import suspended

    if self.cursor is None:
        source = REnumerator(self.run, self.describe)
        self.cursor = _replayed(rt, source) if self.is_repeatable else suspended(rt, self.run)
    if self.peeked is UNSET:
        self.peeked = next(self.cursor, UNSET)
    if self.peeked is UNSET:
        raise rt.error("StopIteration", "iteration reached an end")
    return self.peeked


@ENUMERATOR.method("next")
def advance(rt: Runtime, self: REnumerator) -> Value:
    value, self.peeked = peek(rt, self), UNSET
    return value


@ENUMERATOR.method("rewind")
def rewind(rt: Runtime, self: REnumerator) -> REnumerator:
    self.cursor, self.peeked = None, UNSET
    return self


@YIELDER.method("yield")
def give(rt: Runtime, self: RYielder, *values: Value) -> Value:
    return self.block.call(*values)


@YIELDER.method("<<")
def give_one(rt: Runtime, self: RYielder, value: Value) -> RYielder:
    self.block.call(value)
    return self


@YIELDER.method("to_proc")
def to_proc(rt: Runtime, self: RYielder) -> Proc:
    return self.block
