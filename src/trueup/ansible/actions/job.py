"""What an action is given: one task, on one host, for one item of its loop."""

from collections.abc import Callable
from typing import NamedTuple

from trueup.ansible.connection import Connection
from trueup.ansible.modules.call import ModuleCall, Outcome
from trueup.ansible.playbook import keywords
from trueup.ansible.templating.templar import Templar
from trueup.ansible.values import Variables, as_flag, as_number
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value


class Job(NamedTuple):
    action: str
    arguments: Variables  # rendered, but for those that the action renders itself
    templar: Templar
    check: bool
    diff: bool
    send: Callable[[ModuleCall], Outcome]  # runs a module on the host, or on its delegate
    delegate: str | None
    reach: Callable[[str | None], Connection]  # a delegate, or with None the task's own host
    timed: Callable[[ModuleCall], ModuleCall]  # adds the task's time limit, as `send` does by itself

    def accept(self, *names: str) -> None:
        keywords.check(self.arguments, names, self.action, "argument")

    def required(self, *spellings: str) -> Value:
        for name in spellings:
            if self.arguments.get(name) is not None:
                return self.arguments[name]
        raise TrueupError(f"{self.action} needs '{spellings[0]}'")

    def flag(self, name: str, *, default: bool = False) -> bool:
        return as_flag(self.arguments.get(name, default), f"'{name}'")

    def number(self, name: str, default: float) -> float:
        return as_number(self.arguments.get(name, default), f"'{name}'")

    def but(self, *names: str) -> dict[str, Value]:
        return {name: value for name, value in self.arguments.items() if name not in names}

    def call(self, module: str, arguments: Variables) -> ModuleCall:
        return ModuleCall(module, arguments, self.check, self.diff)

    def run(self, module: str, arguments: Variables) -> Outcome:
        return self.send(self.call(module, arguments))
