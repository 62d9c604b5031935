"""Semantic versions and ranges of them, as npm writes those."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError
from trueup.puppet.types.base import Type
from trueup.puppet.types.scalars import ScalarType
from trueup.puppet.types.text import quote
from trueup.puppet.types.values import RichValue, Value, VersionSet

_NUMBER = "0|[1-9][0-9]{0,99}"
_PARTS = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*"
_QUALIFIERS = rf"(?:-({_PARTS}))?(?:\+({_PARTS}))?"
_VERSION = rf"({_NUMBER})\.({_NUMBER})\.({_NUMBER}){_QUALIFIERS}\n?"
_PARTIAL = rf"([xX*]|{_NUMBER})(?:\.([xX*]|{_NUMBER})(?:\.([xX*]|{_NUMBER}){_QUALIFIERS})?)?"


class SemVer(RichValue):
    __slots__ = ("build", "numbers", "prerelease", "rank")
    is_scalar = True

    def __init__(
        self, numbers: Sequence[float], prerelease: str | None = None, build: str | None = None
    ) -> None:
        self.numbers = tuple(numbers)
        self.prerelease = prerelease
        self.build = build
        parts = prerelease.split(".") if prerelease else []
        if any(part.isdigit() and part != "0" and part.startswith("0") for part in parts):
            raise TrueupError(f"a number in the pre-release {quote(prerelease or '')} starts with a zero")
        # A release follows its pre-releases, and among their parts words follow numbers.
        ranked = tuple((0, len(part), part) if part.isdigit() else (1, 0, part) for part in parts)
        self.rank = (self.numbers, prerelease is None, ranked)

    @classmethod
    def parse(cls, text: str) -> SemVer:
        found = re.fullmatch(_VERSION, text)
        if found is None:
            raise TrueupError(f"{quote(text)} is not a semantic version such as 1.2.3")
        return cls([int(part) for part in found.group(1, 2, 3)], found[4], found[5])

    def infer(self) -> Type:
        return SEMVER

    def infer_detailed(self) -> Type:
        return SemVerType([SemVerRange.between(self, self)])

    def compare(self, other: Value) -> int | None:
        return (self.rank > other.rank) - (self.rank < other.rank) if isinstance(other, SemVer) else None

    def covers(self, value: Value) -> bool:
        return self == _as_version(value)

    def __str__(self) -> str:
        numbers = ".".join("Infinity" if part == math.inf else str(part) for part in self.numbers)
        return numbers + "".join(
            mark + part for mark, part in (("-", self.prerelease), ("+", self.build)) if part
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SemVer) and self.rank == other.rank and self.build == other.build

    def __hash__(self) -> int:
        return hash(self.rank)


LOWEST = SemVer((0, 0, 0), "")
HIGHEST = SemVer((math.inf, 0, 0))


def _as_version(value: Value) -> SemVer | None:
    if isinstance(value, str):
        try:
            return SemVer.parse(value)
        except TrueupError:
            return None
    return value if isinstance(value, SemVer) else None


class _Interval(NamedTuple):
    low: SemVer = LOWEST
    high: SemVer = HIGHEST
    excludes_low: bool = False
    excludes_high: bool = False

    @property
    def start(self) -> tuple[Value, bool]:
        return self.low.rank, self.excludes_low

    @property
    def end(self) -> tuple[Value, bool]:
        return self.high.rank, not self.excludes_high

    def holds(self, version: SemVer) -> bool:
        if not (self.start <= (version.rank, False) and (version.rank, True) <= self.end):
            return False
        if self.low == self.high:
            return version == self.low  # a range of one version also names its build
        # A pre-release counts only where the range itself names one of the same version.
        return (
            version.prerelease is None
            or self == _Interval()
            or any(bound.prerelease and bound.numbers == version.numbers for bound in (self.low, self.high))
        )

    def within(self, other: _Interval) -> _Interval:
        later, earlier = (
            max(self, other, key=lambda each: each.start),
            min(self, other, key=lambda each: each.end),
        )
        return _Interval(later.low, earlier.high, later.excludes_low, earlier.excludes_high)

    def __str__(self) -> str:
        if self.low == self.high:
            return str(self.low)
        low = [] if self.low is LOWEST else [f"{'>' if self.excludes_low else '>='}{self.low}"]
        high = [] if self.high is HIGHEST else [f"{'<' if self.excludes_high else '<='}{self.high}"]
        return " ".join(low + high) or "*"


def _partial(text: str) -> tuple[list[int], SemVer]:
    """The numbers before any wildcard, and the version with zeros for the others."""
    found = re.fullmatch(_PARTIAL, text)
    if found is None:
        raise TrueupError(f"{quote(text)} cannot be part of a version range")
    given: list[int] = []
    for part in found.group(1, 2, 3):
        if not (part and part.isdigit()):
            break
        given.append(int(part))
    return given, SemVer([*given, 0, 0, 0][:3], found[4], found[5])


def _after(prefix: list[int]) -> SemVer:
    """The first version that does not start with these numbers."""
    return SemVer([*prefix[:-1], prefix[-1] + 1, 0, 0][:3])


def _comparator(text: str) -> _Interval:
    operand = text.lstrip("<>=~^")
    operator = text.removesuffix(operand)
    given, version = _partial(operand)
    exact = len(given) == 3
    match operator:
        case ">=":
            return _Interval(low=version)
        case "<":
            return _Interval(high=version, excludes_high=True)
        case ">" if not given:
            return _Interval(high=LOWEST, excludes_high=True)
        case ">":
            return _Interval(low=version, excludes_low=True) if exact else _Interval(low=_after(given))
        case "" | "=" | "<=" | "~" | "~>" | "~=" | "^" if not given:
            return _Interval()
        case "<=":
            return _Interval(high=version) if exact else _Interval(high=_after(given), excludes_high=True)
        case "" | "=" if exact:
            return _Interval(version, version)
        case "" | "=" | "~" | "~>" | "~=" | "^":
            kept = 1 if operator == "^" and given[0] else 2
            return _Interval(version, _after(given[:kept]), excludes_high=True)
    raise TrueupError(f"{quote(text)} cannot be part of a version range")


def _alternative(text: str) -> _Interval:
    match text.split():
        case [low, "-", high]:
            return _Interval(_partial(low)[1], _partial(high)[1])
        case comparators:
            return reduce(_Interval.within, map(_comparator, comparators), _Interval())


class SemVerRange(VersionSet):
    __slots__ = ("intervals", "text")
    is_scalar = True

    def __init__(self, intervals: Iterable[_Interval], text: str) -> None:
        self.intervals = tuple(dict.fromkeys(intervals))
        self.text = text

    @classmethod
    def parse(cls, text: str) -> SemVerRange:
        tight = re.sub(r"([<>=~^])(?:\s+|v)", r"\1", text or "*")
        alternatives = [part for part in tight.split("||") if part.strip()]
        if not alternatives:
            raise TrueupError(f"{quote(text)} is not a version range such as 1.x")
        return cls(map(_alternative, alternatives), text or "*")

    @classmethod
    def between(cls, low: SemVer, high: SemVer, excludes_high: bool = False) -> SemVerRange:
        # Puppet does write these two with their ends the wrong way round.
        text = f">={high} <{low}" if excludes_high else f"{high} - {low}"
        return cls([_Interval(low, high, excludes_high=excludes_high)], text)

    def covers(self, value: Value) -> bool:
        version = _as_version(value)
        return version is not None and any(interval.holds(version) for interval in self.intervals)

    def infer(self) -> Type:
        return SEMVER_RANGE

    def inspect(self) -> str:
        return " || ".join(map(str, self.intervals))

    def __str__(self) -> str:
        return self.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SemVerRange) and self.intervals == other.intervals

    def __hash__(self) -> int:
        return hash(self.intervals)


class SemVerType(ScalarType):
    __slots__ = ("ranges",)

    def __init__(self, ranges: Sequence[SemVerRange] = ()) -> None:
        self.ranges = ranges

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, SemVer) and (
            not self.ranges or any(each.covers(value) for each in self.ranges)
        )

    def accepts_single(self, other: Type) -> bool:
        if not isinstance(other, SemVerType) or not self.ranges:
            return isinstance(other, SemVerType)
        own = [interval for each in self.ranges for interval in each.intervals]
        others = [interval for each in other.ranges for interval in each.intervals]
        return bool(others) and all(any(inner.within(outer) == inner for outer in own) for inner in others)

    def parameters(self) -> Sequence[Value]:
        return self.ranges

    def narrowed(self, arguments: list[Value]) -> Type:
        if not all(isinstance(each, (str, SemVerRange)) for each in arguments):
            raise TrueupError("SemVer[] takes version ranges")
        return SemVerType([SemVerRange.parse(each) if isinstance(each, str) else each for each in arguments])


class SemVerRangeType(ScalarType):
    __slots__ = ()

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, SemVerRange)


SEMVER = SemVerType()
SEMVER_RANGE = SemVerRangeType()
