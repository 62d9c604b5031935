"""The module `group`."""

from __future__ import annotations

from trueup.ansible.modules.arguments import Int, Str, choice, default, flag, optional, required
from trueup.ansible.modules.module import Module
from trueup.resources.types.group.declaration import Group


def login_defaults(**settings: object) -> list[str]:
    """Options that override /etc/login.defs."""
    return [f"--key={name}={value}" for name, value in settings.items() if value is not None]


class GroupAccount(Module):
    """A group of users."""

    name = required(Str)
    state = default(choice("absent", "present"), "present")
    gid = optional(Int)
    system = flag()
    local = flag()
    non_unique = flag()
    force = flag()
    gid_min = optional(Int)
    gid_max = optional(Int)

    def run(self) -> None:
        if self.non_unique:
            self.need_one_of("gid")
        self.task.options["groupadd"] = login_defaults(GID_MIN=self.gid_min, GID_MAX=self.gid_max)
        self.task.options["groupdel"] = ["--force"] if self.force else []
        parameters = {"system": self.system, "allowdupe": self.non_unique, "forcelocal": self.local}
        group = Group.build(self.name, {"ensure": self.state, "gid": self.gid, **parameters})
        self.result.update(name=self.name, state=self.state)
        self.task.converge(group)
        if not (found := self.task.read(group)).is_absent():
            self.result.update(gid=found.gid, system=self.system)
