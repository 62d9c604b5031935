"""The modules `pam_limits` and `pamd`."""

from __future__ import annotations

import math
import os
import re
from datetime import datetime
from typing import NamedTuple

from trueup.ansible.modules.arguments import Path, Str, Strings, choice, default, flag, optional, required
from trueup.ansible.modules.files.lineinfile import insert
from trueup.ansible.modules.files.placing import lines_of, put_text, read_text
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError

_ITEMS = """
    as chroot core cpu data fsize locks maxlogins maxsyslogins memlock msgqueue nice nofile nproc priority
    rss rtprio sigpending stack"""
_RuleType = choice(
    *(sign + name for name in ("account", "auth", "password", "session") for sign in ("", "-"))
)
_CONTROL = r"required|requisite|sufficient|optional|include|substack|definitive|\[\w+=\w+( \w+=\w+)*\]"
_WORD = r"\[[^\]]*\]|\S+"
_STAMP = "# Updated by Ansible"


class PamLimits(Module):
    """A line of limits.conf."""

    domain = required(Str)
    limit_type = required(choice("soft", "hard", "-"))
    limit_item = required(choice(*_ITEMS.split()))
    value = required(Str)
    use_max = flag()
    use_min = flag()
    comment = default(Str, "")
    dest = default(Path, "/etc/security/limits.conf")
    backup = flag()
    exclusive = (("use_max", "use_min"),)

    def run(self) -> None:
        self._amount(self.value)
        key = [self.domain, self.limit_type, self.limit_item]
        lines, found = lines_of(read_text(self.task, self.dest)), False
        for number, line in enumerate(lines):
            setting, _, comment = line.rstrip("\n").partition("#")
            *names, current = setting.split() or [""]
            if names == key:
                found = True
                if (value := self._preferred(current)) != current:
                    lines[number] = _limit([*key, value], self.comment or comment)
                self.result["msg"] = lines[number]
        if not found:
            self.result["msg"] = _limit([*key, self.value], self.comment)
            insert(lines, len(lines), self.result["msg"])
        put_text(self.task, self.dest, "".join(lines), backup=self.backup)

    def _preferred(self, current: str) -> str:
        if self.use_max or self.use_min:
            return (max if self.use_max else min)(current, self.value, key=self._amount)
        return self.value

    def _amount(self, value: str) -> float:
        if self.limit_item in ("nice", "priority"):
            if re.fullmatch(r"-?\d+", value) and -20 <= int(value) <= 19:
                return int(value)
        elif value.isdecimal() or value in ("unlimited", "infinity", "-1"):
            return int(value) if value.isdecimal() else math.inf
        raise TrueupError(f"{value!r} is no value for the limit {self.limit_item}")


def _limit(fields: list[str], comment: str) -> str:
    return "\t".join([*fields, f"#{comment}"] if comment else fields) + "\n"


class _Rule(NamedTuple):
    kind: str
    control: str
    module: str
    arguments: list[str]

    def __str__(self) -> str:
        return f"{self.kind:<11}" + " ".join([self.control, self.module, *self.arguments])


def _parse_rule(line: str) -> _Rule | str:
    words = re.findall(_WORD, line)
    if len(words) < 3 or words[0].startswith(("#", "@")):
        return line
    return _Rule(words[0], words[1].replace(" = ", "="), words[2], words[3:])


class Pamd(Module):
    """Changes the rules of a PAM service. As in Ansible, a change realigns the file and dates it."""

    name = required(Str)
    type_ = required(_RuleType)
    control = required(Str)
    module_path = required(Str)
    state = default(choice("absent", "after", "args_absent", "args_present", "before", "updated"), "updated")
    new_type = optional(_RuleType)
    new_control = optional(Str)
    new_module_path = optional(Str)
    module_arguments = optional(Strings)
    path = default(Path, "/etc/pam.d")
    backup = flag()

    def run(self) -> None:
        self._validate()
        path = os.path.join(self.path, self.name)
        text = read_text(self.task, path)
        if text is None:
            raise TrueupError(f"{path} does not exist")
        entries = [_parse_rule(line) for line in text.splitlines()]
        sought = (self.type_, self.control, self.module_path)
        count = 0
        for number, entry in reversed(list(enumerate(entries))):
            if isinstance(entry, _Rule) and entry[:3] == sought:
                before = list(entries)
                self._change(entries, number, entry)
                count += entries != before
        if count:
            lines = [str(entry) for entry in entries if not str(entry).startswith(_STAMP)]
            lines.insert(1, f"{_STAMP} - {datetime.now().isoformat()}")
            put_text(self.task, path, "\n".join(lines) + "\n", backup=self.backup)
        self.result.update(change_count=count, backupdest=self.result.pop("backup_file", ""))

    def _validate(self) -> None:
        for name in (
            ("new_type", "new_control", "new_module_path") if self.state in ("after", "before") else ()
        ):
            self.need_one_of(name)
        if self.state.startswith("args"):
            self.need_one_of("module_arguments")
        if self.new_control and not re.fullmatch(_CONTROL, self.new_control):
            raise TrueupError(f"{self.new_control!r} is not a control that PAM knows")

    def _change(self, entries: list[_Rule | str], number: int, rule: _Rule) -> None:
        given = re.findall(_WORD, " ".join(self.module_arguments or ()))
        new = _Rule(
            self.new_type or rule.kind,
            self.new_control or rule.control,
            self.new_module_path or rule.module,
            given,
        )
        if self.state == "absent":
            del entries[number]
        elif self.state == "updated":
            entries[number] = new._replace(arguments=rule.arguments) if self.module_arguments is None else new
        elif self.state == "args_absent":
            entries[number] = rule._replace(arguments=[each for each in rule.arguments if each not in given])
        elif self.state == "args_present":
            by_name = {each.partition("=")[0]: each for each in given}
            kept = [by_name.get(each.partition("=")[0], each) for each in rule.arguments]
            entries[number] = rule._replace(arguments=kept + [each for each in given if each not in kept])
        else:
            after = self.state == "after"
            side = entries[number + 1 :] if after else entries[:number][::-1]
            neighbour = next((each for each in side if str(each).strip()[:1] not in ("", "#")), "")
            if neighbour[:3] != new[:3]:
                entries.insert(number + after, new)
