"""The module `user`."""

from __future__ import annotations

import os
import re
import time

from trueup.ansible.modules.arguments import (
    Bool,
    Float,
    Int,
    Path,
    Secret,
    Str,
    Strings,
    choice,
    default,
    flag,
    needless,
    optional,
    refused,
    required,
)
from trueup.ansible.modules.files.file import tree
from trueup.ansible.modules.files.placing import Access, make_directories
from trueup.ansible.modules.module import Module
from trueup.ansible.modules.system.group import login_defaults
from trueup.facts.machine import Machine
from trueup.host import accounts, files
from trueup.host.commands import Command
from trueup.host.paths import locate
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.local_accounts import rows
from trueup.resources.types.user.declaration import User

_ELSEWHERE = "For other systems."


class UserAccount(Module):
    """A user account."""

    name = required(Str, "user")
    state = default(choice("absent", "present"), "present")
    uid = optional(Int)
    non_unique = flag()
    group = optional(Str)
    groups = optional(Strings)
    append = flag()
    comment = optional(Str)
    home = optional(Path)
    create_home = default(Bool, True, "createhome")
    move_home = flag()
    skeleton = optional(Str)
    umask = optional(Str)
    shell = optional(Path)
    system = flag()
    local = flag()
    uid_min = optional(Int)
    uid_max = optional(Int)
    seuser = optional(Str)
    password = optional(Secret)
    update_password = default(choice("always", "on_create"), "always")
    password_lock = optional(Bool)
    password_expire_max = optional(Int)
    password_expire_min = optional(Int)
    password_expire_warn = optional(Int)
    password_expire_account_disable = optional(Int)
    expires = optional(Float)
    force = flag()
    remove = flag()
    generate_ssh_key = flag()
    ssh_key_type = default(Str, "rsa")
    ssh_key_bits = default(Int, 0)
    ssh_key_file = optional(Path)
    ssh_key_comment = optional(Str)
    ssh_key_passphrase = refused("other users could read it among ssh-keygen's arguments")
    login_class = needless(_ELSEWHERE)
    hidden = needless(_ELSEWHERE)
    profile = needless(_ELSEWHERE)
    authorization = needless(_ELSEWHERE)
    role = needless(_ELSEWHERE)

    def run(self) -> None:
        self.result.update(name=self.name, state=self.state)
        user = User.build(self.name, {"ensure": self.state, "forcelocal": self.local})
        if self.state == "absent":
            self.task.options["userdel"] = ["--force"] if self.force else []
            if self.task.converge(user.but(managehome=self.remove)):
                self.result.update(force=self.force, remove=self.remove)
            return
        before = self.task.read(user)
        self._choose_options(before)
        self.task.converge(self._wanted(user, before))
        if not (account := self.task.read(user)).is_absent():
            self._report(account, is_new=before.is_absent())
            self._complete(account)

    def _choose_options(self, before: User) -> None:
        creating = login_defaults(UID_MIN=self.uid_min, UID_MAX=self.uid_max, UMASK=self.umask)
        creating += [f"--skel={self.skeleton}"] if self.skeleton and self.create_home else []
        creating += [f"--selinux-user={self.seuser}"] if self.seuser else []
        moving = self.move_home and self.home not in (None, before.home)
        self.task.options.update(useradd=creating, usermod=["--move-home"] if moving else [])

    def _wanted(self, user: User, before: User) -> User:
        names = [name.strip() for entry in self.groups or () for name in entry.split(",") if name.strip()]
        groups = [accounts.group_name(int(name)) if name.isdigit() else name for name in names]
        parameters = {
            "ensure": "present",
            "uid": self.uid,
            "gid": self._primary_group(before),
            "groups": None if self.groups is None else groups,
            "membership": "minimum" if self.append else "inclusive",
            "comment": self.comment,
            "home": self.home,
            "shell": self.shell,
            "password": self._password(before),
            "password_min_age": self.password_expire_min,
            "password_max_age": self.password_expire_max,
            "password_warn_days": self.password_expire_warn,
            "expiry": None if self.expires is None else _day(self.expires),
            "managehome": self.create_home,
            "system": self.system,
            "allowdupe": self.non_unique,
            "forcelocal": user.forcelocal,
        }
        return User.build(self.name, parameters, frozenset({"password"})).but(any_shell=True)

    def _primary_group(self, before: User) -> str | None:
        if self.group is None and before.is_absent() and accounts.find_gid(self.name) is not None:
            # Ansible does not put a new user in a group just because it has the same name.
            return Machine().settings("/etc/default/useradd").get("GROUP", "100")
        return self.group

    def _password(self, before: User) -> str | None:
        """A lock is a `!` before the hash. Unless the task speaks of it, it outlasts the same password."""
        current = before.password or ""
        password = self.password if before.is_absent() or self.update_password == "always" else None
        if password is not None and not re.fullmatch(r"[*!]*|!?\$.+|[./\w]{13}", password):
            self.task.warn("'password' does not look like a hash, so nobody can log in with it")
        if password is None or (not before.is_absent() and password.lstrip("!") == current.lstrip("!")):
            if self.password_lock is None or before.is_absent():
                return None
            password = current
        if self.password_lock is None:
            return password
        if self.password_lock:
            return password if password.startswith("!") else f"!{password}"
        return password.removeprefix("!") or password  # unlocking must not leave an empty password

    def _report(self, account: User, *, is_new: bool) -> None:
        self.result.update(uid=account.uid, group=account.gid, comment=account.comment)
        self.result.update(home=account.home, shell=account.shell)
        for name in ("system", "create_home") if is_new else ("append", "move_home"):
            self.result[name] = self.values[name]
        if self.groups is not None:
            self.result["groups"] = ",".join(self.groups)
        if self.password is not None:
            self.result["password"] = "NOT_LOGGING_PASSWORD"

    def _complete(self, account: User) -> None:
        home, own = self.home or str(account.home), Access(None, str(account.uid), str(account.gid))
        if not home and (self.create_home or self.generate_ssh_key):  # it would mean the working directory
            raise TrueupError(f"the home of {self.name} is empty")
        if self.create_home and not os.path.exists(home):
            self._make_home(home, own)
        days = self.password_expire_account_disable
        if days is not None and int(rows("/etc/shadow", 9)[self.name][6] or -1) != days:
            self.task.execute(f"{self.name}: inactivity set", "chage", f"--inactive={days}", self.name)
        if self.generate_ssh_key:
            self._make_key(os.path.join(home, self.ssh_key_file or f".ssh/id_{self.ssh_key_type}"), own)

    def _make_home(self, home: str, own: Access) -> None:
        make_directories(self.task, os.path.dirname(home.rstrip("/")))
        skeleton = self.skeleton or "/etc/skel"
        if os.path.isdir(skeleton):
            self.task.perform(f"{home}: copied from {skeleton}", lambda: _copy_tree(skeleton, home))
        defaults = dict(re.findall(r"(?m)^(HOME_MODE|UMASK)\s+(\d+)", Machine().text("/etc/login.defs")))
        mode = 0o777 & ~int(self.umask or defaults.get("UMASK", "022"), 8)
        if "HOME_MODE" in defaults and not self.umask:
            mode = int(defaults["HOME_MODE"], 8)
        self.task.converge(*map(own.file, tree(home)), own._replace(mode=mode).file(home, ensure="directory"))

    def _make_key(self, path: str, own: Access) -> None:
        if self.force or not os.path.exists(path):
            make_directories(self.task, os.path.dirname(path), own._replace(mode=0o700))
            comment = self.ssh_key_comment or f"ansible-generated on {os.uname().nodename}"
            argv = ["ssh-keygen", "-q", "-t", self.ssh_key_type, "-C", comment, "-N", "", "-f", path]
            argv += ["-b", str(self.ssh_key_bits)] if self.ssh_key_bits else []
            command = Command(argv, user=self.name, cwd="/", stdin=b"y\n")  # as the user, who owns the folder
            self.task.perform(f"{path}: generated", lambda: self.task.run_command(command).check())
        public = files.read_file(f"{path}.pub")
        self.result.update(
            ssh_key_file=path, ssh_public_key=public and public.decode(errors="replace").strip()
        )
        self.result["ssh_fingerprint"] = self.task.run("ssh-keygen", "-l", "-f", path).stdout.strip()


def _day(seconds: float) -> str:
    return "absent" if seconds < 0 else time.strftime("%Y-%m-%d", time.gmtime(seconds))


def _copy_tree(source: str, destination: str) -> None:
    with locate(source, follow=True) as old, locate(destination) as new:
        files.copy(old, new)
