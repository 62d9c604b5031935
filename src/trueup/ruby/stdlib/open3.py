"""Open3. A command gets all its input first, and runs to its end when its output or status is wanted."""

from __future__ import annotations

from trueup.ruby.kernel.commands import Job, Pipe
from trueup.ruby.kernel.process import ExitStatus
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import UTF_8, Proc, RArray, RObject, RString, Value

OPEN3 = Methods()
WAITER = Methods()


class Waiter(RObject):
    class_name = "Process::Waiter"

    def __init__(self, job: Job) -> None:
        self.job = job


@WAITER.method("value")
def _value(rt: Runtime, self: Waiter) -> ExitStatus:
    return ExitStatus(self.job.result().status)


@WAITER.method("join")
def _join(rt: Runtime, self: Waiter) -> Waiter:
    self.job.result()
    return self


def _declare(suffix: str, *outputs: str) -> None:
    def job_for(rt: Runtime, args: tuple[Value, ...]) -> Job:
        job = Job(rt, args)
        job.merges_stderr |= suffix == "2e"
        job.sets_status = False
        return job

    @OPEN3.function(f"capture{suffix}")
    def capture(rt: Runtime, self: Value, first: Value, *args: Value) -> RArray:
        job = job_for(rt, (first, *args))
        if "stderr" not in outputs:
            job.pass_on_stderr()
        texts = [RString.from_bytes(getattr(job.result(), name), UTF_8) for name in outputs]
        return RArray([*texts, ExitStatus(job.result().status)])

    @OPEN3.function(f"popen{suffix}")
    def popen(rt: Runtime, self: Value, first: Value, *args: Value, block: Proc | None = None) -> Value:
        job = job_for(rt, (first, *args))
        ends = RArray([Pipe(job, None, True), *(Pipe(job, name, False) for name in outputs), Waiter(job)])
        if block is None:
            # Nothing would run the command of a caller who never asks for its result.
            raise rt.unsupported(f"Open3.popen{suffix} without a block")
        result = block.call(*ends)
        job.result()
        return result


_declare("2", "stdout")
_declare("2e", "stdout")
_declare("3", "stdout", "stderr")
