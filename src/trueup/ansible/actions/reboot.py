"""The action `reboot`."""

import contextlib
import shlex
import time
from collections.abc import Callable

from trueup.ansible.actions.job import Job
from trueup.ansible.modules.call import Outcome
from trueup.ansible.values import as_list
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.target import Unreachable

_PAUSE_SECONDS = 2
_SEARCH_PATHS = ["/sbin", "/bin", "/usr/sbin", "/usr/bin", "/usr/local/sbin"]


def reboot(job: Job) -> Outcome:
    job.accept(
        *("msg", "reboot_command", "boot_time_command", "test_command", "search_paths"),
        *("pre_reboot_delay", "post_reboot_delay", "reboot_timeout"),
        "connect_timeout",  # each try has ssh's own ConnectTimeout
    )
    if job.reach(job.delegate).local:
        raise UnsupportedError("reboot would end the run that waits for it", hint="use trueup push")
    if job.check:
        return Outcome({"changed": True, "elapsed": 0, "rebooted": True})
    which_boot = str(job.arguments.get("boot_time_command", "cat /proc/sys/kernel/random/boot_id"))
    delay, timeout = job.number("post_reboot_delay", 0), job.number("reboot_timeout", 600)
    before, started = _output(job, which_boot), time.monotonic()
    with contextlib.suppress(Unreachable):  # it may go down before it answers
        _output(job, _command(job))
    time.sleep(max(0, delay))
    _wait("come back", timeout, lambda: _output(job, which_boot) not in ("", before))
    _wait(
        "pass its test", timeout, lambda: _output(job, job.arguments.get("test_command", "true")) is not None
    )
    return Outcome({"changed": True, "elapsed": int(time.monotonic() - started), "rebooted": True})


def _command(job: Job) -> str:
    path = ":".join(map(str, as_list(job.arguments.get("search_paths", _SEARCH_PATHS))))
    minutes = max(0, int(job.number("pre_reboot_delay", 0)) // 60)
    usual = shlex.join(["shutdown", "-r", str(minutes), str(job.arguments.get("msg", "Rebooted by trueup"))])
    return f"PATH={shlex.quote(path)}:$PATH; {job.arguments.get('reboot_command') or usual}"


def _output(job: Job, command: str) -> str:
    result = job.run("shell", {"cmd": command}).result
    if result.get("failed"):
        raise TrueupError(f"`{command}` failed: {result.get('stderr') or result.get('msg')}")
    return str(result["stdout"])


def _wait(deed: str, seconds: float, is_done: Callable[[], bool]) -> None:
    deadline, reason = time.monotonic() + seconds, "it has not rebooted"
    while True:
        try:
            if is_done():
                return
        except TrueupError as error:
            reason = error.message
        if time.monotonic() > deadline:
            raise TrueupError(f"the host did not {deed} within {seconds:g} s: {reason}")
        time.sleep(_PAUSE_SECONDS)
