"""Random. Whatever is not seeded by the program takes its seed from the world, so that it is recorded."""

from __future__ import annotations

import copy
import math
from typing import TYPE_CHECKING

from trueup.ruby.core.arguments import amount, real
from trueup.ruby.formats.mersenne import Random
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, RObject, RRange, RString, Value, truthy

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

RANDOM = Methods()

# `srand` answers with the seed before it. Where none was ever drawn, taking one from the world only to
# report it would make a seeded computation look unrepeatable.
_NEVER_SEEDED = 0


class RRandom(RObject):
    class_name = "Random"

    def __init__(self, generator: Random) -> None:
        self.generator = generator

    def duplicate(self) -> RRandom:
        return RRandom(copy.deepcopy(self.generator))


def generator_of(rt: Runtime, source: Value) -> Random:
    """Of an instance, or the shared one of the class and of Kernel."""
    if isinstance(source, RRandom):
        return source.generator
    if source is not UNSET and source is not rt.builtin("Random"):
        raise rt.unsupported(f"random numbers from {rt.inspect(source)}")
    if Random not in rt.state:
        rt.state[Random] = Random(new_seed(rt, source))
    shared: Random = rt.state[Random]
    return shared


@RANDOM.singleton("new_seed")
def new_seed(rt: Runtime, cls: Value) -> int:
    return int.from_bytes(rt.world.random_bytes(16), "big")


@RANDOM.constructor()
def new(rt: Runtime, cls: RModule, seed: Value = UNSET) -> RRandom:
    return RRandom(Random(new_seed(rt, cls) if seed is UNSET else rt.integer(seed)))


@RANDOM.singleton("srand")
def reseed(rt: Runtime, cls: Value, seed: Value = UNSET) -> int:
    previous: Random | None = rt.state.pop(Random, None)
    if seed is not UNSET:
        rt.state[Random] = Random(rt.integer(seed))
    return previous.seed if previous else _NEVER_SEEDED


@RANDOM.singleton("urandom")
def urandom(rt: Runtime, cls: RModule, count: Value) -> RString:
    return RString.from_bytes(rt.world.random_bytes(byte_count(rt, count)))


def byte_count(rt: Runtime, count: Value) -> int:
    size = amount(rt, count, "negative string size (or size too big)")
    rt.reserve(size)
    return size


@RANDOM.singleton("bytes")
@RANDOM.method("bytes")
def random_bytes(rt: Runtime, self: Value, count: Value) -> RString:
    return RString.from_bytes(generator_of(rt, self).bytes(byte_count(rt, count)))


@RANDOM.singleton("seed")
@RANDOM.method("seed")
def seed_of(rt: Runtime, self: Value) -> int:
    return generator_of(rt, self).seed


def _draw(rt: Runtime, generator: Random, bound: Value) -> Value:
    """None if nothing lies within the bound."""
    if isinstance(bound, RRange):
        if bound.begin is None or bound.end is None:
            raise rt.error("Errno::EDOM", "Numerical argument out of domain")
        span = rt.send(bound.end, "-", bound.begin)
        if type(span) is int:
            offset = _draw(rt, generator, span + (not bound.exclusive))
        elif bound.exclusive:
            offset = _draw(rt, generator, real(rt, span))
        else:
            offset = generator.real(inclusive=True) * real(rt, span) if real(rt, span) >= 0 else None
        return None if offset is None else rt.send(bound.begin, "+", offset)
    if type(bound) is float:
        return generator.real() * bound if 0 < bound < math.inf else None
    return generator.below(rt.integer(bound)) if bound is not None and rt.integer(bound) > 0 else None


@RANDOM.singleton("rand")
@RANDOM.method("rand")
def rand(rt: Runtime, self: Value, bound: Value = 1.0) -> Value:
    drawn = _draw(rt, generator_of(rt, self), bound)
    if drawn is None:
        raise rt.error("ArgumentError", f"invalid argument - {rt.to_s(bound)}")
    return drawn


@RANDOM.singleton("random_number")
@RANDOM.method("random_number")
def random_number(rt: Runtime, self: Value, bound: Value = None) -> Value:
    drawn = _draw(rt, generator_of(rt, self), bound)
    return rand(rt, self) if drawn is None else drawn


def lenient_rand(rt: Runtime, bound: Value) -> Value:
    """Kernel#rand, which ignores a bound's sign and fraction."""
    if not isinstance(bound, RRange):
        bound = (abs(rt.integer(bound)) if truthy(bound) else 0) or 1.0
    return _draw(rt, generator_of(rt, UNSET), bound)
