"""Groups, read through the C library and changed with shadow-utils."""

from __future__ import annotations

import grp
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from trueup.host.accounts import find_user
from trueup.host.commands import Command
from trueup.resources.provider import Change
from trueup.resources.triggers import PathChanged
from trueup.resources.types.group.declaration import Group
from trueup.resources.types.local_accounts import AccountProvider, account_command, local_groups


class Groupadd(AccountProvider[Group]):
    name = "groupadd"
    commands = ("groupadd", "groupmod", "groupdel")

    def watch(self, resource: Group) -> list[PathChanged]:
        return [PathChanged("/etc/group")]

    def read(self, wanted: Sequence[Group]) -> Iterable[Group]:
        return [_state(group, _entry(group)) for group in wanted]

    def instances(self) -> Iterable[Group]:
        return [_state(Group.build(entry.gr_name, {}), entry) for entry in grp.getgrall()]

    def in_sync(self, name: str, wanted: Group, current: Group) -> bool:
        if name != "members":
            return super().in_sync(name, wanted, current)
        return set(self._members(wanted, current)) == set(current.members or ())

    def _members(self, wanted: Group, current: Group) -> list[str]:
        """Those that it should have now. A user that this run has yet to create joins when it is created."""
        kept = () if wanted.auth_membership else current.members or ()
        listed = (name for name in wanted.members or () if find_user(name) or not self._is_coming(name))
        return list(dict.fromkeys([*kept, *listed]))

    def _is_coming(self, name: str) -> bool:
        user = self.context.neighbours.find("user", name)
        return user is not None and not user.is_absent()

    def _commands(self, change: Change[Group]) -> Iterator[Command]:
        group = change.wanted
        number = {"gid": group.gid, "non-unique": group.allowdupe and group.gid is not None}
        if group.is_absent():
            yield account_command("groupdel", {}, group.name)
            return
        if change.current.is_absent():
            yield account_command("groupadd", {**number, "system": group.system}, group.name)
        elif "gid" in change:
            yield account_command("groupmod", number, group.name)
        if group.members is not None and not self.in_sync("members", group, change.current):
            yield account_command(
                "gpasswd", {"members": ",".join(self._members(group, change.current))}, group.name
            )


def _entry(group: Group) -> grp.struct_group | None:
    if group.forcelocal:
        return local_groups().get(group.name)
    with suppress(KeyError):
        return grp.getgrnam(group.name)
    return None


def _state(group: Group, entry: grp.struct_group | None) -> Group:
    if entry is None:
        return group.found(ensure="absent")
    return group.found(ensure="present", gid=entry.gr_gid, members=list(entry.gr_mem))
