"""Stops a compile that runs away."""

from __future__ import annotations

import contextlib
import signal
import time
from collections.abc import Iterator

from trueup.model.diagnostics import LimitError
from trueup.model.values import Value
from trueup.puppet.options import Limits

_CALLS_BETWEEN_CLOCK_READS = 256
_SECONDS_BETWEEN_ALARMS = 0.1


class Budget:
    __slots__ = ("_calls", "_deadline", "depth", "limits")

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.depth = 0
        self._renew()

    def _renew(self) -> None:
        self._calls = 0
        self._deadline = time.thread_time() + self.limits.seconds

    def enter(self) -> None:
        """Count one call of Puppet code. The caller lowers `depth` again when the call ends."""
        self._calls += 1
        if self.depth >= self.limits.call_depth:
            limit = self.limits.call_depth
            raise LimitError(
                f"calls are nested deeper than the limit of {limit}", hint="is this endless recursion?"
            )
        if self._calls > self.limits.iterations:
            raise LimitError(
                f"lambdas and functions ran more than the limit of {self.limits.iterations:,} times"
            )
        if not self._calls % _CALLS_BETWEEN_CLOCK_READS:
            self.check_time()
        self.depth += 1

    def check_time(self) -> None:
        if time.thread_time() > self._deadline:
            raise LimitError(f"the compile ran longer than the limit of {self.limits.seconds:g} seconds")

    @contextlib.contextmanager
    def watchdog(self) -> Iterator[None]:
        """Start afresh, and in the main thread watch the time even where no Puppet code is called."""
        self._renew()
        try:
            previous = signal.signal(signal.SIGPROF, lambda *_: self.check_time())
        except ValueError:
            yield
            return
        signal.setitimer(signal.ITIMER_PROF, self.limits.seconds, _SECONDS_BETWEEN_ALARMS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.signal(signal.SIGPROF, previous)

    def check_size(self, value: Value) -> None:
        if isinstance(value, (list, dict)) and len(value) > self.limits.collection_size:
            raise LimitError(
                f"an array or hash grew past the limit of {self.limits.collection_size:,} entries"
            )
        if isinstance(value, (str, bytes)) and len(value) > self.limits.string_size:
            raise LimitError(f"a string grew past the limit of {self.limits.string_size:,} characters")
