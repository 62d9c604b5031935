"""Variables that hold the time, such as `$threshold = Integer(Timestamp().strftime('%s')) - 86400`.

Reading the clock normally makes a catalog unfit for reuse. But such a variable is often only compared with a
fact, or not used at all, and then the catalog holds until the comparison would come out differently.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from trueup.model.values import Value

if TYPE_CHECKING:
    from trueup.puppet.evaluator.code import Body
    from trueup.puppet.evaluator.scope import Scope
    from trueup.puppet.recorder import Recorder


class ClockReading:
    """Stands in a scope for the value of such a variable. Code never sees it."""

    __slots__ = ("offset", "second")

    def __init__(self, offset: int) -> None:
        self.second = int(time.time())
        self.offset = offset

    def use(self, recorder: Recorder) -> int:
        recorder.volatile("read the clock")
        return self.second + self.offset


def assign_time(scope: Scope, name: str, offset: int, as_written: Body) -> None:
    # Other manifests share the top scope, and the main one can replace the built-in functions.
    is_safe = scope.outer is not None and scope.run.definitions.functions.keys().isdisjoint(
        ("new", "strftime")
    )
    scope.assign(name, ClockReading(offset) if is_safe else as_written(scope))


def compare_time(scope: Scope, name: str, other: Value, compare: Callable[[Value, Value], bool]) -> bool:
    """`$name < other`, or another test of order."""
    reading = scope.variables.get(name)
    if not isinstance(reading, ClockReading) or type(other) is not int:
        return compare(scope.read(name), other)
    turning_point = other - reading.offset
    scope.recorder.limit_period(
        reading.second, turning_point if reading.second <= turning_point else math.inf
    )
    return compare(reading.second + reading.offset, other)
