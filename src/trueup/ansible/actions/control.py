"""Actions that show, check and wait."""

import sys
import time

from trueup.ansible.actions.job import Job
from trueup.ansible.modules.call import Outcome
from trueup.ansible.templating.undefined import UndefinedVariable
from trueup.ansible.values import as_list, is_template
from trueup.model.diagnostics import TrueupError
from trueup.model.target import Unreachable


def debug(job: Job) -> Outcome:
    job.accept("msg", "var", "verbosity")
    if job.number("verbosity", 0) > job.templar.raw("ansible_verbosity"):
        return Outcome({"skipped": True, "skipped_reason": "Verbosity threshold not met."})
    if "var" not in job.arguments:
        return Outcome({"msg": job.arguments.get("msg", "Hello world!")})
    if "msg" in job.arguments:
        raise TrueupError("debug takes either 'msg' or 'var'")
    name = job.arguments["var"]
    try:
        return Outcome({str(name): job.templar.expression(name)})
    except UndefinedVariable as error:
        return Outcome({str(name): f"<< {error.message} >>"})


def assert_(job: Job) -> Outcome:
    job.accept("that", "fail_msg", "msg", "success_msg", "quiet")
    conditions, arguments = job.required("that"), job.arguments
    if is_template(conditions) and conditions.startswith("{{"):
        listed = job.templar.render(conditions)
        conditions = listed if isinstance(listed, list) else conditions
    for condition in as_list(conditions):
        if not job.templar.holds(condition):
            message = arguments.get("fail_msg", arguments.get("msg", "Assertion failed"))
            failure = {"failed": True, "assertion": str(condition), "evaluated_to": False}
            return Outcome({**failure, "msg": job.templar.render(message)})
    return Outcome({"msg": job.templar.render(arguments.get("success_msg", "All assertions passed"))})


def fail(job: Job) -> Outcome:
    job.accept("msg")
    return Outcome({"failed": True, "msg": job.arguments.get("msg", "Failed as requested from task")})


def set_stats(job: Job) -> Outcome:
    """Ansible shows them only if it is configured to."""
    job.accept("data", "per_host", "aggregate")
    flags = {"per_host": job.flag("per_host"), "aggregate": job.flag("aggregate", default=True)}
    return Outcome({"ansible_stats": {"data": job.required("data"), **flags}})


def pause(job: Job) -> Outcome:
    job.accept("seconds", "minutes", "prompt", "echo")
    given = job.arguments
    seconds = job.number("seconds", 0) + 60 * job.number("minutes", 0)
    if given.keys() & {"seconds", "minutes"}:
        time.sleep(max(0.0, seconds))
        return Outcome({"delta": int(seconds), "rc": 0, "user_input": ""})
    answer = ask(given.get("prompt", "Press enter to go on"), hidden=not job.flag("echo", default=True))
    warnings = ["not waiting for an answer, since there is no terminal"] if answer is None else []
    return Outcome({"rc": 0, "user_input": answer or "", "warnings": warnings})


def ask(question: str, *, hidden: bool) -> str | None:
    """None if nobody is there to answer."""
    if not sys.stdin.isatty():
        return None
    from getpass import getpass

    return getpass(f"{question}: ") if hidden else input(f"{question}: ")


def wait_for_connection(job: Job) -> Outcome:
    job.accept("delay", "sleep", "timeout", "connect_timeout")  # each try has ssh's own ConnectTimeout
    delay, sleep, timeout = job.number("delay", 0), job.number("sleep", 1), job.number("timeout", 600)
    if job.check:
        return Outcome({"skipped": True})
    started = time.monotonic()
    time.sleep(delay)
    while True:
        try:
            job.run("ping", {})
        except Unreachable as error:
            if time.monotonic() > started + delay + timeout:
                raise TrueupError(f"the host did not answer within {timeout:g} s: {error.message}") from error
            time.sleep(sleep)
        else:
            return Outcome({"elapsed": int(time.monotonic() - started)})
