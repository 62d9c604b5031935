"""Enumerator::ArithmeticSequence: what `step` gives without a block."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from trueup.ruby.core import array, numeric
from trueup.ruby.core.enumerator import REnumerator
from trueup.ruby.core.iteration import elements, yield_all
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, RRange, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

SEQUENCE = Methods()


class RSequence(REnumerator):
    class_name = "Enumerator::ArithmeticSequence"
    is_repeatable = True

    def __init__(self, rt: Runtime, span: RRange, stride: Value) -> None:
        super().__init__(
            lambda block: yield_all(
                rt, self, numeric.steps(rt, span.begin, span.end, stride, span.exclusive), block
            ),
            lambda: f"({rt.inspect(span)}).step({rt.inspect(stride)})",
            lambda: math.inf if span.end in (None, math.inf) else len(elements(rt, self)),
        )
        self.span = span
        self.stride = stride


@SEQUENCE.method("begin")
def begin(rt: Runtime, self: RSequence) -> Value:
    return self.span.begin


@SEQUENCE.method("end")
def end(rt: Runtime, self: RSequence) -> Value:
    return self.span.end


@SEQUENCE.method("step")
def step(rt: Runtime, self: RSequence) -> Value:
    return self.stride


@SEQUENCE.method("exclude_end?")
def excludes_end(rt: Runtime, self: RSequence) -> bool:
    return self.span.exclusive


@SEQUENCE.method("last")
def last(rt: Runtime, self: RSequence, count: Value = UNSET) -> Value:
    if self.span.end is None:
        raise rt.error("RangeError", "cannot get the last element of endless arithmetic sequence")
    return array.last(rt, elements(rt, self), count)


@SEQUENCE.method("==")
def equal(rt: Runtime, self: RSequence, other: Value) -> bool:
    return (
        isinstance(other, RSequence)
        and rt.equal(self.span, other.span)
        and rt.equal(self.stride, other.stride)
    )


@SEQUENCE.method("inspect", "to_s")
def inspect(rt: Runtime, self: RSequence) -> RString:
    return RString(f"({self.describe()})")
