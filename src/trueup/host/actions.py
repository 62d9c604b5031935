"""Takes one step of an ordered operation on this host."""

from __future__ import annotations

import base64
import json
import os
import tempfile
import time

from trueup.host.commands import Command, Completed, run
from trueup.model.diagnostics import TrueupError, explain
from trueup.model.jobs import MAX_OUTPUT_CHARACTERS, Action, StepResult
from trueup.model.values import REDACTED, Json

TARGET_VARIABLE = "TRUEUP_TARGET"
_RETRY_SECONDS = 1.0


def perform(action: Action, target: str) -> StepResult:
    """`target` names the node whose turn it is, which need not be this host."""
    deadline = time.monotonic() + action.timeout
    while True:
        result = _attempt(action, target)
        left = deadline - time.monotonic() - _RETRY_SECONDS
        if result.status == "ok" or not action.retry or left < _RETRY_SECONDS:
            return result
        time.sleep(_RETRY_SECONDS)
        action = action._replace(timeout=left)


def perform_sent(payload: Json) -> Json:
    """For `Target.call`."""
    return perform(Action.from_wire(payload["action"]), payload["target"]).to_wire()


def _attempt(action: Action, target: str) -> StepResult:
    try:
        with tempfile.TemporaryDirectory(prefix="trueup-") as folder:
            command = _command(action, folder)
            variables = {**(command.env or {}), TARGET_VARIABLE: target}
            done = run(command._replace(env=variables, timeout=action.timeout, cwd="/", keep_locale=True))
    except (TrueupError, OSError) as error:
        return StepResult("failed", explain(error).message)
    stdout, problem = _read_task_output(done) if action.kind == "task" else (done.stdout, None)
    problem = problem or (None if done.ok else done.ending)
    stdout, stderr = (text[-MAX_OUTPUT_CHARACTERS:] for text in (stdout, done.stderr))
    return StepResult("failed" if problem else "ok", problem or "", done.status, stdout, stderr)


def _command(action: Action, folder: str) -> Command:
    if action.kind == "command":
        return Command(["/bin/sh", "-c", action.name])
    if action.kind == "converge":
        wait = f"--wait-for-lock={action.timeout:.0f}"
        return Command(["trueup", "agent", "--once", "--no-cache-on-failure", wait])
    paths = [_write(os.path.join(folder, name), content) for name, content in action.files.items()]
    argv = [*_interpreter(paths[0]), paths[0], *action.arguments]
    if action.kind == "script":
        return Command(argv)
    parameters = {**action.parameters, "_task": action.name, **({"_installdir": folder} if paths[1:] else {})}
    variables = {
        f"PT_{name}": value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        for name, value in parameters.items()
    }
    return Command(
        argv,
        env=None if action.input_method == "stdin" else variables,
        stdin=b"" if action.input_method == "environment" else json.dumps(parameters).encode(),
    )


def _write(path: str, content: str) -> str:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(base64.b64decode(content))
    os.chmod(path, 0o700)
    return path


def _interpreter(program: str) -> list[str]:
    """What the kernel would run it with. Naming that also works where /tmp is mounted noexec."""
    with open(program, "rb") as file:
        first = file.readline(256)
    if first.startswith(b"#!"):
        return os.fsdecode(first[2:]).strip().split(None, 1)
    return [] if first.startswith(b"\x7fELF") else ["/bin/sh"]


def _read_task_output(done: Completed) -> tuple[str, str | None]:
    """The output as people may see it, and the error that it reports."""
    try:
        value = json.loads(done.stdout)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        return done.stdout, None
    if "_sensitive" in value:
        value["_sensitive"] = REDACTED
    error = value.get("_error")
    problem = None if error is None else str(error.get("msg", error) if isinstance(error, dict) else error)
    return json.dumps(value, indent=2, ensure_ascii=False), problem
