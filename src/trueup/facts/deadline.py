"""Calls that may never return, such as `statvfs` on a dead NFS mount."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Overdue(Exception):
    """The call had not returned when its time ran out."""


class Attempt(Generic[T]):
    """A call on a thread of its own, which does not keep the process from exiting.

    A signal would not do: it interrupts neither a hard NFS mount nor the C library's resolver.
    """

    _value: T

    def __init__(self, call: Callable[[], T]) -> None:
        self._error: BaseException | None = None
        self._thread = threading.Thread(target=self._run, args=(call,), daemon=True)
        self._thread.start()

    def _run(self, call: Callable[[], T]) -> None:
        try:
            self._value = call()
        except BaseException as error:  # raised again by `result`, on the caller's thread
            self._error = error

    def result(self, seconds: float | None = None) -> T:
        self._thread.join(None if seconds is None else max(seconds, 0))
        if self._thread.is_alive():
            self._abandon()
            raise Overdue
        if self._error:
            raise self._error
        return self._value

    def _abandon(self) -> None:
        """End the thread at its next Python instruction, or an endless loop would slow the whole run."""
        import ctypes

        thread_id = ctypes.c_ulong(self._thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(SystemExit))
