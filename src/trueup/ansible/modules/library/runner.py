"""Starts a role's own module in a process of its own, since it may do anything to that process."""

from __future__ import annotations

import json
import os
import sys

import trueup
from trueup.ansible.modules.task import Task
from trueup.host.commands import Command
from trueup.model.diagnostics import TrueupError, UnsupportedError

_START = (
    "import sys; sys.path.append(sys.argv[1]); from trueup.ansible.modules.library.shim import main; main()"
)


def run_own_module(task: Task, source: str) -> None:
    call = task.call
    if "ansible.module_utils" not in source:
        raise UnsupportedError(f"the module {call.name} is not a Python module that uses AnsibleModule")
    argv = [sys.executable, "-I", "-c", _START, os.path.dirname(os.path.dirname(trueup.__file__))]
    request = json.dumps(call.to_wire()).encode()
    done = task.run_command(Command(argv, None, stdin=request, keep_locale=True))
    try:
        task.result.update(json.loads(done.stdout.rstrip().rpartition("\n")[2]))
    except (ValueError, TypeError):
        task.result.update(rc=done.status, module_stdout=done.stdout, module_stderr=done.stderr)
        raise TrueupError(f"the module {call.name} {done.ending} and gave no result") from None
