"""Taking one value at a time from Ruby code that yields. Ruby uses a fiber; here a thread takes turns."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from threading import Thread, current_thread
from typing import TYPE_CHECKING

from trueup.model.diagnostics import LimitError
from trueup.ruby.core.iteration import packed
from trueup.ruby.errors import Jump
from trueup.ruby.values import Proc, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

# A waiting thread keeps its interpreter alive, so one that is left alone this long gives up.
MAX_IDLE_SECONDS = 600

_FINISHED = object()


def suspended(rt: Runtime, run: Callable[[Proc], Value]) -> Iterator[Value]:
    requests: SimpleQueue[bool] = SimpleQueue()
    answers: SimpleQueue[Value] = SimpleQueue()

    def hand_over(*values: Value) -> None:
        own_slot = rt.match_slot
        answers.put(packed(values))
        try:
            wanted = requests.get(timeout=MAX_IDLE_SECONDS)
        except Empty:
            raise LimitError(f"an Enumerator was idle past the limit of {MAX_IDLE_SECONDS} seconds") from None
        if not wanted:
            raise Jump(_FINISHED, None)
        rt.match_slot = own_slot

    def work() -> None:
        try:
            run(Proc(hand_over))
            answers.put(_FINISHED)
        except BaseException as error:  # it belongs to the thread that asked
            answers.put(error)

    worker = Thread(target=work, daemon=True)

    def turn(give: Callable[[], None]) -> Value:
        """The worker runs until it answers. The asker then has its own `$~` again."""
        own_slot = rt.match_slot
        give()
        answer = answers.get()
        rt.match_slot = own_slot
        return answer

    answer = turn(worker.start)
    while answer is not _FINISHED:
        if isinstance(answer, BaseException):
            raise answer
        try:
            yield answer
        except GeneratorExit:
            # The worker unwinds in a turn of its own, or it would change the interpreter behind our back.
            if not (sys.is_finalizing() or worker is current_thread()) and worker.is_alive():
                turn(lambda: requests.put(False))
            raise
        answer = turn(lambda: requests.put(True))
