"""The module `ufw`."""

from __future__ import annotations

import re

from trueup.ansible.modules.arguments import Int, Str, choice, default, flag, optional
from trueup.ansible.modules.module import Module
from trueup.facts.machine import Machine
from trueup.model.diagnostics import TrueupError

_RULE_FILES = ("/etc/ufw/user.rules", "/etc/ufw/user6.rules")
_VERBS = {"enabled": "enable", "disabled": "disable", "reloaded": "reload", "reset": "reset"}


def _rules_in(text: str) -> list[str]:
    return re.findall(r"(?m)^### tuple ### (.*)", text)


class Ufw(Module):
    """The state, default policies, logging and rules of the Uncomplicated Firewall."""

    state = optional(choice(*_VERBS))
    default_ = optional(choice("allow", "deny", "reject"), "policy")
    logging = optional(choice("full", "high", "low", "medium", "off", "on"))
    rule = optional(choice("allow", "deny", "limit", "reject"))
    direction = optional(choice("in", "incoming", "out", "outgoing", "routed"))
    delete = flag()
    route = flag()
    insert = optional(Int)
    insert_relative_to = default(choice("zero"), "zero")
    interface = optional(Str, "if")
    interface_in = optional(Str, "if_in")
    interface_out = optional(Str, "if_out")
    log = flag()
    from_ip = default(Str, "any", "from", "src")
    from_port = optional(Str)
    to_ip = default(Str, "any", "dest", "to")
    to_port = optional(Str, "port")
    proto = optional(Str, "protocol")
    name = optional(Str, "app")
    comment = optional(Str)
    exclusive = (("name", "proto", "logging"), ("direction", "interface_in"), ("direction", "interface_out"))

    def run(self) -> None:
        self.need_one_of("state", "default", "rule", "logging")
        if self.interface:
            self.need_one_of("direction")
        if self.default_ and self.direction in ("in", "out"):
            raise TrueupError("the direction of a policy is incoming, outgoing or routed")
        before = self._status(), self._rules()
        if self.task.check:
            changed = self._setting_differs(before[0]) or self._rule_differs(before[1])
        else:
            for command in self._commands():
                self._ufw(*command)
            changed = (self._status(), self._rules()) != before
        self.result["changed"] = changed or self.state in ("reloaded", "reset")

    def _ufw(self, *words: str) -> str:
        return self.task.run("ufw", *words).check().stdout

    def _status(self) -> str:
        return self._ufw("status", "verbose")

    def _rules(self) -> list[str]:
        return [rule for path in _RULE_FILES for rule in _rules_in(Machine().text(path))]

    def _commands(self) -> list[list[str]]:
        commands = [["--force", _VERBS[self.state]]] if self.state else []
        commands += [["default", self.default_, self.direction or "incoming"]] if self.default_ else []
        commands += [self._rule()] if self.rule else []
        return commands + ([["logging", self.logging]] if self.logging else [])

    def _rule(self) -> list[str]:
        words = ["route"] * self.route + ["delete"] * self.delete
        words += [] if self.insert is None or self.delete else ["insert", str(self.insert)]
        words += filter(None, [self.rule, self.direction])
        words += _options(
            ("on", self.interface), ("in on", self.interface_in), ("out on", self.interface_out)
        )
        words += ["log"] * self.log
        words += _options(("from", self.from_ip), ("port", self.from_port))
        words += _options(("to", self.to_ip), ("port", self.to_port))
        return words + _options(("proto", self.proto), ("app", self.name), ("comment", self.comment))

    def _setting_differs(self, status: str) -> bool:
        """Each setting leaves its sign in ufw's status."""
        signs = {"enabled": ["Status: active"], "disabled": ["Status: inactive"]}.get(self.state or "", [])
        if self.default_:
            signs.append(rf"({self.default_}|disabled) \({self.direction or 'incoming'}\)")
        if self.logging:
            level = self.logging if self.logging in ("on", "off") else rf"on \({self.logging}\)"
            signs.append(f"Logging: {level}")
        return not all(re.search(sign, status) for sign in signs)

    def _rule_differs(self, rules: list[str]) -> bool:
        """A dry run prints the whole of each file that ufw would write."""
        output = self._ufw("--dry-run", *self._rule()) if self.rule else ""
        if "*filter" not in output:
            return False
        addresses = (self.from_ip + self.to_ip).replace("any", "")
        if addresses:
            rules = [rule for rule in rules if (":" in rule.split()[3]) == (":" in addresses)]
        return _rules_in(output) != rules


def _options(*pairs: tuple[str, str | None]) -> list[str]:
    return [word for label, value in pairs if value for word in (*label.split(), value)]
