"""Hear signals without being interrupted by them, so that a change in progress is finished."""

from __future__ import annotations

import os
import select
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

_STOP = (signal.SIGTERM, signal.SIGINT)
_WAKE = (signal.SIGUSR1, signal.SIGHUP)


class Signals:
    """A context manager for the main thread. TERM and INT ask to stop; USR1 and HUP end a sleep.

    A second TERM or INT does interrupt, for an operator who cannot wait.
    """

    def __init__(self) -> None:
        self.stopping = False
        self._on_stop: list[Callable[[], None]] = []

    def __enter__(self) -> Signals:
        self.descriptor, self._writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        # Python runs a handler only between two of its own steps: too late, if the next is a long sleep.
        self._previous_writer = signal.set_wakeup_fd(self._writer, warn_on_full_buffer=False)
        self._previous = {number: signal.signal(number, self._hear) for number in (*_STOP, *_WAKE)}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(self._previous_writer)
        os.close(self.descriptor)
        os.close(self._writer)

    @contextmanager
    def at_stop(self, react: Callable[[], None]) -> Iterator[None]:
        """Within the block, the request to stop calls `react`, which must not raise or wait."""
        self._on_stop.append(react)
        try:
            yield
        finally:
            self._on_stop.pop()

    def sleep(self, seconds: float) -> None:
        """Ends early at a signal, also one that came since the last sleep."""
        if not self.stopping:
            select.select([self.descriptor], [], [], seconds)
        self.woken()

    def wake(self) -> None:
        """As SIGUSR1 does. Any thread may call it."""
        with suppress(BlockingIOError):
            os.write(self._writer, bytes([signal.SIGUSR1]))

    def woken(self) -> bool:
        """Whether a signal came since this was last asked. Until then, `descriptor` is readable."""
        with suppress(BlockingIOError):
            return any(number in _STOP or number in _WAKE for number in os.read(self.descriptor, 1024))
        return False

    def _hear(self, number: int, _frame: FrameType | None) -> None:
        if number in _STOP:
            if self.stopping:
                raise KeyboardInterrupt
            self.stopping = True
            for react in self._on_stop:
                react()
