"""The tasks that the controller does itself, wholly or in part."""

from collections.abc import Callable

from trueup.ansible.actions import argument_specs, control, reboot, synchronize, transfers, variables
from trueup.ansible.actions.job import Job
from trueup.ansible.modules.call import Outcome

ACTIONS: dict[str, Callable[[Job], Outcome]] = {
    "add_host": variables.add_host,
    "assemble": transfers.assemble,
    "assert": control.assert_,
    "copy": transfers.copy,
    "debug": control.debug,
    "fail": control.fail,
    "fetch": transfers.fetch,
    "gather_facts": lambda job: job.run("setup", job.but("parallel")),
    "group_by": variables.group_by,
    "include_vars": variables.include_vars,
    "pause": control.pause,
    "raw": lambda job: job.run("shell", job.arguments),
    "reboot": reboot.reboot,
    "script": transfers.script,
    "set_fact": variables.set_fact,
    "set_stats": control.set_stats,
    "synchronize": synchronize.synchronize,
    "template": transfers.template,
    "unarchive": transfers.unarchive,
    "validate_argument_spec": argument_specs.validate,
    "wait_for_connection": control.wait_for_connection,
}

# Arguments that reach their action as they were written.
UNRENDERED = {
    "assert": ("that", "fail_msg", "msg", "success_msg"),
    "include_role": ("apply",),
    "include_tasks": ("apply",),
    "validate_argument_spec": ("argument_spec",),
}
