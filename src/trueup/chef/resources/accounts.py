"""The resources `user` and `group`."""

from __future__ import annotations

import os

from trueup.chef.declarations import Prop
from trueup.chef.resources.adapter import Adapter, flag, separated
from trueup.host.accounts import find_user
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.group import declaration as groups
from trueup.resources.types.local_accounts import account_command, rows
from trueup.resources.types.user import declaration as users

_SHADOW_FIELDS = 9
_INACTIVE_FIELD = 6


class _Account(Adapter):
    default_action = "create"

    system = flag("Whether a new one gets a number from the system's range.")
    non_unique = flag("Whether its number may be another's too.")

    def exists(self) -> bool:
        raise NotImplementedError

    def action_create(self) -> None:
        raise NotImplementedError

    def action_modify(self) -> None:
        """Brings it up to date. It must exist."""
        self.require_existing()
        self.action_create()

    def action_manage(self) -> None:
        """Brings it up to date, if it exists."""
        if self.exists():
            self.action_create()

    def require_existing(self) -> None:
        if not self.exists():
            raise TrueupError("it does not exist")


class User(_Account):
    """A user account."""

    username = Prop("String", "The login name.", name_property=True)
    uid = Prop("String Integer", "The user's number.")
    gid = Prop("String Integer", "The primary group, by name or number.", aliases=("group",))
    comment = Prop("String", "The full name, or another description.")
    home = Prop("String", "The home directory.")
    shell = Prop("String", "The login shell.")
    password = Prop("String", "The hash, as /etc/shadow has it.", secret=True)
    manage_home = flag("Whether the home directory is created, moved and removed with the account.")
    force = flag("Whether to remove the account even while it is in use.")
    expire_date = Prop("String", "The day when the account is locked, such as `2030-12-31`.")
    inactive = Prop("String Integer", "For how many days an expired password is still accepted.")
    salt = Prop("String", "No effect, as in Chef on Linux.")
    iterations = Prop("Integer", "No effect, as in Chef on Linux.")

    def exists(self) -> bool:
        return find_user(self.username) is not None

    def action_create(self) -> None:
        """Creates it, or brings it up to date."""
        wanted = {name: self.job.value(name) for name in ("uid", "gid", "comment", "shell", "password")}
        wanted.update(home=self._home(), expiry=self.expire_date or None, ensure="present")
        wanted.update(managehome=self.manage_home, system=self.system, allowdupe=self.non_unique)
        user = users.User.build(self.username, wanted)
        self.job.converge([user.but(any_shell=True, move_home=self.manage_home)])
        if self.inactive not in (None, "") and str(self.inactive) != self._inactive_days():
            self._modify(f"inactive set to {self.inactive}", inactive=self.inactive)

    def action_remove(self) -> None:
        """Removes it."""
        user = users.User.build(self.username, {"ensure": "absent", "managehome": self.manage_home})
        self.job.converge([user.but(force=self.force)])

    def action_lock(self) -> None:
        """Keeps its password from being accepted."""
        if not self._hash().startswith(("!", "*")):
            self._modify("locked", lock=True)

    def action_unlock(self) -> None:
        """Undoes `:lock`, if it has a password."""
        if self._hash().startswith("!") and self._hash().strip("!"):
            self._modify("unlocked", unlock=True)

    def _home(self) -> str | None:
        """Another spelling of the same directory is no change."""
        found, home = find_user(self.username), self.home
        return (
            found.pw_dir
            if found and home and os.path.normpath(home) == os.path.normpath(found.pw_dir)
            else home
        )

    def _hash(self) -> str:
        self.require_existing()
        return self.job.read(users.User.build(self.username, {})).password or ""

    def _inactive_days(self) -> str:
        row = rows("/etc/shadow", _SHADOW_FIELDS).get(self.username)
        return (row[_INACTIVE_FIELD] if row else "") or "-1"

    def _modify(self, deed: str, **options: object) -> None:
        self.change(deed, *account_command("usermod", options, self.username).argv)


class Group(_Account):
    """A group of users. As in Chef, without `append` it loses every member that is not listed."""

    group_name = Prop("String", "Its name.", name_property=True)
    gid = Prop("String Integer", "Its number.")
    members = Prop("String Array", "Users who belong to it.", default=[], aliases=("users",))
    append = flag("Whether its other members stay.")
    excluded_members = Prop("String Array", "With `append`: users who must not belong to it.", default=[])
    comment = Prop("String", "No effect, as in Chef on Linux.")

    def exists(self) -> bool:
        return not self._found().is_absent()

    def action_create(self) -> None:
        """Creates it, or brings it up to date."""
        members, excluded = separated(self.members), set(separated(self.excluded_members))
        if both := excluded.intersection(members):
            raise TrueupError(f"{min(both)} is in both 'members' and 'excluded_members'")
        wanted = {"gid": self.gid, "system": self.system, "allowdupe": self.non_unique}
        group = groups.Group.build(self.group_name, wanted)
        present = self._found().members or ()
        if self.append and excluded.intersection(present):
            kept = [name for name in present if name not in excluded]
            self.job.converge([group.but(members=kept, auth_membership=True)], watch=False)
        self.job.converge([group.but(members=members, auth_membership=not self.append)])

    def action_remove(self) -> None:
        """Removes it."""
        self.job.converge([groups.Group.build(self.group_name, {"ensure": "absent"})])

    def _found(self) -> groups.Group:
        return self.job.read(groups.Group.build(self.group_name, {}))
