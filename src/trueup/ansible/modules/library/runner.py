"""Starts a role's own module in a process of its own, since it may do anything to that process."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
import sys
import tempfile

from trueup.ansible.modules.task import Task
from trueup.host.commands import Command, Completed
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Json

_CHECK_MODE = "_ansible_check_mode"


def run_own_module(task: Task, source: str) -> None:
    name = task.call.name
    if "ansible.module_utils" in source:
        done = task.run_in_python(f"{__package__}.shim:main", task.call.to_wire())
    elif task.check and _CHECK_MODE not in source:
        task.result.update(skipped=True, msg=f"{name} has no check mode")
        return
    else:
        done = _run_script(task, source)
    if (result := _result_in(done.stdout)) is None:
        task.result.update(rc=done.status, module_stdout=done.stdout, module_stderr=done.stderr)
        raise TrueupError(f"the module {name} {done.ending} and gave no result")
    task.result.update(result)


def _run_script(task: Task, source: str) -> Completed:
    """In any language. It is given the name of a file that holds its arguments."""
    interpreter = source.partition("\n")[0].removeprefix("#!").split()
    if not (source.startswith("#!") and interpreter):
        raise UnsupportedError(f"the module {task.call.name} neither uses AnsibleModule nor begins with #!")
    if os.path.basename(interpreter[0]) == "python":
        interpreter[0] = sys.executable
    arguments = {**task.call.arguments, _CHECK_MODE: task.check, "_ansible_diff": task.call.diff}
    assignments = "".join(f"{name}={shlex.quote(str(value))} " for name, value in arguments.items())
    files = {"module": source, "arguments": json.dumps(arguments) if "WANT_JSON" in source else assignments}
    with tempfile.TemporaryDirectory(prefix="trueup-") as folder:
        paths = [os.path.join(folder, name) for name in files]
        for path, text in zip(paths, files.values()):
            with open(path, "w", encoding="utf-8", errors="surrogateescape") as file:
                file.write(text)
        return task.run_command(Command([*interpreter, *paths], None, keep_locale=True))


def _result_in(output: str) -> dict[str, Json] | None:
    """The last JSON object that begins a line. A module may print other things around it."""
    result, end = None, 0
    for start in re.finditer(r"(?m)^[ \t]*(?=\{)", output):
        if start.end() >= end:
            with contextlib.suppress(ValueError):
                result, end = json.JSONDecoder().raw_decode(output, start.end())
    return result
