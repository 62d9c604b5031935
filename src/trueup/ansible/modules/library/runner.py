"""Starts a role's own module in a process of its own, since it may do anything to that process."""

from __future__ import annotations

import json

from trueup.ansible.modules.task import Task
from trueup.model.diagnostics import TrueupError, UnsupportedError


def run_own_module(task: Task, source: str) -> None:
    call = task.call
    if "ansible.module_utils" not in source:
        raise UnsupportedError(f"the module {call.name} is not a Python module that uses AnsibleModule")
    done = task.run_in_python(f"{__package__}.shim:main", call.to_wire())
    try:
        task.result.update(json.loads(done.stdout.rstrip().rpartition("\n")[2]))
    except (ValueError, TypeError):
        task.result.update(rc=done.status, module_stdout=done.stdout, module_stderr=done.stderr)
        raise TrueupError(f"the module {call.name} {done.ending} and gave no result") from None
