"""Taking one value at a time from Ruby code that yields. Ruby uses a fiber; here a thread takes turns."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from threading import Thread

from trueup.model.diagnostics import LimitError
from trueup.ruby.core.iteration import packed
from trueup.ruby.errors import Jump
from trueup.ruby.values import Proc, Value

# A waiting thread keeps its interpreter alive, so one that is left alone this long gives up.
MAX_IDLE_SECONDS = 600

_FINISHED = object()


def suspended(run: Callable[[Proc], Value]) -> Iterator[Value]:
    requests: SimpleQueue[bool] = SimpleQueue()
    answers: SimpleQueue[Value] = SimpleQueue()

    def hand_over(*values: Value) -> None:
        answers.put(packed(values))
        try:
            wanted = requests.get(timeout=MAX_IDLE_SECONDS)
        except Empty:
            raise LimitError(f"an Enumerator was idle past the limit of {MAX_IDLE_SECONDS} seconds") from None
        if not wanted:
            raise Jump(_FINISHED, None)

    def work() -> None:
        try:
            run(Proc(hand_over))
            answers.put(_FINISHED)
        except BaseException as error:  # it belongs to the thread that asked
            answers.put(error)

    worker = Thread(target=work, daemon=True)
    worker.start()
    try:
        while (answer := answers.get()) is not _FINISHED:
            if isinstance(answer, BaseException):
                raise answer
            yield answer
            requests.put(True)
    finally:
        requests.put(False)
