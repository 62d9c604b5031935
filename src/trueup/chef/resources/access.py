"""Resources that say who may do what: `sudo`, `user_ulimit`, `cron_access` and `ssh_known_hosts_entry`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from trueup.chef.declarations import Prop, spelled
from trueup.chef.resources import templates, verification
from trueup.chef.resources.adapter import HEADER, Access, Adapter, flag, separated, text_of
from trueup.host.commands import Command
from trueup.model.diagnostics import TrueupError
from trueup.ruby.errors import LIBRARY_PREFIX

# By the start of its properties' names: each item of limits.conf, and whether it has a soft and a hard limit.
_LIMITS = {
    "as": ("as", True),
    "core": ("core", True),
    "cpu": ("cpu", True),
    "filehandle": ("nofile", True),
    "locks": ("locks", False),
    "maxlogins": ("maxlogins", True),
    "memory": ("memlock", False),
    "msgqueue": ("msgqueue", True),
    "process": ("nproc", True),
    "rss": ("rss", True),
    "rtprio": ("rtprio", True),
    "sigpending": ("sigpending", True),
    "stack": ("stack", True),
    "virt": ("as", False),
}
_KEY_TYPES = {"rsa": "ssh-rsa", "dsa": "ssh-dss", "ecdsa": "ecdsa-sha2-nistp256", "ed25519": "ssh-ed25519"}
_SSH_PORT = 22
_WRITE_LATER = """
with_run_context :root do
  edit_resource :file, path do
    given.each { |name, value| send(name, value) }
    action :nothing
    delayed_action :create
  end
end
"""


class Sudo(Adapter):
    """A file of rules in sudoers.d. If visudo is installed, it must accept them."""

    default_action = "create"

    filename = Prop("String", "The file's name. Each dot or tilde becomes `__`.", name_property=True)
    users = Prop("String Array", "Who may.", default=[], aliases=("user",))
    groups = Prop("String Array", "Whose members may.", default=[], aliases=("group",))
    commands = Prop("Array", "What they may run.", default=["ALL"])
    host = Prop("String", "On which host.", default="ALL")
    runas = Prop("String", "As whom.", default="ALL")
    nopasswd = flag("Whether they need no password.")
    noexec = flag("Whether those commands are kept from starting others.")
    setenv = flag("Whether they may keep their environment.")
    defaults = Prop("Array", "Settings for them.", default=[])
    command_aliases = Prop(
        "Array", "Hashes, each with a `name` and a `command_list`.", default=[], nested=True
    )
    env_keep_add = Prop("Array", "Variables to keep.", default=[])
    env_keep_subtract = Prop("Array", "Variables not to keep.", default=[])
    template = Prop("String", "A template for the file, in place of all of those.")
    variables = Prop("Hash", "Its variables.")
    visudo_binary = Prop("String", "Where visudo is.", default="/usr/sbin/visudo")
    config_prefix = Prop("String", "Where sudoers.d is.", default="/etc")

    def action_create(self) -> None:
        """Writes the file."""
        content: str | bytes
        if self.template:
            if self.users or self.groups:
                raise TrueupError("a 'template' gets no 'users' or 'groups'", hint="pass them in 'variables'")
            source = templates.locate(self.job, self.template, None)
            content = templates.render(self.job, source, self.job.ruby_value("variables"))
        else:
            content = text_of(HEADER, "", *self._rules())
        self.make_directories(os.path.dirname(self._path()))
        self.put(self._path(), content, Access(0o440), self._check)

    def action_delete(self) -> None:
        """Removes the file."""
        self.remove(self._path())

    action_install = action_create
    action_remove = action_delete

    def _path(self) -> str:
        return f"{self.config_prefix}/sudoers.d/{re.sub('[.~]', '__', self.filename)}"

    def _rules(self) -> Iterator[str]:
        who = ",".join(
            [*(f"%{each.removeprefix('%')}" for each in separated(self.groups)), *separated(self.users)]
        )
        if not (who or self.env_keep_add or self.env_keep_subtract):
            raise TrueupError(
                "it needs 'users', 'groups', 'env_keep_add', 'env_keep_subtract' or a 'template'"
            )
        for alias in self.command_aliases or ():
            match alias:
                case {"name": str(name), "command_list": list(commands)}:
                    yield f"Cmnd_Alias {name.upper()} = {', '.join(map(spelled, commands))}"
                case _:
                    raise TrueupError("each of 'command_aliases' needs a name and a command_list")
        yield from (f'Defaults    env_keep += "{name}"' for name in self.env_keep_add or ())
        yield from (f'Defaults    env_keep -= "{name}"' for name in self.env_keep_subtract or ())
        tags = "".join(f"{tag.upper()}:" for tag in ("noexec", "nopasswd", "setenv") if self.job.value(tag))
        yield from (f"{who} {self.host}=({self.runas}) {tags}{each}" for each in self.commands if who)
        if self.defaults:
            yield f"Defaults:{who} {','.join(self.defaults)}"

    def _check(self, staged: str) -> None:
        """Together with the main file, whose aliases the rules may use."""
        if os.path.exists(self.visudo_binary):
            both = f"sed '/^[#@]include/d' {self.config_prefix}/sudoers %{{path}}"
            verification.check_by_command(self, f"{both} | {self.visudo_binary} -cf -", staged)


class UserUlimit(Adapter):
    """A user's limits, in a file of /etc/security/limits.d."""

    default_action = "create"

    username = Prop("String", "The user, or `*`.", name_property=True)
    filename = Prop("String", "The file's name. By default `USER_limits.conf`.")

    def action_create(self) -> None:
        """Writes the file."""
        self.put(self._path(), text_of(HEADER, "", *self._lines()))

    def action_delete(self) -> None:
        """Removes the file."""
        self.remove(self._path())

    def _path(self) -> str:
        name = self.filename or ("00_all_limits" if self.username == "*" else f"{self.username}_limits")
        return f"/etc/security/limits.d/{name.removesuffix('.conf')}.conf"

    def _lines(self) -> Iterator[str]:
        for start, (item, is_split) in _LIMITS.items():
            values = {"-": self.job.value(f"{start}_limit")}
            if is_split and values["-"] is None:
                values = {kind: self.job.value(f"{start}_{kind}_limit") for kind in ("soft", "hard")}
            yield from (
                f"{self.username} {kind} {item} {each}" for kind, each in values.items() if each is not None
            )


