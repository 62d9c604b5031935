"""Tasks with `async` and `poll: 0`, and the module `async_status`, which asks how one has gone."""

from __future__ import annotations

import json
import os
import re
import sys
import uuid

from trueup.ansible.modules.arguments import Str, choice, default, required
from trueup.ansible.modules.call import ModuleCall
from trueup.ansible.modules.module import Module
from trueup.ansible.modules.task import Task
from trueup.host.files import Permissions, read_file, replace_file
from trueup.model.diagnostics import TrueupError, reason_of
from trueup.model.values import Json


def _results_file(job: str) -> str:
    return os.path.join(os.path.expanduser("~/.ansible_async"), job)


def _write(job: str, result: Json) -> None:
    replace_file(_results_file(job), json.dumps(result).encode(), Permissions(0o600))


def start(task: Task) -> None:
    job = f"j{uuid.uuid4().hex}"
    os.makedirs(os.path.dirname(_results_file(job)), 0o700, exist_ok=True)
    _write(job, {"finished": False})
    task.run_in_python(f"{__name__}:detach", [job, task.call._replace(background=False).to_wire()]).check()
    task.result.update(changed=True, started=True, finished=False)
    task.result.update(ansible_job_id=job, results_file=_results_file(job))


def detach() -> None:
    """In a process of its own, whose child outlives it."""
    from trueup.ansible.modules.entry import outcome_of

    job, call = json.load(sys.stdin)
    if os.fork():
        return
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    try:
        result = outcome_of(ModuleCall.from_wire(call)).result
    except Exception as error:
        result = {"failed": True, "msg": reason_of(error)}
    _write(job, {**result, "finished": True})


class AsyncStatus(Module):
    """The result so far of a task that was started with `poll: 0`."""

    jid = required(Str)
    mode = default(choice("status", "cleanup"), "status")
    checks = False

    def run(self) -> None:
        path = _results_file(self.jid)
        self.result.update(ansible_job_id=self.jid, results_file=path, started=True, finished=True)
        if not re.fullmatch(r"j\w+", self.jid) or (content := read_file(path)) is None:
            raise TrueupError("could not find job")  # playbooks test for these words
        if self.mode == "cleanup":
            os.unlink(path)
            self.result["erased"] = path
        else:
            self.result.update(json.loads(content))
