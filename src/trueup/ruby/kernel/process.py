"""Process, and the status that a command ends with."""

from __future__ import annotations

from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import RObject, RString, Value

PROCESS = Methods()
STATUS = Methods()


class ExitStatus(RObject):
    class_name = "Process::Status"

    def __init__(self, code: int) -> None:
        self.code = code  # negative for a signal


def _declare_identity(name: str) -> None:
    PROCESS.function(name)(lambda rt, self: rt.world.identity(name))


for _name in ("pid", "ppid", "uid", "euid", "gid", "egid"):
    _declare_identity(_name)

PROCESS.singleton("last_status")(lambda rt, self: rt.globals.get("$?"))
PROCESS.constant("CLOCK_REALTIME", lambda rt: 0)
PROCESS.constant("CLOCK_MONOTONIC", lambda rt: 1)


@PROCESS.function("clock_gettime")
def _clock_gettime(rt: Runtime, self: Value, clock: Value, unit: Value = None) -> float:
    name = "float_second" if unit is None else rt.name(unit)
    scale = {"second": 10**9, "millisecond": 10**6, "microsecond": 10**3, "nanosecond": 1}.get(
        name.removeprefix("float_")
    )
    if scale is None:
        raise rt.error("ArgumentError", f"unexpected unit: {name}")
    return rt.world.now() / scale if name.startswith("float_") else rt.world.now() // scale


@STATUS.method("__make_last__")
def _make_last(rt: Runtime, self: ExitStatus) -> None:
    """Sets `$?`, for a library that must do so but is built on Open3, which does not."""
    rt.globals["$?"] = self


@STATUS.method("to_i")
def _to_i(rt: Runtime, self: ExitStatus) -> int:
    return self.code << 8 if self.code >= 0 else -self.code


STATUS.method("exitstatus")(lambda rt, self: self.code if self.code >= 0 else None)
STATUS.method("success?")(lambda rt, self: self.code == 0 if self.code >= 0 else None)
STATUS.method("exited?")(lambda rt, self: self.code >= 0)
STATUS.method("signaled?")(lambda rt, self: self.code < 0)
STATUS.method("termsig")(lambda rt, self: -self.code if self.code < 0 else None)
STATUS.method("==")(lambda rt, self, other: rt.equal(other, _to_i(rt, self)))
STATUS.method(">>")(lambda rt, self, count: _to_i(rt, self) >> rt.integer(count))
STATUS.method("to_s")(
    lambda rt, self: RString(f"exit {self.code}" if self.code >= 0 else f"signal {-self.code}")
)
STATUS.method("inspect")(lambda rt, self: RString(f"#<Process::Status: {rt.to_s(self)}>"))
