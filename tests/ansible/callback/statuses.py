"""Has real Ansible print each task's status on each host as JSON, and what `debug` showed."""

import json

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "statuses"

    def __init__(self):
        super().__init__()
        self.hosts = {}

    def note(self, result, status):
        task = result.task
        action = task.action.rpartition(".")[2]
        name = result.task_name.strip() if task.name else action
        line = [
            f"{task._role.get_name()} : {name.removeprefix(task._role.get_name() + ' : ')}"
            if task._role
            else name,
            status,
        ]
        if action == "debug" and status in ("ok", "changed"):
            each = result.result.get("results", [result.result])
            line += [one.get(task.args.get("var", "msg")) for one in each if not one.get("skipped")]
        if action != "meta":
            self.hosts.setdefault(result.host.name, []).append(line)

    def v2_runner_on_ok(self, result):
        self.note(result, "changed" if result.is_changed() else "ok")

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self.note(result, "failed")

    def v2_runner_on_skipped(self, result):
        self.note(result, "skipped")

    def v2_runner_on_unreachable(self, result):
        self.note(result, "unreachable")

    def v2_playbook_on_stats(self, stats):
        print(json.dumps(self.hosts))
