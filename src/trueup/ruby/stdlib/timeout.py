"""Timeout. The time is checked between steps of Ruby code, and bounds sleeps and commands."""

from __future__ import annotations

import time

from trueup.ruby.errors import Jump
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime, Timer
from trueup.ruby.values import Proc, RString, Value

TIMEOUT = Methods()


@TIMEOUT.function("timeout")
def _timeout(
    rt: Runtime, self: Value, seconds: Value, cls: Value = None, message: Value = None, *, block: Proc
) -> Value:
    if not seconds:
        return block.call(seconds)
    timer = Timer(time.monotonic() + rt.send(self, "Float", seconds))
    rt.timers.append(timer)
    try:
        return block.call(seconds)
    except Jump as jump:
        if jump.tag is not timer:
            raise
    finally:
        rt.timers[:] = [each for each in rt.timers if each is not timer]
    return rt.send(
        self, "raise", cls or rt.builtin("Timeout::Error"), message or RString("execution expired")
    )
