"""Where a call from the controller arrives."""

from __future__ import annotations

import os
import re
import stat

from trueup.ansible.modules import table
from trueup.ansible.modules.call import ModuleCall, Outcome
from trueup.ansible.modules.task import Task, UploadNeeded
from trueup.host import accounts
from trueup.model.diagnostics import TrueupError, reason_of
from trueup.model.values import Json


def run_module(payload: Json) -> Json:
    return outcome_of(ModuleCall.from_wire(payload)).to_wire()


def outcome_of(call: ModuleCall) -> Outcome:
    task = Task(call)
    result = task.result
    try:
        with task.driver:
            _run(task)
    except UploadNeeded:
        return Outcome({}, needs_upload=True)
    except (TrueupError, OSError, ValueError, re.error) as error:
        result.update(failed=True, msg=task.redactor.clean(reason_of(error)))
    result.setdefault("changed", task.changed and not result.get("failed"))
    _describe_path(result)
    triggers = [[type(trigger).__name__, *trigger] for trigger in dict.fromkeys(task.triggers)]
    return Outcome(result, task.events, triggers)


def _run(task: Task) -> None:
    call = task.call
    if call.background:
        from trueup.ansible.modules.background import start

        start(task)
        return
    if call.source is not None:
        from trueup.ansible.modules.library.runner import run_own_module

        run_own_module(task, call.source)
        return
    module = table.load(call.name)(task, call.arguments)
    if call.check and not module.checks:
        task.result.update(skipped=True, msg=f"{call.name} has no check mode")
    else:
        module.run()


def _describe_path(result: dict[str, Json]) -> None:
    """Any result that names a `path` or a `dest` also says what is there."""
    path = result.get("path", result.get("dest"))
    if not isinstance(path, str) or not os.path.exists(path):
        return
    status = os.lstat(path)
    kinds = {stat.S_IFLNK: "link", stat.S_IFDIR: "directory"}
    result.update(
        uid=status.st_uid,
        gid=status.st_gid,
        owner=accounts.user_name(status.st_uid),
        group=accounts.group_name(status.st_gid),
        mode=f"0{stat.S_IMODE(status.st_mode):03o}",
        state=kinds.get(stat.S_IFMT(status.st_mode), "hard" if status.st_nlink > 1 else "file"),
        size=status.st_size,
    )
