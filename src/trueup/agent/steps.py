"""How an agent takes a job's step. A convergence is the daemon's own next run; all else runs beside it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue

from trueup.model.diagnostics import explain
from trueup.model.jobs import MAX_OUTPUT_CHARACTERS, Assignment, StepResult
from trueup.model.report import Report


class Steps:
    def __init__(
        self, wake: Callable[[], None], try_out: Callable[[Assignment], StepResult], *, takes_commands: bool
    ) -> None:
        self._try_out = try_out
        self._wake = wake
        self._takes_commands = takes_commands
        self._waiting: list[SimpleQueue[StepResult]] = []
        self._turn = threading.Lock()

    @property
    def await_a_run(self) -> bool:
        return bool(self._waiting)

    def perform(self, assignment: Assignment) -> StepResult:
        if assignment.action.kind == "converge":
            return self._await_run(assignment.action.timeout)
        if not self._takes_commands:
            return StepResult("failed", "this agent takes no commands: it runs with --no-jobs or --noop")
        if assignment.action.kind == "noop":
            return self._try_out(assignment)
        from trueup.host.actions import perform

        return perform(assignment.action, assignment.node)

    @contextmanager
    def converging(self) -> Iterator[Callable[[Report], None]]:
        """Around a run. Its report answers those who asked before it began."""
        with self._turn:
            waiting, self._waiting = self._waiting, []

        def answer(result: StepResult) -> None:
            for queue in waiting:
                queue.put(result)

        try:
            yield lambda report: answer(_result_of(report))
        except Exception as error:
            answer(StepResult("failed", explain(error).message))
            raise

    def _await_run(self, seconds: float) -> StepResult:
        queue: SimpleQueue[StepResult] = SimpleQueue()
        with self._turn:
            self._waiting.append(queue)
        self._wake()
        try:
            return queue.get(timeout=seconds)
        except Empty:
            return StepResult("unknown", f"the run did not end within {seconds:g} s")


def _result_of(report: Report) -> StepResult:
    events = [f"{result.ref}: {event.message}\n" for result in report.resources for event in result.events]
    errors = [f"{entry.message}\n" for entry in report.logs if entry.level == "err"]
    stdout, stderr = ("".join(lines)[-MAX_OUTPUT_CHARACTERS:] for lines in (events, errors))
    if report.cached_catalog_status == "on_failure":
        return StepResult("failed", "it could not get a current catalog", None, stdout, stderr)
    if report.status == "failed":
        return StepResult("failed", "the run failed", None, stdout, stderr)
    return StepResult("ok", "", None, stdout, stderr)
