"""Users, read through the C library and changed with shadow-utils."""

from __future__ import annotations

import grp
import os
import pwd
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from trueup.host.accounts import find_gid
from trueup.host.commands import Command
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.resources.provider import Change
from trueup.resources.resource import Resource
from trueup.resources.triggers import PathChanged
from trueup.resources.types.local_accounts import (
    AccountProvider,
    account_command,
    local_groups,
    local_users,
    rows,
)
from trueup.resources.types.user.declaration import User

if TYPE_CHECKING:
    from trueup.resources.context import Context

_AGE_OPTIONS = {
    "password_min_age": "mindays",
    "password_max_age": "maxdays",
    "password_warn_days": "warndays",
}
_SHADOW_PROPERTIES = ("password", *_AGE_OPTIONS, "expiry")
_SECONDS_A_DAY = 86400


class Useradd(AccountProvider[User]):
    name = "useradd"
    commands = ("useradd", "usermod", "userdel", "chage", "chpasswd")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._memberships: dict[bool, dict[str, list[str]]] = {}  # by whether only local groups count
        self._shadow: dict[str, list[str]] | None = None

    def watch(self, resource: User) -> list[PathChanged]:
        return [PathChanged(f"/etc/{name}") for name in ("passwd", "shadow", "group")]

    def forget(self) -> None:
        self._memberships, self._shadow = {}, None

    def read(self, wanted: Sequence[User]) -> Iterable[User]:
        return [self._state(user, _entry(user)) for user in wanted]

    def instances(self) -> Iterable[User]:
        return [self._state(User.build(entry.pw_name, {}), entry) for entry in pwd.getpwall()]

    def _state(self, user: User, entry: pwd.struct_passwd | None) -> User:
        if entry is None:
            return user.found(ensure="absent")
        return user.found(
            ensure="present",
            uid=entry.pw_uid,
            gid=entry.pw_gid,
            groups=self._groups(user.forcelocal).get(user.name, []),
            comment=entry.pw_gecos,
            home=entry.pw_dir,
            shell=entry.pw_shell,
            **self._shadow_properties(user),
        )

    def _groups(self, local: bool) -> dict[str, list[str]]:
        if local not in self._memberships:
            memberships: dict[str, list[str]] = {}
            for group in sorted(local_groups().values() if local else grp.getgrall()):
                for member in group.gr_mem:
                    memberships.setdefault(member, []).append(group.gr_name)
            self._memberships[local] = memberships
        return self._memberships[local]

    def _shadow_properties(self, user: User) -> dict[str, Value]:
        try:
            if self._shadow is None:
                self._shadow = rows("/etc/shadow", 9)
        except PermissionError:
            if any(name in user.values for name in _SHADOW_PROPERTIES):
                raise
            return {}
        return parse_shadow(self._shadow[user.name]) if user.name in self._shadow else {}

    def in_sync(self, name: str, wanted: User, current: User) -> bool:
        if name != "groups":
            return super().in_sync(name, wanted, current)
        listed, actual = set(wanted.groups or ()), set(current.groups or ())
        return listed == actual if wanted.membership == "inclusive" else listed <= actual

    def expand(self, resource: User) -> Iterable[Resource]:
        entry = _entry(resource) if resource.purge_ssh_keys and not resource.is_absent() else None
        if entry is None:
            return ()
        from trueup.resources.types.ssh_authorized_key.parsed import AuthorizedKeys

        listed = resource.purge_ssh_keys
        files = listed if isinstance(listed, list) else ["~/.ssh/authorized_keys"]
        home = resource.home or entry.pw_dir
        keys = AuthorizedKeys(self.context)
        paths = [file if file.startswith("/") else f"{home}/{file.partition('/')[2]}" for file in files]
        return [key for path in paths for key in keys.strays(resource.name, home, path)]

    def _commands(self, change: Change[User]) -> Iterator[Command]:
        user, is_new = change.wanted, change.current.is_absent()
        if user.is_absent():
            options = {"remove": user.managehome, "force": user.values.get("force")}  # other dialects force
            yield account_command("userdel", options, user.name)
            return
        values = {name: user.values.get(name) for name in (user.properties if is_new else change.properties)}
        shell = None if user.values.get("any_shell") else values.get("shell")  # as other dialects allow
        if shell is not None and not (os.path.isfile(shell) and os.access(shell, os.X_OK)):
            raise TrueupError(f"the shell '{shell}' is not an executable file")
        if is_new:
            yield account_command("useradd", self._creation_options(user), user.name)
        elif values.keys() - _SHADOW_PROPERTIES:
            yield account_command("usermod", _modification_options(user, values), user.name)
        if values.get("password") is not None:  # not as an argument, which any user could read
            line = f"{user.name}:{user.password}\n".encode(errors="surrogateescape")
            yield Command(["chpasswd", "--encrypted"], stdin=line, secret=True)
        ages = {option: values.get(name) for name, option in _AGE_OPTIONS.items()}
        ages["expiredate"] = -1 if values.get("expiry") == "absent" else values.get("expiry")
        if any(value is not None for value in ages.values()):
            yield account_command("chage", ages, user.name)

    def _creation_options(self, user: User) -> dict[str, object]:
        # Groups come before their users, so one that lists this user could not add it yet.
        listing = [
            group.values["name"]
            for group in self.context.neighbours.of_type("group")
            if user.name in group.values.get("members", ()) and find_gid(group.values["name"]) is not None
        ]
        namesake = user.name if not user.name.isdigit() and find_gid(user.name) is not None else None
        return {
            "uid": user.uid,
            "non-unique": user.allowdupe and user.uid is not None,
            "gid": namesake if user.gid is None else user.gid,
            "groups": ",".join(dict.fromkeys([*(user.groups or ()), *listing])) or None,
            "comment": user.comment,
            "home-dir": user.home or None,
            "shell": user.shell or None,
            "create-home" if user.managehome else "no-create-home": True,
            "system": user.system,
        }


def _modification_options(user: User, values: dict[str, Value]) -> dict[str, object]:
    options: dict[str, object] = {
        name: values.get(name) for name in ("uid", "gid", "comment", "home", "shell")
    }
    options["non-unique"] = user.allowdupe and "uid" in values
    moves = user.values.get("move_home") and "home" in values  # as other dialects can ask
    options["move-home"] = bool(moves) and not os.path.exists(values["home"])
    if "groups" in values:
        options.update(groups=",".join(values["groups"]), append=user.membership == "minimum")
    return options


def _entry(user: User) -> pwd.struct_passwd | None:
    if user.forcelocal:
        return local_users().get(user.name)
    with suppress(KeyError):
        return pwd.getpwnam(user.name)
    return None


def parse_shadow(row: list[str]) -> dict[str, Value]:
    *ages, _, expiry = (int(field) if field.isdecimal() else -1 for field in row[3:8])
    date = "absent" if expiry < 0 else time.strftime("%Y-%m-%d", time.gmtime(expiry * _SECONDS_A_DAY))
    return {"password": row[1], **dict(zip(_AGE_OPTIONS, ages)), "expiry": date}