def _declare_limits() -> None:
    for start, (item, is_split) in _LIMITS.items():
        docs = {f"{start}_limit": f"Both limits of `{item}`."}
        docs.update(
            {f"{start}_{kind}_limit": f"Only the {kind} one." for kind in ("soft", "hard") if is_split}
        )
        for name, doc in docs.items():
            limit = Prop("String Integer", doc)
            limit.__set_name__(UserUlimit, name)
            setattr(UserUlimit, name, limit)


_declare_limits()


class _Gathered(Adapter):
    """Many resources each give lines to one file, which is written with the delayed notifications."""

    def gather(self, path: str, lines: list[str], access: Access, heading: str | None = None) -> None:
        rt = self.job.rt
        gathered: set[str] = rt.state.setdefault(("gathered", path), set())
        gathered.update(lines)
        properties = {"content": text_of(heading, *sorted(gathered)), **access._asdict()}
        given = {"path": rt.to_ruby(path), "given": rt.to_ruby(properties)}
        rt.evaluate(_WRITE_LATER, f"{LIBRARY_PREFIX}access.rb", receiver=self.job.resource, variables=given)


class CronAccess(_Gathered):
    """A user in /etc/cron.allow or /etc/cron.deny. In the end, each file lists only such users."""

    default_action = "allow"

    user = Prop("String", "The user.", name_property=True)

    def action_allow(self) -> None:
        """Lists the user in cron.allow."""
        self.gather("/etc/cron.allow", [self.user], Access(0o600), HEADER)

    def action_deny(self) -> None:
        """Lists the user in cron.deny."""
        self.gather("/etc/cron.deny", [self.user], Access(0o600), HEADER)


class SshKnownHostsEntry(_Gathered):
    """A host's key. At the end of the run, the file holds only the keys of these resources."""

    default_action = "create"
    unsupported_actions = {"flush": "the file is always written at the end of the run"}  # noqa: RUF012

    host = Prop("String", "The host.", name_property=True)
    key = Prop("String", "Its key. If unset, ssh-keyscan asks the host.")
    key_type = Prop("String", "The kind of key.", default="rsa")
    port = Prop("Integer", "Its port.", default=_SSH_PORT)
    timeout = Prop("Integer", "Seconds for ssh-keyscan.", default=30)
    hash_entries = flag("Whether ssh-keyscan hides the host's name, differently on each run.")
    file_location = Prop("String", "The file.", default="/etc/ssh/ssh_known_hosts")
    owner = Prop("String Integer", "Its owner.", default="root")
    group = Prop("String Integer", "Its group.", default="root")
    mode = Prop("String", "Its mode.", default="0644")

    def action_create(self) -> None:
        """Adds the key."""
        if self.key:
            host = self.host if self.port == _SSH_PORT else f"[{self.host}]:{self.port}"
            lines = [f"{host} {_KEY_TYPES.get(self.key_type, self.key_type)} {self.key}"]
        else:
            options = ["-t", self.key_type, "-p", str(self.port), *["-H"] * self.hash_entries]
            found = self.start(Command(["ssh-keyscan", *options, "--", self.host], self.timeout)).check()
            lines = [line for line in found.stdout.splitlines() if not line.startswith("#")]
        self.gather(self.file_location, lines, Access(self.mode, self.owner, self.group))
